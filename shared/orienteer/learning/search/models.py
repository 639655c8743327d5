"""The two ways in which the search can model a table that has numbers.

The exact model gives each family its own likelihood: curves, the shape of the noise, logistic odds. Where
that is how the table came about, it tells causes from effects. Where it is not, it is sure of wrong arrows
and adds links to defend them. The plain model takes numbers by rank and effects as lines, unless a curve is
marked, and so scores both ways of an edge nearly alike.
"""

from dataclasses import replace

import numpy as np

from orienteer.graphs.marks import Mask
from orienteer.learning.search.effort import effort_for
from orienteer.learning.search.rounds import improve
from orienteer.learning.search.state import State
from orienteer.learning.study import Study, once_per_study
from orienteer.progress import Progress, portion
from orienteer.statistics.features import MAX_OUTCOMES
from orienteer.statistics.misfit import misfit
from orienteer.statistics.normal import normal_scores

MISFIT = 2.5
"""In standard deviations."""
SPARE_ARCS = 0.08
"""The exact model may have this share more arcs than the plain one. If it needs more, they are patches."""
MOST_WORK = 300.0
"""A table whose categories have many parents of many states would take the exact model minutes."""


def first_round(study: Study, state: State, progress: Progress) -> State:
    """A round of search under the model that suits the table. `state` has the plain model's first DAG."""
    shakes, plain = effort_for(study).shakes[:1], modelled(study, False)
    if plain is study:
        return improve(study, replace(state, exact=True), study.knowledge, shakes, progress, final=False)
    exact = None
    if _work(plain, state.dag) <= MOST_WORK:
        exact = improve(
            study, replace(state, exact=True), study.knowledge, shakes, portion(progress, 0, 0.6), final=False
        )
        if misfit(study.data, exact.dag) > MISFIT:
            exact = None
        elif exact.dag.sum() <= state.dag.sum():
            return exact
    state = improve(plain, state, study.knowledge, shakes, portion(progress, 0.6, 1), final=False)
    return exact if exact and exact.dag.sum() <= (1 + SPARE_ARCS) * state.dag.sum() + 1 else state


def _work(study: Study, dag: Mask) -> float:
    """The mean cost of a family's iterative fit, times how many more families a denser graph has to try."""
    features, states = study.data.features, study.data.categories.states[:-1]
    inputs = np.where(features.graded | study.numeric, 1.5, features.plain) @ dag
    slopes = np.where(study.numeric, features.graded, np.minimum(states, MAX_OUTCOMES) - 1)
    return float((slopes * inputs**2).mean() * (dag.sum() / len(dag)) ** 4)


def modelled(study: Study, exact: bool) -> Study:
    """A table of categories alone has one model, since its tables of counts cannot misfit."""
    return study if exact or not study.numeric.any() else _plain(study)


@once_per_study
def _plain(study: Study) -> Study:
    raw = [column.kind == "numeric" and column.name not in study.scales for column in study.columns]
    plain = study.with_values(
        [normal_scores(c.values) if rank else c.values for c, rank in zip(study.columns, raw, strict=True)]
    )
    plain.exact = False
    return plain
