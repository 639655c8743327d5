"""A variable's best parents among its candidates that come before it, by growing and then shrinking.

The quick score does that first. The full one then reviews the parents that it might drop or add.
Sets of candidates are words: bit i stands for the variable's i-th candidate.
"""

import numpy as np

from orienteer.compiled import Record, bare_kernel, borrowing_kernel, kernel
from orienteer.graphs.marks import Mask, Nodes
from orienteer.learning.search.families import (
    MAX_PARENTS,
    Scorer,
    additive_gains,
    full_score_of,
    may_add_up,
    quick_scores,
)
from orienteer.statistics.bitsets import Words, lowest_bit
from orienteer.statistics.counting import NO_VARIABLE
from orienteer.statistics.features import Floats

ONE = np.uint64(1)
TOLERANCE = 1e-6
SLACK = 1.0
"""In nats. A sum of effects proposes a parent that falls short by less, since its BIC is on the dear side."""
DOUBT_NATS, DOUBT_SHARE = 10.0, 0.05
"""The full score reviews a parent that the quick one values at less than this, plus this share of the
family."""
SURE_PARENT, SURE_STRANGER = 30.0, 3.0
"""In nats: past these margins the quick score's word on a candidate's chance is enough."""


class Candidates(Record):
    members: Nodes
    """Each variable's possible parents, in rising order."""
    weights: Floats
    """The log prior odds that each of those counts in the child's score."""
    required: Words
    """The candidates that are parents whenever they come first. Such a link may be too weak to show in the
    rows, so it can be left out of the score: otherwise the cost of a wider table would decide its
    direction."""
    stated: Floats
    """The log prior of a required arc's direction."""


class Lists(Record):
    """One thread's scratch space for choosing parents."""

    parents: Nodes
    extras: Nodes
    scores: Floats
    changes: Floats
    """By candidate, what the log posterior would gain by adding or dropping it."""
    spare: Floats


def new_lists() -> Lists:
    parents, extras = np.empty((2, MAX_PARENTS + 1), np.int64)
    return Lists(parents, extras, *np.zeros((3, MAX_PARENTS + 8)))


@bare_kernel
def best_parents(
    scorer: Scorer, candidates: Candidates, lists: Lists, child: int, available: np.uint64
) -> tuple[float, np.uint64]:
    """The family's log posterior, and its parents."""
    required, free = candidates.required[child] & available, available
    chosen = _grow_and_shrink(scorer, candidates, lists, child, required, free, False)
    quick, value = lists.scores[0], _value(scorer, candidates, lists, child, chosen)
    departure = abs(value - quick - _prior(candidates, child, chosen))
    if may_add_up(scorer, child) and available & ~chosen:
        summed = _grow_and_shrink(scorer, candidates, lists, child, chosen, free & ~chosen, True)
        other = _value(scorer, candidates, lists, child, summed) if summed != chosen else value
        if other > value + TOLERANCE:
            chosen, value, departure = summed, other, np.inf
    while departure > TOLERANCE and chosen & free:
        best, most = np.uint64(0), value + TOLERANCE
        _fill_changes(scorer, candidates, lists, child, chosen, chosen & free, may_add_up(scorer, child))
        doubt, rest = min(departure, DOUBT_NATS + DOUBT_SHARE * abs(value)), chosen & free
        while rest:
            place = lowest_bit(rest)
            bit = ONE << np.uint64(place)
            other = (
                _value(scorer, candidates, lists, child, chosen ^ bit)
                if lists.changes[place] > -doubt
                else value
            )
            if other > most:
                best, most = bit, other
            rest ^= bit
        if not best:
            break
        chosen, value = chosen ^ best, most
    while required:
        value += candidates.stated[child, lowest_bit(required)]
        required &= required - ONE
    return value, chosen


@bare_kernel
def fill_full_changes(
    scorer: Scorer,
    candidates: Candidates,
    lists: Lists,
    child: int,
    chosen: np.uint64,
    options: np.uint64,
) -> None:
    """Fill in the options' `changes`, by the full score wherever they might be near a toss-up."""
    value, rest, outside = _value(scorer, candidates, lists, child, chosen), options, options & ~chosen
    _fill_changes(scorer, candidates, lists, child, chosen, options, False)
    by_quick = abs(value - lists.scores[0] - _prior(candidates, child, chosen)) < TOLERANCE
    if may_add_up(scorer, child):
        for place in range(MAX_PARENTS):
            lists.spare[place] = lists.changes[place] if by_quick else -np.inf
        _fill_changes(scorer, candidates, lists, child, chosen, outside, True)
        while outside:
            place = lowest_bit(outside)
            lists.changes[place] = max(lists.changes[place], lists.spare[place])
            outside &= outside - ONE
    while rest:
        place = lowest_bit(rest)
        bit = ONE << np.uint64(place)
        if lists.changes[place] > -(SURE_PARENT if chosen & bit else SURE_STRANGER):
            lists.changes[place] = _value(scorer, candidates, lists, child, chosen ^ bit) - value
        rest ^= bit


