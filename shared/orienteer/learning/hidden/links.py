"""The traces that a hidden cause of two variables leaves in the best DAG.

Suppose that something hidden drives both b and c, and a causes b. A DAG links b to c. But b is then a
collider, so that knowing it makes a tell of c, and the DAG needs a second arc from a to c. That arc is the
trace: it is needed while b is among c's parents, and useless without. Conversely, if a strong cause of b has
no arc to c, then b to c is no imitation (it is "visible": Zhang, 2008).
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from orienteer.graphs.marks import DEFINITIVE, LINE, Marks, Mask, pairs
from orienteer.learning.finding import Finding, Pair
from orienteer.learning.search.families import family_score
from orienteer.learning.search.modelling import modelled
from orienteer.learning.search.scorers import scorer_for
from orienteer.learning.study import Study

MOST_TRIED = 4
"""Of the causes that the two ends of an arc share, the weakest few are tried as imitations."""
NEEDLESS, EVIDENT, STRONG = 2.0, 5.0, 20.0
"""In nats."""


@dataclass(frozen=True)
class Traces:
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
    dag, support, chances = finding.dag, np.maximum(finding.support, 0), finding.chances_or_marks()
    scorer, arc_prior = scorer_for(modelled(study, finding.model)), finding.arc_prior or 0.0
    links = np.where(dag, support + 1e-9, 0)
    links += links.T
    causes = [frozenset(np.flatnonzero(column).tolist()) for column in dag.T]

    @cache
    def score(child: int, parents: frozenset[int]) -> float:
        return family_score(scorer, child, np.array(sorted(parents), np.int64))

    found = {}
    for tail, head in pairs(wanted):
        rest, needless, unseen = causes[head] - {tail}, {}, 0.0
        if classes[tail, head] == DEFINITIVE:
            shared = [other for other in rest if classes[other, tail] >= LINE]
            for other in sorted(shared, key=lambda other: (support[other, head], other))[:MOST_TRIED]:
                needless[other] = score(head, rest - {other}) - score(head, rest) - arc_prior
            for other in causes[tail] - rest:
                if classes[other, tail] == DEFINITIVE:
                    sure = chances[other, tail] - chances[tail, other]
                    share = -math.expm1(-2 * support[other, tail] / study.rows)
                    unseen += max(sure, 0.0) * share * support[tail, head]
        anchored = any(support[other, head] > STRONG and not links[other, tail] for other in rest)
        imitated = any(
            odds > NEEDLESS and support[other, head] > EVIDENT and links[other, tail] > STRONG
            for other, odds in needless.items()
        )
        found[tail, head] = Traces(needless, unseen, anchored and imitated and unseen < STRONG)
    return found
