"""Chooses the model that suits a table (see `scores.models`), by what a round of search under each finds."""

from copy import copy
from dataclasses import replace

import numpy as np

from orienteer.arrays import Mask
from orienteer.learning.search.effort import effort_for
from orienteer.learning.search.rounds import improve
from orienteer.learning.search.state import State
from orienteer.learning.search.texture import crowding, is_smooth
from orienteer.learning.study import Study, once_per_study
from orienteer.progress import Progress, portion
from orienteer.scores.models import CROWDED, EXACT, SPARSE, Model
from orienteer.statistics.features import MAX_OUTCOMES
from orienteer.statistics.misfit import Misfits
from orienteer.statistics.scales import look_normal, with_ranks

SPARE_ARCS = 0.12
"""The exact model may have this share more arcs than the sparse one. If it needs more, they are patches."""
MOST_WORK = 300.0
"""A table whose categories have many parents of many states would take the exact model minutes."""
FEW_ARCS = 12
MOST_RANKED = 3000
"""Past this many variables, numbers keep their scales: a Gram matrix of their ranks takes gigabytes."""
SOME_TRIANGLES, ALL_TRIANGLES, FEW_VARIABLES = 0.4, 0.88, 15
"""The crowded model is tried on a small table, or if the first share of the sparse model's arcs close a
triangle. It stands if the second share of its own do."""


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
    if exact and (_too_crowded(study, exact.dag) or _misfits(study).mostly_misfit(exact.dag)):
        exact = None
    if exact and _stands_against(study, exact.dag, state.dag, 0):
        return exact
    sparse = round_under(SPARSE, state, 1)
    if exact and _stands_against(study, exact.dag, sparse.dag, _spare_arcs(exact.dag, sparse.dag)):
        return exact
    if crowding(sparse.dag) < SOME_TRIANGLES and len(sparse.dag) > FEW_VARIABLES:
        return sparse
    crowded = round_under(CROWDED, sparse, 2)
    return crowded if crowding(crowded.dag) >= ALL_TRIANGLES else sparse


def _too_crowded(study: Study, dag: Mask) -> bool:
    """With so many arcs to choose from, a short table can pass any test of fit."""
    return crowding(dag) >= ALL_TRIANGLES and dag.sum() > FEW_ARCS and not is_smooth(study)


def _spare_arcs(exact: Mask, sparse: Mask) -> float:
    """Patches close triangles. Where those are few, the further arcs are effects that lines cannot see."""
    return np.inf if crowding(exact) < SOME_TRIANGLES else float(1 + SPARE_ARCS * sparse.sum())


def _stands_against(study: Study, exact: Mask, sparse: Mask, spare: float) -> bool:
    """The exact model can hide a misfit by turning arcs. So unless it needs fewer, the other DAG must fit it
    too."""
    excess = int(exact.sum()) - int(sparse.sum())
    return excess < 0 or (excess <= spare and not _misfits(study).mostly_misfit(sparse))


def _work(study: Study, dag: Mask) -> float:
    """The mean cost of a family's iterative fit, times how many more families a denser graph has to try."""
    features, states = study.data.features, study.data.categories.states[:-1]
    inputs = np.where(features.graded | study.numeric, 1.5, features.plain) @ dag
    slopes = np.where(study.numeric, features.graded, np.minimum(states, MAX_OUTCOMES) - 1)
    return float((slopes * inputs**2).mean() * (dag.sum() / len(dag)) ** 4)


@once_per_study
def _misfits(study: Study) -> Misfits:
    return Misfits(study.data)


@once_per_study
def _sparse(study: Study) -> Study:
    raw = [at for at in np.flatnonzero(study.numeric).tolist() if study.names[at] not in study.scales]
    if len(study.names) > MOST_RANKED or look_normal([study.columns[at] for at in raw]):
        ranked = copy(study)
        ranked.data = study.data
    else:
        ranked = study.with_values([column.values for column in with_ranks(study.columns, raw)])
    ranked.model = SPARSE
    return ranked


@once_per_study
def _crowded(study: Study) -> Study:
    ranked = copy(_sparse(study))
    ranked.model = CROWDED
    return ranked
