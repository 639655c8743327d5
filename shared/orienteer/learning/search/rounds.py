"""Rounds of search, each with candidates and priors fitted afresh to the DAG so far."""

from orienteer.graphs.marks import DEFINITIVE, Mask
from orienteer.learning.beliefs import Trust
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.reliability import MOST, weigh_experts
from orienteer.learning.search.candidates import candidates_among, promising, strongest
from orienteer.learning.search.climbing import Climb, arc_gains
from orienteer.learning.search.effort import effort_for
from orienteer.learning.search.priors import arc_weights, sparseness
from orienteer.learning.search.state import State
from orienteer.learning.settling import SettledGraph
from orienteer.learning.study import Study
from orienteer.progress import Progress, portion
from orienteer.statistics.features import Floats
from orienteer.statistics.misfit import temperature_for

EXTRA_ROUNDS = 4
"""The most that follow the planned ones, while an arc outside the candidates would still help."""
SAMPLES = 10


def improve(
    study: Study, state: State, knowledge: Knowledge, shakes: tuple[float, ...], progress: Progress
) -> State:
    """Run a round for each of `shakes`."""
    association, dag, effort = state.association, state.dag, effort_for(study)
    among = possible = study.possible(knowledge)
    associated = strongest(association, effort.associated)
    climb = Climb(study, knowledge, association, state.positions)
    climb.temperature = state.temperature
    for step in range(len(shakes) + EXTRA_ROUNDS):
        watch, planned = portion(progress, 1 - 0.5**step, 1 - 0.5 ** (step + 1)), step < len(shakes)
        if step == 1 and planned:  # the first DAG is too rough to judge the fit by
            climb.temperature = temperature_for(study.data, dag.T)
        gains = arc_gains(study, dag, possible, climb.temperature, portion(watch, 0, 0.1))
        unclaimed = sparseness(dag, knowledge, climb.temperature)
        weights = arc_weights(unclaimed, knowledge, _trust(knowledge, dag, gains))
        overlooked = (gains + weights > 0) & ~among & (climb.positions[:, None] < climb.positions)
        if not planned and not overlooked.any():
            break
        wanted = associated | promising(dag, gains, study.numeric, effort.promising)
        among = candidates_among(possible, (dag & possible) | knowledge.claimed, association, wanted)
        count = round(max(len(dag), 25) * shakes[step]) if planned else 0
        samples = SAMPLES if step >= len(shakes) - 1 else 0
        chances = climb.walk(among, weights, count, samples, portion(watch, 0.1, 1))
        dag = climb.dag
    return State(association, climb.positions, dag, chances, climb.temperature)


def _trust(knowledge: Knowledge, dag: Mask, gains: Floats) -> Trust:
    """A first judgement, which takes the DAG's colliders at their word. `with_experts` judges again."""
    if not knowledge.opinions.direction.experts:
        return {}
    directed = SettledGraph(dag & knowledge.allowed, knowledge.allowed).marks == DEFINITIVE
    return weigh_experts(knowledge, dag, MOST * (directed.astype(float) - directed.T), gains)[0]
