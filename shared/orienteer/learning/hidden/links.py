"""The traces that a hidden cause of two variables leaves in the best DAG.

Suppose that something hidden drives both b and c, and a causes b. A DAG links b to c. But b is then a
collider, so that knowing it makes a tell of c, and the DAG needs a second arc from a to c. That arc is the
trace: it is needed while b is among c's parents, and useless without. Conversely, if a strong cause of b has
no arc to c, then b to c is no imitation (it is "visible": Zhang, 2008).
"""

from typing import NamedTuple

import numpy as np

from orienteer.arrays import Mask
from orienteer.graphs.marks import DEFINITIVE, LINE, Marks, Pair, ends_of, pairs
from orienteer.learning.finding import Finding
from orienteer.learning.search.families import family_score
from orienteer.learning.search.modelling import modelled
from orienteer.learning.search.scorers import scorer_for
from orienteer.learning.study import Study

MOST_TRIED = 4
"""Of the causes that the two ends of an arc share, the weakest few are tried as imitations."""
NEEDLESS, EVIDENT, STRONG = 2.0, 5.0, 20.0
"""In nats."""


class Traces(NamedTuple):
    """What speaks for and against a hidden cause in place of one arc."""

    needless: dict[int, float]
    """For each cause of the tail that has an arc to the head too: the log odds that the head could do without
    that arc, if it did without this one."""
    unseen: float
    """The nats that arcs to the head from the tail's other causes would have gained, had a hidden cause made
    the link. The DAG has no such arcs."""
    clean: bool
    """Whether the whole pattern stands clear of noise. It needs a cause of the head that is not linked to the
    tail, or else the arc might simply run the other way."""


def traces_of(study: Study, finding: Finding, classes: Marks, wanted: Mask) -> dict[Pair, Traces]:
    """The traces at each wanted arc of the DAG, whose equivalence class has the marks `classes`."""
    scorer, arc_prior = scorer_for(modelled(study, finding.model)), finding.arc_prior or 0.0
    at, chances = ends_of(finding.dag), finding.chances_or_marks()
    supports, compelled = np.maximum(finding.support[at], 0), classes[at] == DEFINITIVE
    # The share of a variable that a cause explains, as far as the arc's direction is sure.
    shares = (
        np.maximum(chances[at] - chances[at[::-1]], 0) * -np.expm1(-2 * supports / study.rows) * compelled
    )
    causes: list[dict[int, float]] = [{} for _ in finding.dag]
    witnesses: list[dict[int, float]] = [{} for _ in finding.dag]
    for tail, head, support, share in zip(*(part.tolist() for part in (*at, supports, shares)), strict=True):
        causes[head][tail], witnesses[head][tail] = support, share
    scores: dict[tuple[int, ...], float] = {}

    def score(child: int, *dropped: int) -> float:
        family = (child, *(cause for cause in causes[child] if cause not in dropped))
        if family not in scores:
            scores[family] = family_score(scorer, child, np.array(family[1:], np.int64))
        return scores[family]

    def link(a: int, b: int) -> float | None:
        return causes[b].get(a, causes[a].get(b))

    found = {}
    for tail, head in pairs(wanted):
        given, needless, unseen = causes[head], {}, 0.0
        if classes.item(tail, head) == DEFINITIVE:
            shared = [(nats, other) for other, nats in given.items() if classes.item(other, tail) >= LINE]
            for _, other in sorted(shared)[:MOST_TRIED]:
                needless[other] = score(head, tail, other) - score(head, tail) - arc_prior
            unseen = given[tail] * sum(
                share for other, share in witnesses[tail].items() if other not in given
            )
        imitated = any(
            odds > NEEDLESS and given[other] > EVIDENT and (link(other, tail) or 0) > STRONG
            for other, odds in needless.items()
        )
        anchors = (other for other, nats in given.items() if nats > STRONG and other != tail)
        clean = imitated and unseen < STRONG and any(link(other, tail) is None for other in anchors)
        found[tail, head] = Traces(needless, unseen, clean)
    return found