@borrowing_kernel
def _grow_and_shrink(
    scorer: Scorer,
    candidates: Candidates,
    lists: Lists,
    child: int,
    chosen: np.uint64,
    free: np.uint64,
    additive: bool,
) -> np.uint64:
    """Add and drop `free` candidates while that gains."""
    growing, stalled = additive or not chosen, 0
    slack = SLACK * additive
    while stalled < 2:
        options = free & ~chosen if growing else free & chosen
        _fill_changes(scorer, candidates, lists, child, chosen, options, additive)
        best = _best_change(lists, options, -slack if growing else slack)
        chosen ^= best
        growing, stalled = (growing, 0) if best else (not growing, stalled + 1)
        if additive and not growing:
            break
    return chosen


@borrowing_kernel
def _fill_changes(
    scorer: Scorer,
    candidates: Candidates,
    lists: Lists,
    child: int,
    chosen: np.uint64,
    options: np.uint64,
    additive: bool,
) -> None:
    """The options' `changes` by a sum of effects, or by the quick score, whose value then comes first in
    `scores`."""
    scores, extras, parents, at = lists.scores, lists.extras, lists.parents, 1
    extras[0] = NO_VARIABLE
    count = 1 + _unpack(candidates, child, options & ~chosen, extras[1:])
    held = _unpack(candidates, child, chosen, parents)
    if additive:
        scores[0] = 0
        additive_gains(scorer, child, parents[:held], extras[1:count], scores[1:])
    else:
        quick_scores(scorer, child, parents[:held], extras[:count], scores)
    while options:
        place = lowest_bit(options)
        bit, weight = ONE << np.uint64(place), _weight(candidates, child, place)
        if chosen & bit:
            _unpack(candidates, child, chosen ^ bit, parents)
            if additive:
                additive_gains(
                    scorer,
                    child,
                    parents[: held - 1],
                    candidates.members[child, place : place + 1],
                    lists.changes[place:],
                )
                lists.changes[place] *= -1
            else:
                quick_scores(scorer, child, parents[: held - 1], extras[:1], lists.changes[place:])
            lists.changes[place] -= weight + scores[0]
        else:
            lists.changes[place], at = scores[at] + weight - scores[0], at + 1
        options ^= bit


@bare_kernel
def _value(scorer: Scorer, candidates: Candidates, lists: Lists, child: int, chosen: np.uint64) -> float:
    held = _unpack(candidates, child, chosen, lists.parents)
    return full_score_of(scorer, child, lists.parents[:held], NO_VARIABLE) + _prior(candidates, child, chosen)


@borrowing_kernel
def _prior(candidates: Candidates, child: int, chosen: np.uint64) -> float:
    total = 0.0
    while chosen:
        total += _weight(candidates, child, lowest_bit(chosen))
        chosen &= chosen - ONE
    return total


@borrowing_kernel
def _best_change(lists: Lists, options: np.uint64, least: float) -> np.uint64:
    gain, best = least + TOLERANCE, np.uint64(0)
    while options:
        place = lowest_bit(options)
        if lists.changes[place] > gain:
            gain, best = lists.changes[place] + TOLERANCE, ONE << np.uint64(place)
        options &= options - ONE
    return best


@borrowing_kernel
def _weight(candidates: Candidates, child: int, place: int) -> float:
    return candidates.weights[child, place]


@borrowing_kernel
def _unpack(candidates: Candidates, child: int, chosen: np.uint64, into: Nodes) -> int:
    count = 0
    while chosen:
        into[count] = candidates.members[child, lowest_bit(chosen)]
        chosen, count = chosen & (chosen - ONE), count + 1
    return count


@kernel
def dag_of(candidates: Candidates, chosen: Words) -> Mask:
    mask, parents = np.zeros((len(chosen), len(chosen)), np.bool_), np.empty(MAX_PARENTS, np.int64)
    for child in range(len(chosen)):
        for parent in parents[: _unpack(candidates, child, chosen[child], parents)]:
            mask[parent, child] = True
    return mask
