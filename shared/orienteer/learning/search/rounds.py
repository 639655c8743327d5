"""Rounds of search, each with candidates and priors fitted afresh to the DAG so far."""

from dataclasses import replace

import numpy as np

from orienteer.arrays import Floats, Mask
from orienteer.graphs.marks import DEFINITIVE
from orienteer.learning.beliefs import Trust
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.reliability import MOST, weigh_experts
from orienteer.learning.search.candidates import candidates_among, promising, strongest
from orienteer.learning.search.climbing import Climb
from orienteer.learning.search.effort import effort_for
from orienteer.learning.search.gains import Gains
from orienteer.learning.search.priors import arc_weights, sparseness
from orienteer.learning.search.state import State
from orienteer.learning.settling import SettledGraph
from orienteer.learning.study import Study
from orienteer.progress import Progress, portion

EXTRA_ROUNDS = 4
"""The most that follow the planned ones, while an arc outside the candidates would still help."""
SAMPLES, SAMPLED_MOVES = 6, 160
"""Each walker samples this many orders, or more if that takes no more moves."""


def improve(
    study: Study,
    state: State,
    knowledge: Knowledge,
    shakes: tuple[float, ...],
    progress: Progress,
    final: bool = True,
) -> State:
    """Run a round for each of `shakes`. If they are `final`, sample the chances, and overlook no arc."""
    climb = Climb(study, knowledge, state.association, state.positions)
    climb.thorough = final or not effort_for(study).tables_first
    among, size = study.possible(knowledge), len(state.dag)
    spaces = SearchSpaces(study, knowledge, state.spared, climb.thorough)
    sampled = round(effort_for(study).samples * max(SAMPLES, SAMPLED_MOVES // size))
    for step in range(len(shakes) + EXTRA_ROUNDS * final):
        watch, planned = portion(progress, 1 - 0.5**step, 1 - 0.5 ** (step + 1)), step < len(shakes)
        wider, weights, helpful = spaces.around(state, portion(watch, 0, 0.1))
        if not planned and not (helpful & ~among & (state.positions[:, None] < state.positions)).any():
            break
        among, count = wider, round(max(size, 25) * shakes[step]) if planned else 0
        samples = sampled if final and step >= len(shakes) - 1 else 0
        chances = climb.walk(among, weights, count, samples, portion(watch, 0.1, 1))
        state = replace(state, positions=climb.positions, dag=climb.dag, chances=chances)
    return state


class SearchSpaces:
    """Chooses where each round searches."""

    def __init__(self, study: Study, knowledge: Knowledge, spared: Mask, thorough: bool = True) -> None:
        self._study, self._knowledge, self._effort = study, knowledge, effort_for(study)
        self._possible = study.possible(knowledge) & (knowledge.claimed | ~spared)
        self._gains = Gains(study, self._possible, thorough and not self._effort.tables_first)
        self._looks_closer = thorough and self._effort.tables_first

    def around(self, state: State, progress: Progress) -> tuple[Mask, Floats, Mask]:
        """The candidate arcs and the log priors that suit the DAG so far, and all the arcs that would improve
        it."""
        dag, effort, knowledge, possible = state.dag, self._effort, self._knowledge, self._possible
        gains, association = self._gains.given(dag, progress), state.association.T
        if self._looks_closer:  # a sum of effects seldom takes a parent that shows nothing alone
            near = strongest(association, effort.associated + effort.promising) | dag | knowledge.claimed
            near &= possible
            np.copyto(gains, Gains(self._study, near).given(dag, progress), where=near)
        weights = arc_weights(sparseness(dag, knowledge), knowledge, _trust(knowledge, dag, gains))
        wanted = strongest(association, effort.associated)
        wanted |= promising(dag, gains, self._study.numeric, effort.promising)
        among = candidates_among(possible, (dag & possible) | knowledge.claimed, association, wanted)
        return among, weights, -gains < weights


def _trust(knowledge: Knowledge, dag: Mask, gains: Floats) -> Trust:
    """A first judgement, which takes the DAG's colliders at their word. `with_experts` judges again."""
    if not knowledge.opinions.direction.experts:
        return {}
    directed = SettledGraph(dag & knowledge.allowed, knowledge.allowed).marks == DEFINITIVE
    return weigh_experts(knowledge, dag, MOST * (directed.astype(float) - directed.T), gains)[0]
