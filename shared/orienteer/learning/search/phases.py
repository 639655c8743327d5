"""The search as phases. In the draft, rows are children in `parents`, and causes in `chances`."""

from collections.abc import Iterator

import numpy as np

from orienteer.graphs.equivalence import extend
from orienteer.graphs.marks import DEFINITIVE, NONE, pairs
from orienteer.learning.beliefs import pooled_directions, strong
from orienteer.learning.finding import Finding, Pair
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.search.candidates import candidates_among, strongest
from orienteer.learning.search.climbing import Climb, arc_gains
from orienteer.learning.search.effort import effort_for
from orienteer.learning.search.finishing import finish
from orienteer.learning.search.priors import arc_weights, sparseness
from orienteer.learning.search.questions import by_expected_gain
from orienteer.learning.search.rounds import improve
from orienteer.learning.settling import SettledGraph
from orienteer.learning.study import Draft, Study
from orienteer.progress import Progress, portion
from orienteer.statistics.features import Floats

PILOT_ROWS = 100_000
"""A longer table is searched on this many of its rows first, and then the outcome is refined on all."""


def skeleton(study: Study, draft: Draft, progress: Progress) -> Draft:
    """Measure how strongly each pair is associated, to find the pairs that may be linked."""
    possible = study.possible(study.knowledge)
    gains = arc_gains(study, np.zeros_like(possible), np.triu(possible | possible.T), 1.0, progress)
    return {"association": np.maximum(gains, gains.T)}


def orientation(study: Study, draft: Draft, progress: Progress) -> Draft:
    """Climb from a random order to a first DAG among those pairs."""
    knowledge, positions = study.knowledge, np.random.default_rng(study.options.seed).random(len(study.names))
    climb = Climb(_pilot(study), knowledge, draft["association"], positions)
    associated = strongest(draft["association"], effort_for(study).associated)
    among = candidates_among(study.possible(knowledge).T, knowledge.linked, draft["association"], associated)
    climb.walk(among, arc_weights(sparseness(None, knowledge), knowledge, {}), 0, 0, progress)
    return {"positions": climb.positions, "parents": climb.parents}


def scoring(study: Study, draft: Draft, progress: Progress) -> Draft:
    """Add, remove and reverse arcs, with candidates found afresh given the parents so far."""
    pilot, shakes = _pilot(study), effort_for(study).shakes
    if pilot is study:
        return improve(study, draft, study.knowledge, shakes, progress)
    draft = draft | improve(pilot, draft, study.knowledge, shakes, portion(progress, 0, 0.2))
    return improve(study, draft, study.knowledge, (0.0, 0.2), portion(progress, 0.2, 1))


def rough_parents(study: Study, earlier: Draft, progress: Progress) -> Draft:
    """A quick search, from scratch or from an earlier one on similar data."""
    draft = earlier | skeleton(study, {}, portion(progress, 0, 0.2))
    if not earlier:
        draft |= orientation(study, draft, portion(progress, 0.2, 0.5))
    return improve(study, draft, study.knowledge, (0.5,), portion(progress, 0.5, 1))


def find(study: Study, draft: Draft, answered: Knowledge, progress: Progress) -> Finding:
    if len(answered.claims) > len(study.knowledge.claims):
        draft = _with_answers(study, draft, answered, progress)
    return finish(study, draft, answered, progress)


def questions(finding: Finding) -> Iterator[tuple[Pair, str]]:
    assert finding.chances is not None
    return by_expected_gain(finding.graph.marks, finding.chances)


def _pilot(study: Study) -> Study:
    if study.rows <= 1.5 * PILOT_ROWS:
        return study
    if "pilot" not in study.memory:
        rows = np.sort(
            np.random.default_rng(study.options.seed).choice(study.rows, PILOT_ROWS, replace=False)
        )
        study.memory["pilot"] = study.with_values([column.values[rows] for column in study.columns])
    return study.memory["pilot"]


def _with_answers(study: Study, draft: Draft, answered: Knowledge, progress: Progress) -> Draft:
    """Search again. Chances far from any change are kept, so that sampling noise moves no edge there."""
    start = draft | {"positions": _order_given(study, draft, answered)}
    again = improve(study, start, answered, (1.5,), progress)
    changed = again["parents"] != draft["parents"]
    for claim in answered.claims[len(study.knowledge.claims) :]:
        changed[claim.pair] = True
    near = changed.any(0) | changed.any(1)
    return again | {"chances": np.where(near[:, None] | near, again["chances"], draft["chances"])}


def _order_given(study: Study, draft: Draft, answered: Knowledge) -> Floats:
    """The order of a DAG that is equivalent to the draft's and follows the claims, as near to the old one as
    may be.

    Turning one undirected edge can turn a whole tree of them, which moves of single variables seldom manage.
    """
    from networkx import DiGraph, lexicographical_topological_sort  # slow to import

    old, dag = draft["positions"], draft["parents"].T.copy()
    graph = SettledGraph(dag, study.knowledge.allowed)
    graph.decide_in_turn(strong(pooled_directions(answered.claims, {}), 0.5), "expert")
    graph.decide_in_turn(pairs(dag), "data")
    extend(graph.marks, DEFINITIVE)
    order = lexicographical_topological_sort(DiGraph(graph.marks != NONE), old.__getitem__)
    return np.argsort(list(order)) / len(old)
