"""Rounds of search, each with candidates and priors fitted afresh to the DAG so far. Rows are children."""

import numpy as np

from orienteer.graphs.marks import Mask
from orienteer.learning.beliefs import Trust
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.search.candidates import candidates_among, promising, strongest
from orienteer.learning.search.climbing import Climb, arc_gains
from orienteer.learning.search.effort import effort_for
from orienteer.learning.search.experts import weigh_experts
from orienteer.learning.search.priors import arc_weights, sparseness
from orienteer.learning.settling import SettledGraph
from orienteer.learning.study import Draft, Study
from orienteer.progress import Progress, portion
from orienteer.statistics.features import Floats
from orienteer.statistics.misfit import temperature_for

EXTRA_ROUNDS = 4
"""The most that follow the planned ones, while an arc outside the candidates would still help."""
SAMPLES = 10


def improve(
    study: Study, draft: Draft, knowledge: Knowledge, shakes: tuple[float, ...], progress: Progress
) -> Draft:
    """Run a round for each of `shakes`. Gives the order, its parents, and each arc's chance by cause."""
    association, parents, effort = draft["association"], draft["parents"], effort_for(study)
    among = possible = study.possible(knowledge).T
    associated = strongest(association, effort.associated)
    climb = Climb(study, knowledge, association, draft["positions"])
    climb.temperature = float(draft.get("temperature", 1))
    for step in range(len(shakes) + EXTRA_ROUNDS):
        watch, planned = portion(progress, 1 - 0.5**step, 1 - 0.5 ** (step + 1)), step < len(shakes)
        if step == 1 and planned:  # the first DAG is too rough to judge the fit by
            climb.temperature = temperature_for(study.data, parents)
        gains = arc_gains(study, parents, possible, climb.temperature, portion(watch, 0, 0.1))
        unclaimed = sparseness(parents, knowledge, climb.temperature)
        weights = arc_weights(unclaimed, knowledge, _trust(knowledge, parents, gains + unclaimed))
        overlooked = (gains + weights > 0) & ~among & (climb.positions < climb.positions[:, None])
        if not planned and not overlooked.any():
            break
        wanted = associated | promising(parents, gains, study.numeric, effort.promising)
        among = candidates_among(possible, (parents & possible) | knowledge.claimed, association, wanted)
        count = round(max(len(parents), 25) * shakes[step]) if planned else 0
        samples = SAMPLES if step >= len(shakes) - 1 else 0
        chances = climb.walk(among, weights, count, samples, portion(watch, 0.1, 1))
        parents = climb.parents
    return {
        "positions": climb.positions,
        "parents": parents,
        "chances": chances.T.copy(),
        "temperature": np.array(climb.temperature),
    }


def _trust(knowledge: Knowledge, parents: Mask, link_odds: Floats) -> Trust:
    if not knowledge.claims:
        return {}
    by_data = SettledGraph(parents.T & knowledge.allowed, knowledge.allowed)
    return weigh_experts(knowledge, by_data.marks, link_odds)[0]
