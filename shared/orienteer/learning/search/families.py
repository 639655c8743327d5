"""Scores of parent sets, each computed once and shared between threads."""

import numpy as np

from orienteer.arrays import Floats, Mask, Nodes, Singles
from orienteer.compiled import Record, bare_kernel, borrowing_kernel
from orienteer.learning.search.memo import arc_key, recall, remember, scramble
from orienteer.scores.bench import Bench
from orienteer.scores.dispatch import KINDS, additive_scores, full_score, is_summed, quick_score
from orienteer.statistics.bitsets import Words
from orienteer.statistics.counting import NO_VARIABLE
from orienteer.threads import DONE, STOP, Signal

MAX_PARENTS = 64
MOST_KEPT = 128
"""A longer list of families is a survey of all the variables, and would crowd out those that are needed
again."""


class Scorer(Record):
    """What one thread needs to score families."""

    bench: Bench
    memo: Words
    family: Nodes
    """Room for four lists of variables."""
    spare: Floats
    """Room for two lists of scores."""
    thorough: int
    """If not, the quick score has the last word."""


@borrowing_kernel
def _family_key(child: int, parents: Nodes) -> np.uint64:
    key = arc_key(NO_VARIABLE, child)
    for parent in parents:
        key ^= arc_key(parent, child)
    return key


@bare_kernel
def _with_extra(parents: Nodes, extra: int, family: Nodes) -> int:
    """Merge them into `family`, and give its size."""
    family[len(parents)] = extra
    for place in range(len(parents) - 1, -1, -1):
        family[place] = parents[place]
        if extra != NO_VARIABLE and parents[place] > extra:
            family[place], family[place + 1] = extra, parents[place]
    return len(parents) + (extra != NO_VARIABLE)


@borrowing_kernel
def quick_scores(scorer: Scorer, child: int, parents: Nodes, extras: Nodes, scores: Floats) -> None:
    """Score the sorted `parents` together with each of `extras` in turn, which may be NO_VARIABLE."""
    base, memo, prepared = _family_key(child, parents), scorer.memo, False
    kept = len(extras) <= MOST_KEPT
    for at in range(len(extras)):
        key = base if extras[at] == NO_VARIABLE else base ^ arc_key(extras[at], child)
        scores[at] = recall(memo, key) if kept else np.nan
        if np.isnan(scores[at]):
            scores[at], prepared = _quick_afresh(scorer, child, parents, extras[at], prepared), True
            if kept:
                remember(memo, key, scores[at])


@borrowing_kernel
def _quick_afresh(scorer: Scorer, child: int, parents: Nodes, extra: int, prepared: bool) -> float:
    family = scorer.family[0]
    whole = family[: _with_extra(parents, extra, family)]
    return quick_score(scorer.bench, child, whole, extra, parents, prepared)


@bare_kernel
def score_of(scorer: Scorer, child: int, parents: Nodes, extra: int, in_full: bool) -> float:
    """Of the sorted `parents` together with `extra`, which may be NO_VARIABLE. Unless it is wanted `in_full`,
    the quick score."""
    memo, key = scorer.memo, _family_key(child, parents)
    key ^= np.uint64(0) if extra == NO_VARIABLE else arc_key(extra, child)
    thorough = in_full and scorer.thorough > 0
    score = recall(memo, ~key if thorough else key)
    if np.isnan(score):
        score = recall(memo, key) if thorough else score
        if np.isnan(score):
            score = _quick_afresh(scorer, child, parents, extra, False)
        if thorough:
            family = scorer.family[0]
            score = full_score(scorer.bench, child, family[: _with_extra(parents, extra, family)], score)
        remember(memo, ~key if thorough else key, score)
    return score


@borrowing_kernel
def may_add_up(scorer: Scorer, child: int) -> bool:
    """Whether the quick score of this child is a table's, which a sum of effects could better."""
    data = scorer.bench.data
    return data.categories.states[child] > 1 and scorer.thorough > 0 and not data.features.sample.size


@bare_kernel
def additive_gains(scorer: Scorer, child: int, parents: Nodes, extras: Nodes, gains: Floats) -> None:
    """What each of `extras` would add to a sum of the sorted `parents`' effects, by least squares."""
    base, memo, count = scramble(_family_key(child, parents)), scorer.memo, 0
    unknown, found = scorer.family[1], scorer.spare[0]
    for at in range(len(extras)):
        gains[at], unknown[count] = recall(memo, base ^ arc_key(extras[at], child)), extras[at]
        count += np.isnan(gains[at])
    if count:
        additive_scores(scorer.bench, child, parents, unknown[:count], found)
        for at in range(len(extras) - 1, -1, -1):
            if np.isnan(gains[at]):
                count -= 1
                gains[at] = found[count]
                remember(memo, base ^ arc_key(extras[at], child), gains[at])


@bare_kernel
def family_score(scorer: Scorer, child: int, parents: Nodes) -> float:
    return score_of(scorer, child, parents, NO_VARIABLE, True)


@bare_kernel
def fill_gains_by_kind(scorer: Scorer, parents_of: Mask, gains: Floats) -> None:
    """For each child, what each kind of family gains with these parents. Rows are children."""
    parents = scorer.family[1]
    for child in range(len(parents_of)):
        held = 0
        for other in range(len(parents_of)):
            parents[held], held = other, held + parents_of[child, other]
        quick = _quick_afresh(scorer, child, parents[:held], NO_VARIABLE, False)
        full_score(scorer.bench, child, parents[:held], quick)
        for kind in range(KINDS):
            gains[child, kind] = scorer.bench.gains[kind]


@bare_kernel
def fill_gains(
    scorer: Scorer,
    parents_of: Mask,
    wanted: Mask,
    floors: Singles,
    gains: Floats,
    in_full: bool,
    children: Nodes,
    signal: Signal,
) -> None:
    """What each wanted parent adds to a child's other parents, beyond any `floors`. Rows are children.

    If they are wanted `in_full`, a present parent gets its full score, and so does any other that seems to
    gain.
    """
    bench, parents, extras, others = scorer.bench, scorer.family[2], scorer.family[3], scorer.family[1]
    quick, additive = scorer.spare[1], scorer.spare[0]
    for done, child in enumerate(children):
        held, count, extras[0] = 0, 1, NO_VARIABLE
        for other in range(0 if signal[STOP] else len(gains)):
            parents[held] = extras[count] = other
            held += parents_of[child, other]
            count += wanted[child, other] > parents_of[child, other]
        quick[:count], quick[0], additive[:count] = -np.inf, 0, -np.inf
        if not is_summed(bench, child):
            quick_scores(scorer, child, parents[:held], extras[:count], quick)
        if is_summed(bench, child) or (in_full and may_add_up(scorer, child)):
            additive_scores(bench, child, parents[:held], extras[1:count], additive[1:])
        whole = score_of(scorer, child, parents[:held], NO_VARIABLE, in_full)
        for at in range(1, count):
            gain = max(quick[at] - quick[0], additive[at])
            if in_full and gain > 0:
                gain = score_of(scorer, child, parents[:held], extras[at], True) - whole
            gains[child, extras[at]] = gain - floors[child, extras[at]] if len(floors) else gain
        for dropped, parent in enumerate(parents[:held]):
            for at in range(held - 1):
                others[at] = parents[at + (at >= dropped)]
            if wanted[child, parent]:
                gain = whole - score_of(scorer, child, others[: held - 1], NO_VARIABLE, in_full)
                gains[child, parent] = gain - floors[child, parent] if len(floors) else gain
        signal[DONE] = done / len(children)
