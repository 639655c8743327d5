"""Builds pyAgrum networks, and runs exact inference on them."""

import math
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from orienteer.arrays import Floats
from orienteer.errors import InputError
from orienteer.graphs.extension import Parents
from orienteer.networks.libraries import library

MAX_INFERENCE_CELLS = 50_000_000

gum = library("pyagrum")
gum.setNumberOfThreads(1)  # after using more, pyAgrum hangs in a forked child


def build_network(states: Mapping[str, Sequence[str]], parents: Parents, tables: Mapping[str, Floats]) -> Any:
    """Each table has an axis for each parent, in order, and then one for the variable."""
    network = gum.BayesNet("orienteer")
    ids = {name: network.add(gum.LabelizedVariable(name, "", list(states[name]))) for name in tables}
    network.beginTopologyTransformation()
    for name in tables:
        for parent in reversed(parents[name]):  # pyAgrum's first axis changes fastest
            network.addArc(ids[parent], ids[name])
    network.endTopologyTransformation()
    for name, table in tables.items():
        network.cpt(ids[name]).fillWith(table.ravel().tolist())
    return network


def posterior(network: Any, targets: Sequence[str], given: Mapping[str, int]) -> Floats:
    """P(targets | given), with an axis for each target."""
    _require_tractable(network)
    engine = gum.LazyPropagation(network)
    engine.setEvidence(dict(given))
    if len(targets) == 1:
        engine.addTarget(targets[0])
        return engine.posterior(targets[0]).toarray()
    engine.addJointTarget(set(targets))
    joint = engine.jointPosterior(set(targets))
    axes = list(reversed(joint.names))
    return joint.toarray().transpose([axes.index(name) for name in targets])


def _require_tractable(network: Any) -> None:
    tree = gum.JunctionTreeGenerator().junctionTree(network)
    for clique in map(tree.clique, tree.nodes()):
        cells = math.prod(network.variable(node).domainSize() for node in clique)
        if cells > MAX_INFERENCE_CELLS:
            busiest = max(clique, key=lambda node: len(network.parents(node)) + len(network.children(node)))
            name = network.variable(busiest).name()
            raise InputError(
                f"An exact answer needs a table of {cells:,} cells round {name!r}; "
                f"the limit is {MAX_INFERENCE_CELLS:,}. Give less evidence, or use fewer columns or bins."
            )


def to_pyagrum(xmlbif: bytes) -> Any:
    """The `pyagrum.BayesNet` of an XMLBIF export.

    Args:
        xmlbif: The export's content.

    Raises:
        InputError: pyAgrum cannot be loaded on this machine.

    >>> to_pyagrum(export(result, "xmlbif", table)).size()  # doctest: +SKIP
    """
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "network.bifxml"
        path.write_bytes(xmlbif)
        return gum.loadBN(str(path))
