"""From what the search sampled to the graph that is reported, with each arc's chance."""

from dataclasses import replace
from functools import partial

from orienteer.learning.finding import Finding
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.search.averaging import least_error_dag
from orienteer.learning.search.directions import direction_odds
from orienteer.learning.search.experts import Evidence, with_experts
from orienteer.learning.search.families import family_score
from orienteer.learning.search.gains import Gains
from orienteer.learning.search.scorers import scorer_for, winning_families
from orienteer.learning.search.state import State
from orienteer.learning.study import Study
from orienteer.progress import Progress


def finish(study: Study, state: State, knowledge: Knowledge, progress: Progress) -> Finding:
    best = (state.dag | knowledge.linked) & (state.positions[:, None] < state.positions)
    score = partial(family_score, scorer_for(study))
    dag = least_error_dag(best, state.chances, knowledge, score)
    gains = Gains(study, dag | knowledge.claimed).given(dag, progress)
    odds, most = direction_odds(study, state, dag, knowledge)
    evidence = Evidence(dag, gains, state.chances, odds, most)
    return replace(
        with_experts(evidence, knowledge, study.options.threshold),
        model=study.model,
        families=winning_families(study, dag),
    )
