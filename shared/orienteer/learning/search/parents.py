"""A variable's best parents among its candidates that come before it, by growing and then shrinking.

The quick score does that first. The full one then reviews the parents that it might drop or add.
"""

import math

import numpy as np

from orienteer.arrays import Floats
from orienteer.compiled import bare_kernel, borrowing_kernel
from orienteer.learning.search.families import may_add_up
from orienteer.learning.search.steps import (
    BY_QUICK,
    BY_SUM,
    FULL,
    ONE,
    PARENTS,
    QUICK,
    TOLERANCE,
    Steps,
    good_changes,
    row_for,
    value_of,
)
from orienteer.statistics.bitsets import lowest_bit

DOUBT_NATS, DOUBT_SHARE = 10.0, 0.05
"""The full score reviews a parent that the quick one values at less than this, plus this share of the
family."""
SURE_PARENT, SURE_STRANGER = 30.0, 3.0
"""In nats: past these margins the quick score's word on a candidate's chance is enough."""


@bare_kernel
def best_parents(steps: Steps, child: int, available: np.uint64) -> tuple[float, np.uint64]:
    """The family's log posterior, and its parents."""
    required, adds_up = steps.candidates.required[child] & available, may_add_up(steps.scorer, child)
    row = _grow_and_shrink(steps, child, row_for(steps, child, required), available)
    chosen, value = steps.sets[row, PARENTS], value_of(steps, child, row, FULL)
    departure = abs(value - value_of(steps, child, row, QUICK))
    if adds_up:
        summed = _grow_by_sum(steps, child, row, available)
        if value_of(steps, child, summed, FULL) > value + TOLERANCE:
            row, departure = summed, np.inf
    while True:
        chosen, value = steps.sets[row, PARENTS], value_of(steps, child, row, FULL)
        if departure <= TOLERANCE:
            break
        doubt = min(departure, DOUBT_NATS + DOUBT_SHARE * abs(value))
        fewer = _best_with_one_fewer(steps, child, row, BY_SUM if adds_up else BY_QUICK, doubt)
        if fewer == row:
            break
        row = fewer
    while required:
        value += steps.candidates.stated[child, lowest_bit(required)]
        required &= required - ONE
    return value, chosen


@borrowing_kernel
def _grow_and_shrink(steps: Steps, child: int, row: int, available: np.uint64) -> int:
    """Add and drop candidates while that gains by the quick score."""
    growing, stalled = not steps.sets[row, PARENTS], 0
    while stalled < 2:
        chosen = steps.sets[row, PARENTS]
        best = _best_change(steps, child, row, available & ~chosen if growing else chosen, BY_QUICK)
        if best:
            row, stalled = row_for(steps, child, chosen ^ best), 0
        else:
            growing, stalled = not growing, stalled + 1
    return row


@borrowing_kernel
def _grow_by_sum(steps: Steps, child: int, row: int, available: np.uint64) -> int:
    while True:
        chosen = steps.sets[row, PARENTS]
        best = _best_change(steps, child, row, available & ~chosen, BY_SUM)
        if not best:
            return row
        row = row_for(steps, child, chosen | best)


@borrowing_kernel
def _best_change(steps: Steps, child: int, row: int, options: np.uint64, view: int) -> np.uint64:
    good, gain, best = good_changes(steps, child, row, options, view), -np.inf, np.uint64(0)
    while good:
        change = steps.changes[view, row, lowest_bit(good)]
        if change > gain:
            gain, best = change + TOLERANCE, good & ~(good - ONE)
        good &= good - ONE
    return best


@borrowing_kernel
def _best_with_one_fewer(steps: Steps, child: int, row: int, view: int, doubt: float) -> int:
    """By the full score, among the parents that are worth less than `doubt` in this view. Or else `row`."""
    chosen = rest = steps.sets[row, PARENTS]
    best, most = row, value_of(steps, child, row, FULL) + TOLERANCE
    good_changes(steps, child, row, chosen, view)
    while rest:
        if steps.changes[view, row, lowest_bit(rest)] > -doubt:
            fewer = row_for(steps, child, chosen ^ (rest & ~(rest - ONE)))
            if value_of(steps, child, fewer, FULL) > most:
                best, most = fewer, value_of(steps, child, fewer, FULL)
        rest &= rest - ONE
    return best


@bare_kernel
def add_chances(steps: Steps, child: int, chosen: np.uint64, options: np.uint64, chances: Floats) -> None:
    """Each option's chance of being a parent, given the others: by the full score wherever it is in doubt."""
    row, adds_up = row_for(steps, child, chosen), may_add_up(steps.scorer, child)
    value = value_of(steps, child, row, FULL)
    by_quick = abs(value - value_of(steps, child, row, QUICK)) < TOLERANCE
    for view in range(1 + adds_up):
        good_changes(steps, child, row, options & ~chosen if view == BY_SUM else options, view)
    while options:
        place = lowest_bit(options)
        bit, change = ONE << np.uint64(place), steps.changes[BY_QUICK, row, place]
        if adds_up and not chosen & bit:
            change = max(steps.changes[BY_SUM, row, place], change if by_quick else -np.inf)
        if steps.candidates.required[child] & bit:
            chances[place] += 1
        else:
            if change > -(SURE_PARENT if chosen & bit else SURE_STRANGER):
                change = value_of(steps, child, row_for(steps, child, chosen ^ bit), FULL) - value
            chances[place] += 1 / (1 + math.exp(change if chosen & bit else -change))
        options ^= bit
