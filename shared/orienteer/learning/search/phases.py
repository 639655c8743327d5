"""The search as phases. Within them, a matrix's rows are children; the draft's DAG has causes as rows."""

from collections.abc import Iterator

import numpy as np

from orienteer.graphs.marks import LINE, NONE, Mask, closes_cycle, from_arcs, pairs
from orienteer.learning.beliefs import Trust, pooled_directions, strong
from orienteer.learning.finding import Finding, Pair
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.search.candidates import associated, promising, within_limit
from orienteer.learning.search.climbing import Climb, arc_gains
from orienteer.learning.search.experts import weigh_experts
from orienteer.learning.search.priors import arc_weights, sparseness
from orienteer.learning.search.questions import by_expected_gain
from orienteer.learning.settling import SettledGraph
from orienteer.learning.study import Draft, Study
from orienteer.progress import Progress, portion
from orienteer.statistics.features import Floats

NO_SAMPLES = np.zeros(0)


def skeleton(study: Study, draft: Draft, progress: Progress) -> Draft:
    possible = study.possible(study.knowledge)
    gains = arc_gains(study, np.zeros_like(possible), np.triu(possible | possible.T), progress)
    return {"association": np.maximum(gains, gains.T)}


def orientation(study: Study, draft: Draft, progress: Progress) -> Draft:
    knowledge, association = study.knowledge, draft["association"]
    climb = Climb(study, knowledge, np.random.default_rng(study.options.seed).random(len(association)))
    among = within_limit(associated(association), knowledge.linked, study.possible(knowledge).T, association)
    climb.walk(among, arc_weights(sparseness(None, knowledge), knowledge, {}), 0, NO_SAMPLES, progress)
    return {"positions": climb.positions, "parents": climb.parents}


def scoring(study: Study, draft: Draft, progress: Progress) -> Draft:
    return _refine(study, draft, study.knowledge, (3, 3, 1), progress)


def rough_parents(study: Study, progress: Progress) -> Mask:
    draft = skeleton(study, {}, progress)
    draft |= orientation(study, draft, progress)
    return _refine(study, draft, study.knowledge, (1,), progress)["parents"]


def _refine(
    study: Study, draft: Draft, knowledge: Knowledge, efforts: tuple[int, ...], progress: Progress
) -> Draft:
    association, possible, size = draft["association"], study.possible(knowledge).T, len(study.names)
    climb, parents, trust = Climb(study, knowledge, draft["positions"]), draft["parents"], {}
    for step, effort in enumerate(efforts):
        gains = arc_gains(study, parents, possible, progress)
        among = within_limit(
            associated(association) | promising(parents, gains),
            parents | knowledge.linked,
            possible,
            association,
        )
        weights = arc_weights(sparseness(parents, knowledge), knowledge, trust)
        chances = climb.walk(
            among, weights, effort * size, np.ones(20) if step == len(efforts) - 1 else NO_SAMPLES, progress
        )
        parents = climb.parents
    support = arc_gains(study, parents, parents, progress)
    return {
        "positions": climb.positions,
        "parents": parents,
        "dag": parents.T.copy(),
        "chances": chances.T.copy(),
        "support": support.T.copy(),
    }


def find(study: Study, draft: Draft, answered: Knowledge, progress: Progress) -> Finding:
    if len(answered.claims) > len(study.knowledge.claims):
        draft = draft | _refine(study, draft, answered, (1,), progress)
    graph, chances = SettledGraph(draft["dag"], answered.allowed), draft["chances"].copy()
    trust, experts = weigh_experts(answered, graph.marks, draft["support"])
    graph.decide_in_turn(strong(pooled_directions(answered.claims, trust), study.options.threshold), "expert")
    return Finding(graph, draft["dag"], draft["support"], chances, experts)


def questions(finding: Finding) -> Iterator[tuple[Pair, str]]:
    assert finding.chances is not None
    return by_expected_gain(finding.graph.marks, finding.chances)
