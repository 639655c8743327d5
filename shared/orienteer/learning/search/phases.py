"""The search as a Learner."""

from dataclasses import replace

import numpy as np

from orienteer.arrays import Floats, Mask
from orienteer.graphs.equivalence import extend
from orienteer.graphs.marks import DEFINITIVE, LINE, NONE, pairs
from orienteer.learning.beliefs import CERTAIN, strong
from orienteer.learning.finding import Finding
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.search.candidates import candidates_among, strongest
from orienteer.learning.search.climbing import Climb
from orienteer.learning.search.effort import effort_for
from orienteer.learning.search.finishing import finish
from orienteer.learning.search.modelling import first_round, modelled
from orienteer.learning.search.priors import arc_weights, sparseness
from orienteer.learning.search.rivals import best_of_rivals, with_rivals
from orienteer.learning.search.rounds import improve
from orienteer.learning.search.scorers import associations
from orienteer.learning.search.state import State
from orienteer.learning.search.thickets import spared_pairs
from orienteer.learning.settling import SettledGraph
from orienteer.learning.study import Study, once_per_study
from orienteer.progress import Progress, portion
from orienteer.scores.models import MODELS, SPARSE
from orienteer.statistics.sampling import sampled_rows

__all__ = ["State", "find", "orientation", "rough_search", "scoring", "skeleton"]

PILOT_ROWS = 20_000
"""A longer table is searched on this many of its rows first, and then the outcome is refined on all."""
FIRM = 0.99


def skeleton(study: Study, progress: Progress) -> State:
    """Measure how strongly each pair is associated, to find the pairs that may be linked."""
    empty = np.zeros((len(study.names),) * 2, np.bool_)
    positions = np.random.default_rng(study.options.seed).random(len(study.names))
    return State(associations(_first_look(study), progress), positions, empty, np.zeros(empty.shape), empty)


def orientation(study: Study, state: State, progress: Progress) -> State:
    """Climb from a random order to a first DAG among those pairs."""
    knowledge = study.knowledge
    climb = Climb(modelled(_pilot(study) or study, SPARSE), knowledge, state.association, state.positions)
    climb.thorough = not effort_for(climb.study).tables_first
    associated = strongest(state.association.T, effort_for(climb.study).associated)
    among = candidates_among(study.possible(knowledge), knowledge.linked, state.association, associated)
    climb.walk(among, arc_weights(sparseness(None, knowledge), knowledge, {}), 0, 0, progress, afresh=True)
    return replace(
        state, positions=climb.positions, dag=climb.dag, spared=spared_pairs(climb.study, climb.dag)
    )


def scoring(study: Study, state: State, progress: Progress) -> State:
    """Add, remove and reverse arcs, with candidates found afresh given the parents so far."""
    pilot, shakes = _pilot(study), effort_for(_first_look(study)).shakes[1:]
    state = first_round(pilot or study, state, portion(progress, 0, 0.3))
    state, rivals = best_of_rivals(
        modelled(pilot or study, MODELS[state.model]), state, portion(progress, 0.3, 0.5)
    )
    if pilot:
        watch = portion(progress, 0.5, 0.6)
        state = improve(
            modelled(pilot, MODELS[state.model]), state, study.knowledge, shakes, watch, final=False
        )
        shakes = (0.0, 0.2)
    state = improve(
        modelled(study, MODELS[state.model]), state, study.knowledge, shakes, portion(progress, 0.6, 1)
    )
    return with_rivals(state, rivals)


def rough_search(study: Study, earlier: State | None, progress: Progress) -> State:
    """A quick search, from scratch or from an earlier one on similar data."""
    study = _pilot(study) or study
    state = skeleton(study, portion(progress, 0, 0.2))
    state = orientation(
        study, replace(state, positions=(earlier or state).positions), portion(progress, 0.2, 0.5)
    )
    return improve(
        modelled(study, SPARSE), state, study.knowledge, (0.5,), portion(progress, 0.5, 1), final=False
    )


def find(study: Study, state: State, answered: Knowledge, progress: Progress) -> Finding:
    study = modelled(study, MODELS[state.model])
    if (news := answered.news_since(study.knowledge)).any():
        state = _with_answers(study, state, answered, news, progress)
    return finish(study, state, answered, progress)


def _first_look(study: Study) -> Study:
    """Counting all rows is quick, and regressing on them is not."""
    return modelled(_pilot(study) or study, SPARSE) if study.numeric.any() else study


@once_per_study
def _pilot(study: Study) -> Study | None:
    if study.rows <= 1.5 * PILOT_ROWS:
        return None
    rows = sampled_rows(study.rows, PILOT_ROWS)
    return study.with_values([column.values[rows] for column in study.columns])


def _with_answers(study: Study, state: State, answered: Knowledge, news: Mask, progress: Progress) -> State:
    """Search again. Chances far from any change are kept, so that sampling noise moves no edge there."""
    start = replace(state, positions=_order_given(study, state, answered))
    again = improve(study, start, answered, (1.5,), progress)
    changed = (again.dag != state.dag) | news
    near = changed.any(0) | changed.any(1)
    return replace(again, chances=np.where(near[:, None] | near, again.chances, state.chances))


def _order_given(study: Study, state: State, answered: Knowledge) -> Floats:
    """The order of an equivalent DAG that follows the claims, as near to the old order as may be.

    Turning one undirected edge can turn a whole tree of them, which moves of single variables seldom manage.
    A doubtful link is left out, so that the collider that it makes does not stand in the way.
    """
    from networkx import DiGraph, lexicographical_topological_sort  # slow to import

    firm = state.dag & (state.chances + state.chances.T > FIRM)
    graph = SettledGraph(firm, study.knowledge.allowed)
    beliefs = answered.opinions.direction.pooled({}) + CERTAIN * (answered.allowed & ~answered.allowed.T)
    graph.decide_in_turn(strong(beliefs, 0.5, graph.marks == LINE), "expert")
    graph.decide_in_turn(pairs(firm), "data")
    extend(graph.marks, DEFINITIVE)
    order = lexicographical_topological_sort(DiGraph(graph.marks != NONE), state.positions.__getitem__)
    return np.argsort(list(order)) / len(state.positions)
