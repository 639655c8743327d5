"""P(Y | evidence) and P(Y | do(X = x)).

Seeing X = x says something about X's causes; setting it does not. So an intervention cuts the arcs into X
(Pearl's truncated factorisation), and its effect depends on which way X's undirected edges point.
"""

from collections.abc import Callable, Mapping
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orienteer.errors import InputError
from orienteer.networks.agrum import build_network, posterior
from orienteer.networks.model import Model, Value
from orienteer.networks.orientations import Arc, Parents, reachable
from orienteer.tables.names import listed, require_known

MAX_SCENARIOS = 256
_SAME = 1e-7
_FEW_ROWS = 20

Distribution = NDArray[np.float64]
TableOf = Callable[[str, tuple[str, ...]], Distribution]


def query(model: Model, target: str, evidence: Mapping[str, Value] | None = None) -> dict[str, Any]:
    """The distribution of `target` among cases in which `evidence` is seen."""
    return intervene(model, target, {}, evidence)


def intervene(
    model: Model, target: str, do: Mapping[str, Value], evidence: Mapping[str, Value] | None = None
) -> dict[str, Any]:
    """The distribution of `target` if the variables in `do` are set, and `evidence` is then seen.

    Where undirected edges change it, `probabilities` is None, and `ask` is the edge that matters most.
    """
    require_known(target, model.variables, "target")
    set_to = {name: model.state_index(name, value, "do") for name, value in do.items()}
    seen = {name: model.state_index(name, value, "evidence") for name, value in (evidence or {}).items()}
    if twice := (set_to.keys() & seen.keys()) | ({target} & {*set_to, *seen}):
        raise InputError(f"{listed(sorted(twice))} can be only one of target, do and evidence.", "target")
    given = set_to | seen

    loose = model.orientations.loose_above([target, *given])
    ways = list(islice(model.orientations.around({*set_to, *loose}), MAX_SCENARIOS + 1))
    warnings = _warnings(model, target, set_to, given)
    if len(ways) > MAX_SCENARIOS and loose:
        ways = list(islice(model.orientations.around(set_to), MAX_SCENARIOS + 1))
        warnings.append(
            f"The data do not settle where the colliders are among {listed(sorted(loose))}. "
            "There are too many ways to try them all, so the true range may be wider."
        )
    if len(ways) > MAX_SCENARIOS:
        raise InputError(
            f"The undirected edges of {listed(set_to)} could point in more than {MAX_SCENARIOS} ways. "
            "Settle some of them, or set fewer variables.",
            "do",
        )
    table_of = _table_source(model)
    outcomes = np.array(
        [_infer(model, {**dag, **dict.fromkeys(set_to, ())}, table_of, [target], given) for _, dag in ways]
    )
    states = model.column(target).states
    settled = _spread(outcomes) < _SAME
    low, high = (outcomes[0], outcomes[0]) if settled else (outcomes.min(axis=0), outcomes.max(axis=0))

    def by_state(values: Distribution) -> dict[str, Any]:
        return dict(zip(states, values.tolist(), strict=True))

    return {
        "target": target,
        "do": {name: model.column(name).states[index] for name, index in set_to.items()},
        "evidence": {name: model.column(name).states[index] for name, index in seen.items()},
        "settled": settled,
        "probabilities": by_state(outcomes[0]) if settled else None,
        "ranges": by_state(np.stack([low, high], axis=1)),
        "ask": None if settled else sorted(_most_telling_edge([arcs for arcs, _ in ways], outcomes)),
        "scenarios": [
            {"arcs": [list(arc) for arc in arcs], "probabilities": by_state(outcome)}
            for (arcs, _), outcome in zip(ways, outcomes, strict=True)
            if not settled
        ],
        "warnings": warnings,
    }


def _table_source(model: Model) -> TableOf:
    """Tables for any possible DAG, all taken from the model's one distribution.

    Fitting each DAG afresh would use other rows where cells are missing, and show ranges that are only noise.
    """

    @cache
    def table_of(name: str, parents: tuple[str, ...]) -> Distribution:
        if parents == model.parents[name] or name in model.orientations.loose:
            return model.probabilities(name, parents)
        joint = _infer(model, model.parents, table_of, [*parents, name], {})
        return joint / joint.sum(axis=-1, keepdims=True)

    return table_of


def _infer(
    model: Model, dag: Parents, table_of: TableOf, targets: list[str], given: Mapping[str, int]
) -> Distribution:
    """Only the ancestors of what is asked and given can matter."""
    parents = {name: dag[name] for name in sorted(reachable([*targets, *given], dag))}
    model.require_size(parents)
    states = {name: model.column(name).states for name in parents}
    tables = {
        # The table of a given root cancels out.
        name: table_of(name, its_parents)
        if its_parents or name not in given
        else np.full(len(states[name]), 1 / len(states[name]))
        for name, its_parents in parents.items()
    }
    return posterior(build_network(states, parents, tables), targets, given)


def _spread(outcomes: Distribution) -> float:
    return float(np.ptp(outcomes, axis=0).max())


def _most_telling_edge(ways: list[list[Arc]], outcomes: Distribution) -> Arc:
    """The edge whose direction, once known, leaves the narrowest range in the worse case."""

    def remaining(arc: Arc) -> tuple[bool, float, float]:
        has_arc = np.array([arc in arcs for arcs in ways])
        spreads = [round(_spread(outcomes[side]), 9) for side in (has_arc, ~has_arc) if side.any()]
        return len(spreads) < 2, max(spreads), sum(spreads)

    return min(ways[0], key=remaining)


def _warnings(model: Model, target: str, set_to: Mapping[str, int], given: Mapping[str, int]) -> list[str]:
    """Where the answer leans on more than the rows can show."""
    warnings = []
    matching = np.ones(model.rows, bool)
    for name, index in given.items():
        matching &= model.column(name).values == index
    if given and (rows := int(matching.sum())) < _FEW_ROWS:
        warnings.append(
            f"Only {rows} of the rows have these values, so the answer rests mostly on the model."
        )
    causes = reachable([target], model.parents)
    for name in sorted(set_to.keys() & causes):
        counts = model.counts(name, model.parents[name])
        unseen = counts[counts[..., set_to[name]] == 0].sum() / max(counts.sum(), 1)
        if unseen > 0.1:
            warnings.append(
                f"For {unseen:.0%} of the rows, no row with the same {listed(model.parents[name])} has that "
                f"value of {name!r}. The effect on them is not backed by data."
            )
    return warnings
