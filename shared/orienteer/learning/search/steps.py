"""What adding or dropping one parent would gain, kept for each set of parents that a walker has come by.

Choosing parents afresh mostly retraces earlier steps, so it comes down to a few operations on words. This is
the grow-shrink tree of Andrews and others (2023), held in a hash table. Sets of candidates are words: bit i
stands for the variable's i-th candidate.
"""

import numpy as np

from orienteer.arrays import Floats, Nodes
from orienteer.compiled import Record, bare_kernel, borrowing_kernel
from orienteer.learning.search.families import (
    MAX_PARENTS,
    Scorer,
    additive_gains,
    quick_scores,
    score_of,
)
from orienteer.learning.search.memo import set_key
from orienteer.statistics.bitsets import Words, lowest_bit
from orienteer.statistics.counting import NO_VARIABLE

ONE = np.uint64(1)
TOLERANCE = 1e-6
SLACK = 1.0
"""In nats. A sum of effects proposes a parent that falls short by less, since its BIC is on the dear side."""

BY_QUICK, BY_SUM = range(2)
"""The two views of a change: by the quick score, and by a sum of effects."""
KEY, PARENTS, KNOWN, GOOD, IDLE = 0, 1, 2, 4, 6
"""KNOWN and GOOD each take a word for either view."""
QUICK, FULL = range(2)
MOST_SETS = 1 << 16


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


class Steps(Record):
    """One walker's. A row is a child with a set of parents. When all are in use, the oldest gives way."""

    scorer: Scorer
    candidates: Candidates
    row_of: Nodes
    """By hash. The last entry counts the rows that have been taken."""
    sets: Words
    """The KEY, the PARENTS, the candidates whose change is KNOWN, those whose change is GOOD, and the IDLE
    ones, whose coming did not change the choice of these parents."""
    values: Floats
    """The log posterior by the QUICK and by the FULL score, or NaN until it is needed."""
    changes: Floats
    """By view, row and candidate: what the log posterior would gain by adding or dropping it."""
    lists: Nodes
    scores: Floats


def new_steps(scorer: Scorer, candidates: Candidates) -> Steps:
    size, width = candidates.members.shape
    rows = min(1 << (96 * max(size, width * width // 8)).bit_length(), MOST_SETS)
    sets = np.empty((rows, IDLE + 1), np.uint64)  # the system commits only the pages that are touched
    sets[0] = 0
    room = np.empty((2, MAX_PARENTS + 1), np.int64), np.empty(MAX_PARENTS + 1)
    row_of = np.zeros(rows + 1, np.int64)
    return Steps(scorer, candidates, row_of, sets, np.empty((rows, 2)), np.empty((2, rows, width)), *room)


@borrowing_kernel
def row_for(steps: Steps, child: int, parents: np.uint64) -> int:
    key, last = set_key(child, parents), len(steps.sets) - 1
    row = steps.row_of[key & np.uint64(last)]
    if steps.sets[row, KEY] != key:
        row = steps.row_of[key & np.uint64(last)] = steps.row_of[last + 1] & last
        steps.row_of[last + 1] += 1
        for field in range(KNOWN, IDLE + 1):
            steps.sets[row, field] = 0
        steps.sets[row, KEY], steps.sets[row, PARENTS] = key, parents
        steps.values[row, QUICK] = steps.values[row, FULL] = np.nan
    return row


@borrowing_kernel
def value_of(steps: Steps, child: int, row: int, score: int) -> float:
    """The log posterior by the QUICK or the FULL score."""
    if np.isnan(steps.values[row, score]):
        steps.values[row, score] = _value_afresh(steps, child, steps.sets[row, PARENTS], score)
    return steps.values[row, score]


@borrowing_kernel
def good_changes(steps: Steps, child: int, row: int, options: np.uint64, view: int) -> np.uint64:
    """Those of the options that gain. All the options' `changes` are then filled in."""
    unknown = options & ~steps.sets[row, KNOWN + view]
    if unknown:
        _fill_changes(steps, child, row, unknown, view)
    return options & steps.sets[row, GOOD + view]


@bare_kernel
def _value_afresh(steps: Steps, child: int, chosen: np.uint64, score: int) -> float:
    value = _score(steps, child, chosen, score == FULL)
    while chosen:
        value += steps.candidates.weights[child, lowest_bit(chosen)]
        chosen &= chosen - ONE
    return value


@bare_kernel
def _fill_changes(steps: Steps, child: int, row: int, options: np.uint64, view: int) -> None:
    scorer, candidates, scores, chosen = (
        steps.scorer,
        steps.candidates,
        steps.scores,
        steps.sets[row, PARENTS],
    )
    steps.sets[row, KNOWN + view] |= options
    summed, at = view == BY_SUM, 0
    before = 0.0 if summed else _score(steps, child, chosen, False)
    if options & ~chosen:
        parents = steps.lists[0, : _unpack(steps, child, chosen, 0)]
        extras = steps.lists[1, : _unpack(steps, child, options & ~chosen, 1)]
        if summed:
            additive_gains(scorer, child, parents, extras, scores)
        else:
            quick_scores(scorer, child, parents, extras, scores)
    while options:
        place = lowest_bit(options)
        bit, weight, least = ONE << np.uint64(place), candidates.weights[child, place], TOLERANCE
        if chosen & bit:
            if summed:
                others = steps.lists[0, : _unpack(steps, child, chosen ^ bit, 0)]
                lone = candidates.members[child, place : place + 1]
                additive_gains(scorer, child, others, lone, scores[MAX_PARENTS:])
                change = -scores[MAX_PARENTS] - weight
            else:
                change = _score(steps, child, chosen ^ bit, False) - before - weight
        else:
            change, at = scores[at] - before + weight, at + 1
            least -= SLACK * summed
        steps.changes[view, row, place] = change
        steps.sets[row, GOOD + view] |= bit * np.uint64(change > least)
        options ^= bit


@bare_kernel
def _score(steps: Steps, child: int, chosen: np.uint64, in_full: bool) -> float:
    parents = steps.lists[0, : _unpack(steps, child, chosen, 0)]
    return score_of(steps.scorer, child, parents, NO_VARIABLE, in_full)


@borrowing_kernel
def _unpack(steps: Steps, child: int, chosen: np.uint64, line: int) -> int:
    """List these candidates in a line of `lists`, and give their number."""
    count = 0
    while chosen:
        steps.lists[line, count] = steps.candidates.members[child, lowest_bit(chosen)]
        chosen, count = chosen & (chosen - ONE), count + 1
    return count
