"""From what the search sampled to the graph that is reported, with each arc's chance."""

from dataclasses import replace
from functools import partial

import numpy as np

from orienteer.graphs.marks import DEFINITIVE, LINE, Mask
from orienteer.learning.finding import Finding
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.search.asymmetry import CLEAR, clear_directions
from orienteer.learning.search.averaging import least_error_dag
from orienteer.learning.search.climbing import arc_gains
from orienteer.learning.search.experts import Evidence, with_experts
from orienteer.learning.search.families import family_score
from orienteer.learning.search.scorers import scorer_for, winning_families
from orienteer.learning.search.state import State
from orienteer.learning.settling import SettledGraph
from orienteer.learning.study import Study
from orienteer.progress import Progress
from orienteer.statistics.features import Floats


def finish(study: Study, state: State, knowledge: Knowledge, progress: Progress) -> Finding:
    best = (state.dag | knowledge.linked) & (state.positions[:, None] < state.positions)
    score = partial(family_score, scorer_for(study))
    dag = least_error_dag(best, state.chances, knowledge, score)
    gains = arc_gains(study, dag, dag | knowledge.claimed, progress)
    odds = _direction_odds(study, state, dag, knowledge)
    evidence = Evidence(dag, gains, state.chances, odds)
    return replace(
        with_experts(evidence, knowledge, study.options.threshold),
        model=study.model,
        families=winning_families(study, dag),
    )


def _direction_odds(study: Study, state: State, dag: Mask, knowledge: Knowledge) -> Floats:
    """What the sampled orders say, less what the beliefs added to that.

    Their leaning about an edge that the class leaves undirected is no evidence, unless the shape is clear.
    """
    marks = SettledGraph(dag, np.ones_like(dag)).marks
    sampled = np.log((state.chances + 1e-4) / (state.chances.T + 1e-4))
    odds = np.where(marks == DEFINITIVE, sampled - knowledge.opinions.direction.pooled({}), 0.0)
    for arc in clear_directions(study, dag, marks == LINE):
        odds[arc] = max(sampled[arc], CLEAR / 2)
    return odds - odds.T
