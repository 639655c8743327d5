"""An effect under each way that the cause's doubtful links could run, and the question that would settle it.

Only the links at the cause decide what to adjust for (Maathuis, Kalisch and Bühlmann 2009). The chance of a
case takes those links as independent.
"""

from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from math import prod

import numpy as np
from scipy.special import ndtr

from orienteer.effects.estimation import Contrast, Estimate, estimate
from orienteer.effects.identification import DOUBT, Estimand, Node, Structure

MOST_DOUBTS = 3
_SCREENING_ROWS = 3000
_UNSETTLED = 0.1
"""The chance of cases with another answer from which the answer hangs on them."""
_NEAR_A_HALF = 0.35


@dataclass(frozen=True)
class Way:
    into_cause: dict[Node, bool]
    """For each doubtful neighbour, whether it affects the cause."""
    chance: float
    estimand: Estimand
    found: Estimate


def ways_of(contrast: Contrast, structure: Structure) -> list[Way]:
    """The way that the graph is drawn comes first."""
    cause, outcome, links = contrast.cause, contrast.outcome, structure.links[contrast.cause]
    inward = {other: c.inward / (c.inward + c.outward) for other, c in links.items() if c.hidden <= 0.5}
    drawn = structure.likeliest_parents(cause)
    if inward.get(outcome, 1) < 1 - _NEAR_A_HALF:  # a toss-up is read the way that the question is put
        drawn -= {outcome}

    @cache
    def estimand_of(parents: frozenset[Node]) -> Estimand | None:
        return structure.estimand([cause], outcome, parents)

    @cache
    def found_for(estimand: Estimand, most_rows: int | None = None) -> Estimate:
        return estimate(contrast, estimand, most_rows)

    if estimand_of(frozenset(drawn)) is None:  # the likeliest directions, taken one by one, make a cycle
        drawn = set(structure.parents[cause])
    doubtful = [
        other for other, chance in inward.items() if DOUBT <= chance <= 1 - DOUBT and other != outcome
    ]
    if len(doubtful) > MOST_DOUBTS or (doubtful and contrast.variables.rows > 10 * _SCREENING_ROWS):

        def rough(parents: set[Node]) -> float:
            estimand = estimand_of(frozenset(parents - {outcome}))
            changes = estimand and found_for(estimand, _SCREENING_ROWS).changes
            return changes[1] if changes else np.nan

        def stake(other: Node) -> float:
            shift = np.nan_to_num(abs(rough(drawn ^ {other}) - rough(drawn)))
            return float(shift * min(inward[other], 1 - inward[other]))

        doubtful = sorted(doubtful, key=stake, reverse=True)[:MOST_DOUBTS]

    ways = []
    forward = {outcome: False} if DOUBT <= inward.get(outcome, 0) <= 1 - DOUBT else {}
    for flips in product((False, True), repeat=len(doubtful) if forward or outcome not in drawn else 0):
        into = {
            other: (other in drawn) != flip for other, flip in zip(doubtful, flips, strict=False)
        } | forward
        parents = (drawn - into.keys()) | {other for other, is_parent in into.items() if is_parent}
        if (estimand := estimand_of(frozenset(parents))) is not None:
            chance = prod(
                inward[other] if is_parent else 1 - inward[other] for other, is_parent in into.items()
            )
            ways.append(Way(into, chance, estimand, found_for(estimand)))
    if forward or not ways:
        backward = Estimand("reversed")
        way = Way({outcome: True}, inward.get(outcome, 1), backward, found_for(backward))
        ways.insert(0 if outcome in drawn else len(ways), way)
    total = sum(way.chance for way in ways)
    return [replace(way, chance=way.chance / total) for way in ways]


def is_settled(ways: list[Way]) -> bool:
    """Whether nearly all of the chance is with cases that agree with the first."""
    first = ways[0].found

    def agrees(found: Estimate) -> bool:
        if not found.changes or not first.changes:
            return bool(found.changes) == bool(first.changes)
        widths = [one.intervals[1][1] - one.intervals[1][0] for one in (first, found)]
        return abs(found.changes[1] - first.changes[1]) <= max(max(widths) / 2, 0.05 * abs(first.changes[1]))

    return sum(way.chance for way in ways if not agrees(way.found)) < _UNSETTLED - 1e-9


def most_telling(ways: list[Way]) -> Node:
    """The neighbour whose link with the cause, once known, leaves the least spread among the cases."""
    known = [way.found.changes[1] for way in ways if way.found.changes] or [0.0]
    far = max(known) + (np.ptp(known) or abs(known[0]) or 1)
    changes = np.array([way.found.changes[1] if way.found.changes else far for way in ways])
    chances = np.array([way.chance for way in ways])

    def remaining(other: Node) -> float:
        sides = np.array([way.into_cause.get(other, np.nan) for way in ways], float)
        told = ~np.isnan(sides)
        sides[~told] = np.average(sides[told], weights=chances[told])  # a case that holds either way
        return sum(
            weights @ (changes - np.average(changes, weights=weights)) ** 2
            for weights in (chances * sides, chances * (1 - sides))
            if weights.any()
        )

    return min(dict.fromkeys(other for way in ways for other in way.into_cause), key=remaining)


def pooled_interval(ways: list[Way], at: int) -> list[float]:
    """What holds the effect with a chance of 95%, over the cases that have a figure."""
    ways = [way for way in ways if way.found.changes]
    bounds = np.array([way.found.intervals[at] for way in ways])
    if len(ways) == 1 or not np.ptp(bounds):
        return bounds[0].tolist()
    middles, errors = bounds.mean(axis=1), np.ptp(bounds, axis=1) / 3.92 + 1e-12 * np.ptp(bounds)
    chances = np.array([way.chance for way in ways])
    grid = np.unique(middles[:, None] + errors[:, None] * np.linspace(-4, 4, 81))
    below = ndtr((grid[:, None] - middles) / errors) @ chances / chances.sum()
    ends = np.interp([0.025, 0.975], below, grid)
    return np.where(np.abs(ends) < 1e-9 * np.ptp(bounds), 0, ends).tolist()
