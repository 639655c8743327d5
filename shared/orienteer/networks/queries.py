"""P(Y | evidence) and P(Y | do(X = x)).

Seeing X = x says something about X's causes; setting it does not. So an intervention cuts the arcs into X
(Pearl's truncated factorisation), and its effect depends on which way X's undirected edges point. Where the
network's tables would get it wrong, `adjusted` answers from the raw columns.
"""

from collections.abc import Callable, Mapping
from functools import cache
from itertools import islice
from typing import TypedDict

import numpy as np

from orienteer.arrays import Floats
from orienteer.effects.variables import Value
from orienteer.errors import InputError
from orienteer.graphs.extension import Parents
from orienteer.graphs.graph import Arc, reachable
from orienteer.networks.adjusted import Outcomes, adjusted, matching, needs_raw_columns
from orienteer.networks.model import Model
from orienteer.tables.names import listed, require_known
from orienteer.tables.numerals import number_text

MAX_SCENARIOS = 256
_SAME = 1e-7
_FEW_ROWS = 20

Distribution = Floats
TableOf = Callable[[str, tuple[str, ...]], Distribution]


class Scenario(TypedDict):
    arcs: list[list[str]]
    probabilities: dict[str, float]


class Answer(TypedDict):
    target: str
    do: dict[str, str]
    evidence: dict[str, str]
    settled: bool
    probabilities: dict[str, float] | None
    ranges: dict[str, list[float]]
    mean: float | None
    ask: list[str] | None
    scenarios: list[Scenario]
    warnings: list[str]


def query(model: Model, target: str, evidence: Mapping[str, Value] | None = None) -> Answer:
    """The distribution of `target` among cases in which `evidence` is seen.

    Args:
        model: What `fit` gave.
        target: The variable to ask about.
        evidence: For each variable that is seen, its state, or a number that picks a bin.

    Raises:
        InputError: A name is unknown, a number lies outside the data, or a table would be too large.

    Example:
        >>> query(model, "rejected", {"crust": "burnt"})["probabilities"]  # doctest: +SKIP
        {'no': 0.27, 'yes': 0.73}
    """
    return intervene(model, target, {}, evidence)


def intervene(
    model: Model, target: str, do: Mapping[str, Value], evidence: Mapping[str, Value] | None = None
) -> Answer:
    """The distribution of `target` if the variables in `do` are set, and `evidence` is then seen.

    Args:
        model: What `fit` gave.
        target: The variable to ask about.
        do: For each variable that is set, its state, its number or the name of a bin.
        evidence: As for `query`.

    Returns:
        `probabilities` by state, and the `mean` of a numeric target. Where undirected edges change them, they
        are None, `ranges` covers every way, and `ask` is the edge that matters most. Where a hidden cause
        leaves them unknowable, each range is from 0 to 1.

    Raises:
        InputError: As for `query`, or the undirected edges could point in too many ways.

    Example:
        >>> intervene(model, "rejected", {"mixing_time": "long"})["probabilities"]  # doctest: +SKIP
        {'no': 0.71, 'yes': 0.29}
    """
    require_known(target, model.variables, "target")
    set_to = {name: model.state_index(name, value, "do") for name, value in do.items()}
    seen = {name: model.state_index(name, value, "evidence") for name, value in (evidence or {}).items()}
    if twice := (set_to.keys() & seen.keys()) | ({target} & {*set_to, *seen}):
        raise InputError(f"{listed(sorted(twice))} can be only one of target, do and evidence.", "target")
    for name in [target, *do] if do else ():
        if model.nodes[name].lag:
            raise InputError(f"{name!r} is in the past. For an effect some steps ahead, ask `effect`.", "do")
    numbers = {
        name: one for name, value in do.items() if (one := model.number(name, value, "do")) is not None
    }

    ways, warnings = _ways(model, target, set_to, seen)
    dags = [dag for _, dag in ways]
    found = None
    if set_to and needs_raw_columns(model, target, set_to, seen, dags):
        found = adjusted(model, target, set_to, numbers, seen, dags)
        if found is None and any(map(model.is_numeric, [target, *set_to, *seen])):
            warnings.append("This question could only be answered from bins, so the answer is rough.")
    found = found or _from_tables(model, target, set_to, seen, dags)
    states, outcomes = model.column(target).states, found.distributions
    known = bool(len(outcomes))
    settled = known and _spread(outcomes) <= max(found.noise, _SAME)
    shown = outcomes[:1] if settled else outcomes if known else np.outer([0, 1], np.ones(len(states)))

    def by_state(values: Distribution) -> dict[str, float]:
        return dict(zip(states, values.tolist(), strict=True))

    return Answer(
        target=target,
        do={
            name: number_text(numbers[name]) if name in numbers else model.column(name).states[index]
            for name, index in set_to.items()
        },
        evidence={name: model.column(name).states[index] for name, index in seen.items()},
        settled=settled,
        probabilities=by_state(outcomes[0]) if settled else None,
        ranges={
            state: [float(one.min()), float(one.max())] for state, one in zip(states, shown.T, strict=True)
        },
        mean=found.mean if settled else None,
        ask=sorted(_most_telling_edge([arcs for arcs, _ in ways], outcomes))
        if known and not settled
        else None,
        scenarios=[
            Scenario(arcs=[list(arc) for arc in arcs], probabilities=by_state(outcome))
            for (arcs, _), outcome in zip(ways, outcomes, strict=False)
            if not settled
        ],
        warnings=list(dict.fromkeys([*_few_rows(model, set_to | seen), *found.warnings, *warnings])),
    )


