"""Chooses each next question, of any kind, by the errors that its answer is expected to remove."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from orienteer.arrays import Mask
from orienteer.learning.finding import Finding
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.naming import Naming
from orienteer.learning.questions import fixed, orders, pairs
from orienteer.learning.questions.asking import Asking, Question, worded
from orienteer.learning.questions.doubt import Doubt
from orienteer.learning.questions.proposal import Proposal
from orienteer.learning.study import Study

WORTH_ASKING = 0.25
"""In expected errors. A wrong, missing or extra arc is 2, so this is one chance in eight."""
EFFORT = {"pair": 1.0, "fixed": 1.0, "order": 1.25}
"""A bigger question must promise this many times as much as a pair."""


def next_questions(study: Study, finding: Finding, answered: Knowledge, asking: Asking) -> list[Question]:
    """Up to `asking.count` questions that depend neither on each other nor on the open ones.

    Two questions are independent if no variable, nor any path of undirected edges, joins them.
    """
    if asking.count <= 0:
        return []
    naming, everywhere, left = answered.naming, Doubt.of(finding, _told(answered)), _Unasked(answered)
    views = [everywhere]
    if asking.outcome is not None and naming.lags(asking.outcome):
        views.insert(0, everywhere.bearing_on(naming.lags(asking.outcome).values()))
    taken = [at for each in asking.open for name in each.variables for at in naming.lags(name).values()]
    free = ~np.isin(everywhere.parts, everywhere.parts[taken])
    chosen: list[Question] = []
    for doubt in views:
        ranked = list(
            pairs.by_maximin(doubt)
            if study.options.method == "paper"
            else pairs.best_first(doubt, WORTH_ASKING)
        )
        while len(chosen) < asking.count:
            proposals = _proposals(doubt, ranked, left, free, asking)
            best = max(proposals, key=lambda each: each.gain / EFFORT[each.kind], default=None)
            if best is None:
                break
            chosen.append(_question(best, naming, None if doubt is everywhere else asking.outcome))
            free &= ~np.isin(doubt.parts, doubt.parts[list(best.variables)])
    return chosen


def _told(answered: Knowledge) -> Mask:
    """The pairs that an answer about an order or fixed variables has directed, marked both ways."""
    told = answered.certainty.pairs_of(())
    for ruling in answered.rulings:
        if ruling.origin.source == "answer" and ruling.probability > 0.5:
            told[ruling.arcs] = told[ruling.arcs[::-1]] = True
    return told


class _Unasked:
    """What each kind of question may still be about. Nothing is asked twice, even if nobody knew."""

    def __init__(self, answered: Knowledge) -> None:
        naming, size = answered.naming, len(answered.names)
        present = np.isin(np.arange(size), naming.present)
        self.fixed = present.copy()
        self.order = np.outer(present, present) & answered.permitted & answered.permitted.T
        self.pair = np.outer(present, present)
        for past, (name, _) in naming.past.items():  # nobody need be asked about a variable's own past
            self.pair[past] = self.pair[:, past] = present & (np.arange(size) != naming.number(name))

        def numbers(names: Sequence[str]) -> list[int]:
            return [at for name in names if (at := naming.number(name)) is not None]

        for stated in answered.stated:
            if stated.said == "fixed":
                self.fixed[numbers(stated.variables)] = False
        for answer in answered.answers:
            offered = numbers(answer.variables)
            if answer.kind == "fixed":
                self.fixed[slice(None) if answer.answer == "unknown" else offered] = False
            elif answer.kind == "order":
                self.order[np.ix_(offered, offered)] = False
            else:
                for first, second in (answer.variables, answer.variables[::-1]):
                    a, b = naming.number(first, answer.lag), naming.number(second)
                    if a is not None and b is not None:
                        self.pair[a, b] = self.pair[b, a] = self.order[a, b] = self.order[b, a] = False


def _proposals(
    doubt: Doubt, ranked: Sequence[Proposal], left: _Unasked, free: Mask, asking: Asking
) -> Iterator[Proposal]:
    """The best question of each kind that is worth asking."""
    if "pair" in asking.kinds:
        unasked = (each for each in ranked if left.pair[each.variables])
        yield from islice((each for each in unasked if all(free[at] for at in each.variables)), 1)
    bigger = [
        fixed.propose(doubt, left.fixed & free) if "fixed" in asking.kinds else None,
        orders.propose(doubt, left.order & free & free[:, None]) if "order" in asking.kinds else None,
    ]
    yield from (each for each in bigger if each and each.gain >= WORTH_ASKING * EFFORT[each.kind])


def _question(proposal: Proposal, naming: Naming, outcome: str | None) -> Question:
    earliest_first = sorted(map(naming.variable, proposal.variables), key=lambda variable: -variable[1])
    names, reason = [name for name, _ in earliest_first], proposal.reason
    if outcome is not None:  # a question reveals no variable but its own
        reason += f" This bears on {outcome if outcome in names else 'the outcome that is being studied'}."
    return worded(proposal.kind, names, reason, lag=earliest_first[0][1])
