"""A variable's best parents among its candidates that come before it, by growing and then shrinking.

Sets of candidates are words: bit i stands for the variable's i-th candidate.
"""

from typing import NamedTuple

import numpy as np

from orienteer.compiled import bare_kernel, inlined_kernel, kernel
from orienteer.graphs.marks import Mask, Nodes
from orienteer.learning.search.families import MAX_PARENTS, ScorerPointer, final_score, score_additions
from orienteer.statistics.bitsets import Words, lowest_bit
from orienteer.statistics.counting import NO_VARIABLE
from orienteer.statistics.features import Floats

ONE = np.uint64(1)
TOLERANCE = 1e-6


class Candidates(NamedTuple):
    members: Nodes
    """Each variable's possible parents, in rising order."""
    weights: Floats
    """The log prior of each of those arcs."""
    required: Words
    """The candidates that are parents whenever they come first. They always count in the prior."""
    evident: Words
    """The required ones that always count in the score too. The rest may be too weak to show in the rows, and
    count only if they help: otherwise the cost of a wider table would decide their direction."""


class Lists(NamedTuple):
    """One thread's scratch space for choosing parents."""

    parents: Nodes
    extras: Nodes
    scores: Floats


def new_lists() -> Lists:
    parents, extras = np.empty((2, MAX_PARENTS + 1), np.int64)
    return Lists(parents, extras, np.empty(MAX_PARENTS + 1))


@bare_kernel
def best_parents(
    scorer: ScorerPointer, candidates: Candidates, lists: Lists, child: int, available: np.uint64
) -> tuple[float, np.uint64]:
    """The family's log posterior, and its parents."""
    required = candidates.required[child] & available
    chosen, growing, stalled = required, not required, 0
    while stalled < 2:
        options = available & ~chosen if growing else chosen & ~candidates.evident[child]
        gain, best, at = TOLERANCE, np.uint64(0), 1
        toggle_gains(scorer, candidates, lists, child, chosen, options)
        while options:
            bit = ONE << np.uint64(lowest_bit(options))
            if lists.scores[at] > gain:
                gain, best = lists.scores[at] + TOLERANCE, bit
            options, at = options ^ bit, at + 1
        chosen ^= best
        growing, stalled = (growing, 0) if best else (not growing, stalled + 1)
    held = _unpack(candidates, child, chosen, lists.parents)
    value, rest = final_score(scorer, child, lists.parents[:held], lists.scores[0]), chosen | required
    while rest:
        value += candidates.weights[child, lowest_bit(rest)]
        rest &= rest - ONE
    return value, chosen


@inlined_kernel
def toggle_gains(
    scorer: ScorerPointer,
    candidates: Candidates,
    lists: Lists,
    child: int,
    chosen: np.uint64,
    options: np.uint64,
) -> None:
    """Put the score of `chosen` in `lists.scores[0]`, and after it the gain of adding or dropping each
    option.

    The options are either all outside `chosen` or all inside.
    """
    scores, extras = lists.scores, lists.extras
    extras[0] = NO_VARIABLE
    count = 1 + _unpack(candidates, child, options & ~chosen, extras[1:])
    held = _unpack(candidates, child, chosen, lists.parents)
    score_additions(scorer, child, lists.parents[:held], extras[:count], scores)
    at = 1
    while options:
        place = lowest_bit(options)
        bit = ONE << np.uint64(place)
        if chosen & bit:
            _unpack(candidates, child, chosen ^ bit, lists.parents)
            score_additions(scorer, child, lists.parents[: held - 1], extras[:1], scores[at:])
        weight = 0.0 if candidates.required[child] & bit else candidates.weights[child, place]
        scores[at] += (-weight if chosen & bit else weight) - scores[0]
        options, at = options ^ bit, at + 1


@inlined_kernel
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
