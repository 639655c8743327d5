"""The effect of one cause on one outcome."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from orienteer.effects.cases import Way, is_settled, most_telling, pooled_interval, ways_of
from orienteer.effects.estimation import Contrast, unadjusted
from orienteer.effects.identification import Node
from orienteer.effects.replies import MAX_STEPS, Case, Effect, Point
from orienteer.effects.variables import (
    Value,
    Variables,
    level_of,
    setting_of,
    state_meant,
    usual_settings,
    variables_of,
)
from orienteer.effects.wording import no_path, sentence, unknowable
from orienteer.errors import InputError
from orienteer.graphs.result import Result
from orienteer.tables import Column, Tabular
from orienteer.threads import serial_blas

_CURVE_POINTS = 25
_SUSPECT = 0.25


@serial_blas()
def effect(
    result: Result | Mapping[str, Any],
    table: Tabular | Variables,
    cause: str,
    outcome: str,
    values: Sequence[Value] | None = None,
    *,
    state: Value | None = None,
    steps: int | None = None,
    curve: bool = False,
) -> Effect:
    """How much `outcome` would change, on average, if `cause` were set to one value in place of another.

    Args:
        result: What `learn` gave, or its dict.
        table: The table that it was learned from, or another with the same columns.
        cause: The variable to set.
        outcome: The variable to watch.
        values: The cause's value before and after. By default its quartiles, or its two commonest states.
        state: For an outcome of categories, the one whose chance is meant. By default the last, such as
            "yes".
        steps: With time, how many steps later to watch. By default the fewest that the graph allows.
        curve: Whether to add the change at values across the range of a numeric cause.

    Returns:
        The `estimate`, its 95% `interval`, what it was `adjusted_for`, and a `summary` in words. `estimate`
        is None where a hidden cause, or a lack of comparable rows, leaves it unknowable. Where it hangs on a
        doubtful link, `settled` is False, `cases` lists the answers and `question` would decide among them.

    Raises:
        InputError: A name is unknown, a value lies outside the data, or too few rows have both variables.

    Example:
        >>> found = effect(learn(sales), sales, "price", "units", values=(20, 21))  # doctest: +SKIP
        >>> found["summary"]  # doctest: +SKIP
        'Changing price from 20 to 21 lowers units by 2.01 (95% interval -2.09 to -1.93).'
    """
    variables = variables_of(result, table)
    changed, watched = variables.known(cause, "cause"), variables.known(outcome, "outcome")
    chosen = steps is not None
    steps = (
        variables.structures.first_step(cause, outcome) if steps is None else _checked_steps(steps, variables)
    )
    if cause == outcome and not steps:
        raise InputError("Choose an outcome other than the variable that you set.", "outcome")
    settings = usual_settings(changed) if values is None else _checked_settings(changed, values)
    grid = _grid(changed, settings) if curve and changed.kind == "numeric" else []
    meant = state_meant(watched, state)
    lasting = not chosen and not steps and variables.is_slow(cause)
    contrast = Contrast(variables, Node(cause, steps), Node(outcome), meant, [*settings, *grid], lasting)
    structure = variables.structures.over(steps)
    ways = ways_of(contrast, structure)
    link = structure.links[contrast.cause].get(contrast.outcome)
    found, settled = ways[0].found, is_settled(ways)
    other = None if settled else most_telling(ways).name
    reply = Effect(
        cause=cause,
        outcome=outcome,
        values=[level_of(changed, setting) for setting in settings],
        state=None if meant is None else watched.states[meant],
        steps=steps,
        estimate=found.changes[1] if found.changes else None,
        interval=pooled_interval(ways, 1) if found.changes else None,
        means=None if found.baseline is None else [found.baseline, found.baseline + found.changes[1]],
        unadjusted=unadjusted(contrast),
        adjusted_for=found.adjusted_for,
        rows=found.rows,
        narrowed=found.narrowed,
        robustness=found.robustness,
        settled=settled,
        cases=[] if settled else [_case(way, cause) for way in ways],
        ask=sorted([cause, other]) if other else None,
        question=other
        and f"Does {cause} directly cause {other}, does {other} directly cause {cause}, or neither?",
        curve=[
            Point(value=value, estimate=found.changes[at], interval=pooled_interval(ways, at))
            for at, value in enumerate(grid if found.changes else (), 2)
        ],
        summary="",
        warnings=[
            *_about_the_graph(ways[0], cause, outcome, link.hidden if link else 0),
            *[_lasting(cause)] * lasting,
            *found.warnings,
        ],
    )
    reply["summary"] = sentence(reply)
    return reply


def _checked_steps(steps: int, variables: Variables) -> int:
    if not isinstance(steps, int) or not 0 <= steps <= MAX_STEPS:
        raise InputError(f"`steps` must be a whole number from 0 to {MAX_STEPS}.", "steps")
    if steps and variables.timeline.steps is None:
        raise InputError("The graph was learned with no column as its time, so there are no steps.", "steps")
    return steps


def _checked_settings(cause: Column, values: Sequence[Value]) -> tuple[float, float]:
    if isinstance(values, str) or not hasattr(values, "__len__") or len(values) != 2:
        raise InputError(f"Give two values of {cause.name!r}: before and after.", "values")
    first, second = (setting_of(cause, value, "values") for value in values)
    if first == second:
        raise InputError(f"Give two different values of {cause.name!r}.", "values")
    return first, second


def _grid(cause: Column, settings: Sequence[float]) -> list[float]:
    low, high = np.nanquantile(cause.values, [0.02, 0.98])
    grid = np.linspace(min(low, *settings), max(high, *settings), _CURVE_POINTS)
    return sorted({*grid.tolist(), *settings})


def _case(way: Way, cause: str) -> Case:
    found = way.found
    return Case(
        arcs=[[other.name, cause] if into else [cause, other.name] for other, into in way.into_cause.items()],
        hidden_cause=way.estimand.kind == "hidden",
        chance=round(way.chance, 4),
        estimate=found.changes[1] if found.changes else None,
        interval=list(found.intervals[1]) if found.changes else None,
        adjusted_for=found.adjusted_for,
    )


def _lasting(cause: str) -> str:
    return (
        f"{cause!r} moves too little from step to step to be told from its own past, so this is the "
        "effect of a lasting change. Give `steps` for that of a change in one step."
    )


def _about_the_graph(way: Way, cause: str, outcome: str, hidden: float) -> list[str]:
    if way.estimand.kind == "hidden":
        return [unknowable(cause, outcome)]
    if way.estimand.kind == "reversed":
        return [f"In the graph, {outcome!r} comes before {cause!r}, and so cannot be changed by it."]
    if hidden >= _SUSPECT:
        return [
            f"The graph gives a chance of {hidden:.0%} that something outside the table, and not {cause!r}, "
            f"explains the link with {outcome!r}. The figure assumes that nothing does."
        ]
    return [] if way.estimand.has_path else [no_path(cause, outcome)]
