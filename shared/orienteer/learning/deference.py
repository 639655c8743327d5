"""Searches again where an expert has outweighed the data, so that the rest of the graph fits their arc."""

from dataclasses import replace
from typing import Any

from orienteer.graphs.cycles import among_cycles
from orienteer.graphs.marks import NONE, pairs
from orienteer.learning.beliefs import log_odds
from orienteer.learning.finding import Finding
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.learner import Learner
from orienteer.learning.study import Study
from orienteer.progress import Progress, portion

MOST_SEARCHES = 2
"""After these, arcs that still have to yield are simply turned round."""


def find_deferring(
    learner: Learner[Any], study: Study, state: Any, knowledge: Knowledge, progress: Progress
) -> Finding:
    """What the learner finds, once no arc stands against a belief that is surer than the data are of it."""
    finding = learner.find(study, state, knowledge, portion(progress, 0, 0.6))
    for step in range(MOST_SEARCHES):
        if not finding.yielding:
            break
        # Otherwise the search would meet an order by sending a new arc against it in place of the old.
        doubted = knowledge.opinions.direction.pooled(finding.trust) <= -log_odds(
            max(study.options.threshold, 0.6)
        )
        unlinked = (finding.graph.marks == NONE) & (finding.graph.marks.T == NONE) & ~knowledge.linked
        untried = dict.fromkeys(pairs(doubted & unlinked & knowledge.allowed & knowledge.allowed.T), 0.0)
        trial = replace(knowledge, yielded={**knowledge.yielded, **untried, **finding.yielding})
        if (
            among_cycles(trial.certain | trial.precedes).any()
            or (trial.linked & ~(trial.allowed | trial.allowed.T)).any()
        ):
            break
        knowledge = trial
        finding = learner.find(study, state, knowledge, portion(progress, 0.6 + 0.2 * step, 0.8 + 0.2 * step))
    return finding
