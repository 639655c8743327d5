"""From the best DAG and the arcs' chances to the DAG with the fewest expected errors."""

from collections.abc import Callable

import numpy as np

from orienteer.arrays import Floats, Mask, Nodes
from orienteer.graphs.links import acyclic
from orienteer.graphs.marks import LINE, ends_of
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.settling import SettledGraph

REFUTED = 30.0
"""In nats."""


def least_error_dag(
    best: Mask, chances: Floats, knowledge: Knowledge, score: Callable[[int, Nodes], float]
) -> Mask:
    """Keep each link that is more likely than not, in its likelier direction.

    Turning arcs one at a time can make up colliders. So an edge that is reversible within the best DAG's
    class keeps its direction there, and so does any group of turned arcs that the data refute. A group
    that needs more links must fit better: the sampled orders favour it only because more of them suit it.
    """
    pinned = SettledGraph(best, knowledge.allowed).marks == LINE
    dag = _by_majority(best, chances, pinned, knowledge)
    changed = (dag != best) | (dag != best).T
    unchecked, refuted = (dag & best.T).any(0), np.zeros_like(pinned)
    while unchecked.any():
        group = np.arange(len(dag)) == unchecked.argmax()
        while (reached := changed[group].any(0) & ~group).any():
            group |= reached
        unchecked &= ~group
        before, after = (
            sum(score(v, np.flatnonzero(arcs[:, v])) for v in np.flatnonzero(group).tolist())
            for arcs in (best, dag)
        )
        patched = dag[:, group].sum() > best[:, group].sum()
        if before - after > (0 if patched else REFUTED):
            refuted |= changed & group
    if not refuted.any():
        return dag
    return _by_majority(best, np.where(refuted, best, chances), pinned | refuted, knowledge)


def _by_majority(best: Mask, chances: Floats, pinned: Mask, knowledge: Knowledge) -> Mask:
    links = (chances > 0.25) | knowledge.linked
    a, b = ends_of(links | links.T)
    ahead, behind = chances[a, b], chances[b, a]
    margins = np.where(
        pinned[a, b], 2.0 * best[a, b] - 1, ahead - behind + 1e-6 * best[a, b] - 1e-6 * best[b, a]
    )
    kept = np.flatnonzero(((ahead + behind > 0.5) | knowledge.linked[a, b]) & (margins >= 0))
    kept = kept[(-margins[kept]).argsort(kind="stable")]
    return acyclic(
        list(zip(a[kept].tolist(), b[kept].tolist(), strict=True)), knowledge.allowed, knowledge.certain
    )
