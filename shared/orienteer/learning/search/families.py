"""Scores of parent sets, each computed once and shared between threads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from orienteer.compiled import bare_kernel, inlined_kernel, kernel, reference
from orienteer.graphs.marks import Mask, Nodes
from orienteer.statistics.adaptive_score import additive_score, close_score, prepare_family, score_with
from orienteer.statistics.bitsets import Words
from orienteer.statistics.counting import NO_VARIABLE
from orienteer.statistics.dirichlet import Priors
from orienteer.statistics.features import Floats
from orienteer.statistics.observations import Observations, Scratch
from orienteer.threads import DONE, STOP, Signal

MAX_PARENTS = 64
WIDE_TABLE = 100
"""From this many cells on, a sum of the parents' effects is tried in place of the table."""


class Scorer(NamedTuple):
    """What one thread needs to score families."""

    data: Observations
    scratch: Scratch
    priors: Priors
    memo: Words
    """Shared, with no lock: see `recall`. A score is the same whichever thread computes it, to the last bit.
    """
    family: Nodes
    weight: float
    """What the search multiplies scores by: 1 over the temperature."""


ScorerPointer = Sequence[Scorer]


def new_memo(entries: int, width: int) -> Words:
    return np.zeros((1 << min(entries.bit_length(), 23), width), np.uint64)


@bare_kernel
def scramble(value: np.uint64) -> np.uint64:
    """The finaliser of SplitMix64."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@bare_kernel
def _arc_key(parent: int, child: int) -> np.uint64:
    return scramble(np.uint64(((child + 1) << 24) + parent + 1))


@inlined_kernel
def recall(memo: Words, key: np.uint64) -> float:
    """The score kept under `key`, or NaN. The two are stored XORed, so a half-written entry is a miss."""
    slot = key & np.uint64(len(memo) - 1)
    for way in range(4):
        bits = memo[slot ^ np.uint64(way), 1]
        if memo[slot ^ np.uint64(way), 0] ^ bits == key:
            return np.uint64(bits).view(np.float64)
    return np.nan


@inlined_kernel
def remember(memo: Words, key: np.uint64, score: float) -> None:
    slot, bits = key & np.uint64(len(memo) - 1), np.float64(score).view(np.uint64)
    for way in range(4):
        if not memo[slot ^ np.uint64(way), 0]:
            slot ^= np.uint64(way)
            break
    memo[slot, 0], memo[slot, 1] = key ^ bits, bits


@inlined_kernel
def _family_key(child: int, parents: Nodes) -> np.uint64:
    key = _arc_key(NO_VARIABLE, child)
    for parent in parents:
        key ^= _arc_key(parent, child)
    return key


@inlined_kernel
def score_additions(scorer: ScorerPointer, child: int, parents: Nodes, extras: Nodes, scores: Floats) -> None:
    """Score the sorted `parents` together with each of `extras` in turn, which may be NO_VARIABLE."""
    base, memo, prepared = _family_key(child, parents), scorer[0].memo, False
    for at in range(len(extras)):
        key = base if extras[at] == NO_VARIABLE else base ^ _arc_key(extras[at], child)
        scores[at] = recall(memo, key)
        if np.isnan(scores[at]):
            scores[at], prepared = _score_afresh(scorer, child, parents, extras[at], prepared), True
            remember(memo, key, scores[at])
        scores[at] *= scorer[0].weight


@bare_kernel
def _score_afresh(scorer: ScorerPointer, child: int, parents: Nodes, extra: int, prepared: bool) -> float:
    data, scratch, priors, _, family, _ = scorer[0]
    if not prepared:
        prepare_family(data, scratch, child, parents)
    family[len(parents)] = extra
    for place in range(len(parents) - 1, -1, -1):
        family[place] = parents[place]
        if extra != NO_VARIABLE and parents[place] > extra:
            family[place], family[place + 1] = extra, parents[place]
    return score_with(data, scratch, priors, child, family[: len(parents) + (extra != NO_VARIABLE)], extra)


@inlined_kernel
def final_score(scorer: ScorerPointer, child: int, parents: Nodes, quick: float) -> float:
    """The score of a chosen family. For a small table of categories, that is the `quick` one it was chosen
    by."""
    states = scorer[0].data.categories.states
    cells = float(states[child])
    for parent in parents:
        cells *= states[parent]
    if cells and (cells < WIDE_TABLE or len(parents) < 2 or not len(scorer[0].data.features.gram)):
        return quick
    key = ~_family_key(child, parents)
    score = recall(scorer[0].memo, key)
    if np.isnan(score):
        data, scratch, table = scorer[0].data, scorer[0].scratch, quick / scorer[0].weight
        score = (
            additive_score(data, scratch, child, parents, table)
            if cells
            else close_score(data, scratch, child, parents)
        )
        remember(scorer[0].memo, key, score)
    return max(quick, score * scorer[0].weight) if cells else score * scorer[0].weight


@kernel
def family_score(scorer: Scorer, child: int, parents: Nodes) -> float:
    pointer, score = reference(scorer), np.empty(1)
    score_additions(pointer, child, parents, np.full(1, NO_VARIABLE), score)
    return final_score(pointer, child, parents, score[0])


@kernel
def fill_gains(
    scorer: Scorer, parents_of: Mask, wanted: Mask, gains: Floats, part: int, parts: int, signal: Signal
) -> None:
    """For every `parts`-th child: what each wanted parent adds to its other parents. Rows are children."""
    size, pointer = len(gains), reference(scorer)
    (parents, extras), scores = np.empty((2, size + 1), np.int64), np.empty(size + 1)
    for child in range(part, size, parts):
        for dropped in range(NO_VARIABLE, size):
            if signal[STOP] or not (
                dropped == NO_VARIABLE or (parents_of[child, dropped] & wanted[child, dropped])
            ):
                continue
            held, count, extras[0] = 0, 1, NO_VARIABLE
            for other in range(size):
                parents[held] = extras[count] = other
                held += parents_of[child, other] and other != dropped
                outside = wanted[child, other] and not parents_of[child, other]
                count += outside if dropped == NO_VARIABLE else other == dropped
            score_additions(pointer, child, parents[:held], extras[:count], scores)
            for at in range(1, count):
                gains[child, extras[at]] = scores[at] - scores[0]
        signal[DONE] = child / size
