"""What moves an outcome most."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from orienteer.effects.contrasts import effect
from orienteer.effects.estimation import Contrast, estimate
from orienteer.effects.identification import Node
from orienteer.effects.replies import Drivers, Effect, Level
from orienteer.effects.variables import Value, Variables, state_meant, variables_of
from orienteer.errors import InputError
from orienteer.graphs.result import Result, as_result
from orienteer.tables import MISSING, Tabular
from orienteer.tables.names import listed
from orienteer.threads import serial_blas

MOST_DRIVERS = 25
_LEAST_SHARE = 0.02
_ROUGH_ROWS = 20_000


@serial_blas()
def drivers(
    result: Result | Mapping[str, Any],
    table: Tabular | Variables,
    outcome: str,
    *,
    state: Value | None = None,
) -> Drivers:
    """The effect on `outcome` of each variable that may cause it, directly or not, the largest first.

    A number goes from its lower to its upper quartile. A variable of more than two states, with no order,
    goes from the state that gives the least to the one that gives the most, so its size leans high.

    Args:
        result: What `learn` gave, or its dict.
        table: The table that it was learned from, or another with the same columns.
        outcome: The variable to explain.
        state: For an outcome of categories, the one whose chance is meant. By default the last, such as
            "yes".

    Returns:
        Under `drivers`, a reply of `effect` for each. Those with no figure come last.

    Raises:
        InputError: The outcome or the state is unknown.

    Example:
        >>> [one["cause"] for one in drivers(result, patients, "died")["drivers"]]  # doctest: +SKIP
        ['age', 'drug']
    """
    result = as_result(result)
    variables = variables_of(result, table)
    watched = variables.known(outcome, "outcome")
    meant = state_meant(watched, state)
    structure = variables.structures.over(0)
    nodes = [*structure.possible_causes(Node(outcome)), *map(Node, result.graph.confounded[outcome])]
    lags: dict[str, int] = {}
    for node in nodes:
        if not variables.are_copies(Node(node.name), Node(outcome)):
            lags[node.name] = min(node.lag, lags.get(node.name, node.lag))
    names, found, warnings = list(lags), [], []
    for name in names[:MOST_DRIVERS]:
        try:
            values = _extremes(Contrast(variables, Node(name, lags[name]), Node(outcome), meant, ()))
            found.append(
                effect(result, variables, name, outcome, values, state=state, steps=lags[name] or None)
            )
        except InputError as error:
            warnings.append(f"{name!r} is left out. {error}")
    if names[MOST_DRIVERS:]:
        warnings.append(
            f"Only the {MOST_DRIVERS} nearest causes are ranked, and not {listed(names[MOST_DRIVERS:])}."
        )
    if not names:
        warnings.append(f"The graph shows no cause of {outcome!r}. `effect` can still estimate a weak one.")
    return Drivers(
        outcome=outcome,
        state=None if meant is None else watched.states[meant],
        drivers=sorted(found, key=_size, reverse=True),
        warnings=warnings,
    )


def _size(found: Effect) -> float:
    return -1 if found["estimate"] is None else abs(found["estimate"])


def _extremes(asked: Contrast) -> list[Level] | None:
    """The common states of a cause that give the least and the most. None where the usual two do."""
    cause = asked.variables[asked.cause]
    if cause.kind == "numeric" or cause.ordered:
        return None
    counts = np.bincount(cause.values)[:MISSING]
    common = [int(state) for state in np.argsort(-counts) if counts[state] >= _LEAST_SHARE * counts.sum()]
    if len(common) <= 2:
        return None
    structure = asked.variables.structures.over(asked.cause.lag)
    parents = structure.likeliest_parents(asked.cause) - {asked.outcome}
    estimand = structure.estimand([asked.cause], asked.outcome, parents)
    contrast = Contrast(asked.variables, asked.cause, asked.outcome, asked.state, common)
    changes = estimand and estimate(contrast, estimand, _ROUGH_ROWS).changes
    if not changes or not np.ptp(changes):
        return None
    return [cause.states[common[int(at)]] for at in (np.argmin(changes), np.argmax(changes))]
