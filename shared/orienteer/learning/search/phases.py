"""The search as phases. Rows are children in `parents`, `gains` and `weights`, and causes in a graph."""

from collections.abc import Iterator

import numpy as np

from orienteer.graphs.marks import Mask
from orienteer.learning.beliefs import Trust
from orienteer.learning.finding import Finding, Pair
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.search.candidates import candidates_among, promising, strongest
from orienteer.learning.search.climbing import Climb, arc_gains
from orienteer.learning.search.effort import effort_for
from orienteer.learning.search.experts import weigh_experts
from orienteer.learning.search.finishing import finish
from orienteer.learning.search.priors import arc_weights, sparseness
from orienteer.learning.search.questions import by_expected_gain
from orienteer.learning.settling import SettledGraph
from orienteer.learning.study import Draft, Study
from orienteer.progress import Progress, portion
from orienteer.statistics.features import Floats
from orienteer.statistics.misfit import temperature_for

EXTRA_ROUNDS = 4
SAMPLES = 10


def skeleton(study: Study, draft: Draft, progress: Progress) -> Draft:
    """Measure how strongly each pair is associated, to find the pairs that may be linked."""
    possible = study.possible(study.knowledge)
    gains = arc_gains(study, np.zeros_like(possible), np.triu(possible | possible.T), 1.0, progress)
    return {"association": np.maximum(gains, gains.T)}


def orientation(study: Study, draft: Draft, progress: Progress) -> Draft:
    """Climb from a random order to a first DAG among those pairs."""
    knowledge = study.knowledge
    climb = Climb(
        study,
        knowledge,
        draft["association"],
        np.random.default_rng(study.options.seed).random(len(study.names)),
    )
    associated = strongest(draft["association"], effort_for(study).associated)
    among = candidates_among(study.possible(knowledge).T, knowledge.linked, draft["association"], associated)
    climb.walk(among, arc_weights(sparseness(None, knowledge), knowledge, {}), 0, 0, progress)
    return {"positions": climb.positions, "parents": climb.parents}


def scoring(study: Study, draft: Draft, progress: Progress) -> Draft:
    """Add, remove and reverse arcs, with candidates found afresh given the parents so far."""
    return _improve(study, draft, study.knowledge, effort_for(study).shakes, progress)


def rough_parents(study: Study, earlier: Draft, progress: Progress) -> Draft:
    """A quick search, from scratch or from an earlier one on similar data."""
    draft = earlier | skeleton(study, {}, portion(progress, 0, 0.2))
    if not earlier:
        draft |= orientation(study, draft, portion(progress, 0.2, 0.5))
    return _improve(study, draft, study.knowledge, (0.5,), portion(progress, 0.5, 1))


def find(study: Study, draft: Draft, answered: Knowledge, progress: Progress) -> Finding:
    if len(answered.claims) > len(study.knowledge.claims):
        draft = _with_answers(study, draft, answered, progress)
    return finish(study, draft, answered, progress)


def questions(finding: Finding) -> Iterator[tuple[Pair, str]]:
    assert finding.chances is not None
    return by_expected_gain(finding.graph.marks, finding.chances)


def _improve(
    study: Study, draft: Draft, knowledge: Knowledge, shakes: tuple[float, ...], progress: Progress
) -> Draft:
    possible, size = study.possible(knowledge).T, len(study.names)
    climb, parents, among = (
        Climb(study, knowledge, draft["association"], draft["positions"]),
        draft["parents"],
        possible,
    )
    effort = effort_for(study)
    associated = strongest(draft["association"], effort.associated)
    temperature = float(draft.get("temperature", 1))
    for step in range(len(shakes) + EXTRA_ROUNDS):
        watch = portion(progress, 1 - 0.5**step, 1 - 0.5 ** (step + 1))
        if step == 1 and len(shakes) > 1:  # the first DAG is too rough to judge the fit by
            temperature = temperature_for(study.data, parents)
        gains = arc_gains(study, parents, possible, temperature, portion(watch, 0, 0.1))
        unclaimed = sparseness(parents, knowledge, temperature)
        weights = arc_weights(unclaimed, knowledge, _trust(knowledge, parents, gains + unclaimed))
        overlooked = (gains + weights > 0) & ~among & (climb.positions < climb.positions[:, None])
        if step >= len(shakes) and not overlooked.any():
            break
        wanted = associated | promising(parents, gains, study.numeric, effort.promising)
        needed = (parents & possible) | knowledge.claimed
        among = candidates_among(possible, needed, draft["association"], wanted)
        count = round(max(size, 25) * shakes[step]) if step < len(shakes) else 0
        climb.temperature = temperature
        chances = climb.walk(
            among, weights, count, SAMPLES * (step >= len(shakes) - 1), portion(watch, 0.1, 1)
        )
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


def _with_answers(study: Study, draft: Draft, answered: Knowledge, progress: Progress) -> Draft:
    """Search again. Chances far from any change are kept, so that sampling noise moves no edge there."""
    again = _improve(study, draft, answered, (1.0,), progress)
    changed = again["parents"] != draft["parents"]
    for claim in answered.claims[len(study.knowledge.claims) :]:
        changed[claim.pair] = True
    near = changed.any(0) | changed.any(1)
    return again | {"chances": np.where(near[:, None] | near, again["chances"], draft["chances"])}