def _ways(
    model: Model, target: str, set_to: Mapping[str, int], seen: Mapping[str, int]
) -> tuple[list[tuple[list[Arc], Parents]], list[str]]:
    """The ways for undirected edges to point that could change the answer, and a warning if some are cut."""
    orientations, warnings = model.orientations, []
    # Where a collider cannot be avoided, every way gives its own answer, even to what is only seen.
    plain = model.parents == orientations.dag
    loose = orientations.loose and plain and orientations.loose & orientations.above([target, *set_to, *seen])
    ways = list(islice(orientations.around({*set_to, *(loose or ())}), MAX_SCENARIOS + 1))
    if len(ways) > MAX_SCENARIOS and loose:
        ways = list(islice(orientations.around(set_to), MAX_SCENARIOS + 1))
        warnings.append(
            f"The data do not settle where the colliders are among {listed(sorted(orientations.loose))}. "
            "There are too many ways to try them all, so the true range may be wider."
        )
    if len(ways) > MAX_SCENARIOS:
        raise InputError(
            f"The undirected edges of {listed(set_to)} could point in more than {MAX_SCENARIOS} ways. "
            "Settle some of them, or set fewer variables.",
            "do",
        )
    return ways, warnings


def _from_tables(
    model: Model, target: str, set_to: Mapping[str, int], seen: Mapping[str, int], dags: list[Parents]
) -> Outcomes:
    table_of, given, cut = _table_source(model), {**set_to, **seen}, dict.fromkeys(set_to, ())
    outcomes = np.array(
        [_infer(model, model.parents_under(dag) | cut, table_of, [target], given) for dag in dags]
    )
    mean = None
    if model.is_numeric(target):
        bins, numbers = model.column(target).values, model.raw[model.nodes[target]].values
        mean = float(outcomes[0] @ [numbers[bins == at].mean() for at in range(outcomes.shape[1])])
    return Outcomes(outcomes, mean, 0, _unbacked(model, target, set_to))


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
    from orienteer.networks.agrum import build_network, posterior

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


def _few_rows(model: Model, given: Mapping[str, int]) -> list[str]:
    if given and (rows := int(matching(model, given).sum())) < _FEW_ROWS:
        return [f"Only {rows} of the rows have these values, so the answer rests mostly on the model."]
    return []


def _unbacked(model: Model, target: str, set_to: Mapping[str, int]) -> list[str]:
    """Where the network's answer leans on more than the rows can show."""
    warnings = []
    causes = reachable([target], model.parents)
    for name in sorted(set_to.keys() & causes):
        counts = model.counts(name, model.parents[name])
        unseen = counts[counts[..., set_to[name]] < 0.5].sum() / max(counts.sum(), 1)
        if unseen > 0.1:
            warnings.append(
                f"For {unseen:.0%} of the rows, no row with the same {listed(model.parents[name])} has that "
                f"value of {name!r}. The effect on them is not backed by data."
            )
    return warnings
