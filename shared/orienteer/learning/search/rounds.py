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

EXTRA_ROUNDS = 4
"""The most that follow the planned ones, while an arc outside the candidates would still help."""
SAMPLES = 10


def improve(
    study: Study,
    state: State,
    knowledge: Knowledge,
    shakes: tuple[float, ...],
    progress: Progress,
    final: bool = True,
) -> State:
    """Run a round for each of `shakes`. If they are `final`, sample the chances, and overlook no arc."""
    association, dag, effort = state.association, state.dag, effort_for(study)
    among = possible = study.possible(knowledge)
    associated = strongest(association, effort.associated)
    climb = Climb(study, knowledge, association, state.positions)
    for step in range(len(shakes) + EXTRA_ROUNDS * final):
        watch, planned = portion(progress, 1 - 0.5**step, 1 - 0.5 ** (step + 1)), step < len(shakes)
        gains = arc_gains(study, dag, possible, portion(watch, 0, 0.1))
        unclaimed = sparseness(dag, knowledge)
        weights = arc_weights(unclaimed, knowledge, _trust(knowledge, dag, gains))
        overlooked = (gains + weights > 0) & ~among & (climb.positions[:, None] < climb.positions)
        if not planned and not overlooked.any():
            break
        wanted = associated | promising(dag, gains, study.numeric, effort.promising)
        among = candidates_among(possible, (dag & possible) | knowledge.claimed, association, wanted)
        count = round(max(len(dag), 25) * shakes[step]) if planned else 0
        samples = SAMPLES if final and step >= len(shakes) - 1 else 0
        chances = climb.walk(among, weights, count, samples, portion(watch, 0.1, 1))
        dag = climb.dag
    return State(association, climb.positions, dag, chances, state.exact)


def _trust(knowledge: Knowledge, dag: Mask, gains: Floats) -> Trust:
    """A first judgement, which takes the DAG's colliders at their word. `with_experts` judges again."""
    if not knowledge.opinions.direction.experts:
        return {}
    directed = SettledGraph(dag & knowledge.allowed, knowledge.allowed).marks == DEFINITIVE
    return weigh_experts(knowledge, dag, MOST * (directed.astype(float) - directed.T), gains)[0]
