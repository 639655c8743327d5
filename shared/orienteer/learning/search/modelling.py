"""Chooses the model that suits a table (see `scores.models`), by what a round of search under each finds."""

from copy import copy
from dataclasses import replace

import numpy as np

from orienteer.graphs.marks import Mask
from orienteer.learning.search.effort import effort_for
from orienteer.learning.search.rivals import crowding
from orienteer.learning.search.rounds import improve
from orienteer.learning.search.state import State
from orienteer.learning.study import Study, once_per_study
from orienteer.progress import Progress, portion
from orienteer.scores.models import CROWDED, EXACT, SPARSE, Model
from orienteer.statistics.features import MAX_OUTCOMES
from orienteer.statistics.misfit import misfit
from orienteer.statistics.normal import normal_scores

MISFIT = 2.5
"""In standard deviations."""
SPARE_ARCS = 0.12
"""The exact model may have this share more arcs than the sparse one. If it needs more, they are patches."""
MOST_WORK = 300.0
"""A table whose categories have many parents of many states would take the exact model minutes."""
MANY_TRIANGLES, MANY_LINKS = 0.6, 0.25
"""The share of the arcs that close a triangle, or of the pairs that are linked, from which a graph is
crowded."""


def modelled(study: Study, model: Model) -> Study:
    if model.exact or not study.numeric.any():
        return study
    return _sparse(study) if model is SPARSE else _crowded(study)


def first_round(study: Study, state: State, progress: Progress) -> State:
    """A round of search under the model that suits the table. `state` has the sparse model's first DAG."""

    def round_under(model: Model, start: State, step: int) -> State:
        watch, shakes = (
            portion(progress, step / 3, (step + 1) / 3),
            effort_for(modelled(study, model)).shakes[:1],
        )
        return improve(
            modelled(study, model),
            replace(start, model=model.name),
            study.knowledge,
            shakes,
            watch,
            final=False,
        )

    if not study.numeric.any():
        return round_under(EXACT, state, 0)
    exact = round_under(EXACT, state, 0) if _work(_sparse(study), state.dag) <= MOST_WORK else None
    if exact and misfit(study.data, exact.dag) > MISFIT:
        exact = None
    if exact and exact.dag.sum() <= state.dag.sum():
        return exact
    sparse = round_under(SPARSE, state, 1)
    if exact and exact.dag.sum() <= (1 + SPARE_ARCS) * sparse.dag.sum() + 1:
        return exact
    pairs = len(sparse.dag) * (len(sparse.dag) - 1) / 2
    crowded = crowding(sparse.dag) >= MANY_TRIANGLES or sparse.dag.sum() >= MANY_LINKS * pairs
    return round_under(CROWDED, sparse, 2) if crowded else sparse


def _work(study: Study, dag: Mask) -> float:
    """The mean cost of a family's iterative fit, times how many more families a denser graph has to try."""
    features, states = study.data.features, study.data.categories.states[:-1]
    inputs = np.where(features.graded | study.numeric, 1.5, features.plain) @ dag
    slopes = np.where(study.numeric, features.graded, np.minimum(states, MAX_OUTCOMES) - 1)
    return float((slopes * inputs**2).mean() * (dag.sum() / len(dag)) ** 4)


@once_per_study
def _sparse(study: Study) -> Study:
    raw = [column for column in study.columns if column.kind == "numeric" and column.name not in study.scales]
    ranks = {column.name: normal_scores(column.values) for column in raw}
    ranked = study.with_values([ranks.get(column.name, column.values) for column in study.columns])
    ranked.model = SPARSE
    ranked.data = ranked.data if raw else study.data
    return ranked


@once_per_study
def _crowded(study: Study) -> Study:
    ranked = copy(_sparse(study))
    ranked.model = CROWDED
    return ranked
