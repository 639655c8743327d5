"""The data's own odds on each arc's direction, calibrated on real tables as well as generated ones.

What the score says of a direction is true only if the model is, and more rows do not make that likelier. So
each chance is a mixture: the score's, as far as the table bears the model out, and otherwise a modest one
from signs that have held on real tables.
"""

import numpy as np

from orienteer.arrays import Floats, Mask
from orienteer.graphs.marks import LINE, ends_of
from orienteer.learning.beliefs import chance_of
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.search.shapes import branching_odds, clear_directions
from orienteer.learning.search.state import State
from orienteer.learning.search.texture import crowding, is_smooth
from orienteer.learning.settling import SettledGraph
from orienteer.learning.study import Study
from orienteer.scores.models import CROWDED, SPARSE
from orienteer.statistics.describing import MAX_TOTAL_WIDTH
from orienteer.statistics.features import Features

FITS_NUMBERS, FITS_CATEGORIES, FITS_TIES, FITS_SPARSE, FITS_CROWDED = 0.985, 0.94, 0.6, 0.7, 0.4
"""The chance that the model holds: for smooth numbers or categories in a graph with few triangles; where many
of the numbers are counts or heaps; under the sparse model; and, as a factor, where nearly every arc closes a
triangle."""
FEW_TRIANGLES, ALL_TRIANGLES = 0.6, 0.85
MANY_TIED = 0.25
SAMPLED_ODDS = 0.8
"""The few orders that are sampled overstate their log odds."""
LONE_SHAPE, SHAPES_BORNE_OUT = 0.45, 8
"""A shape counts this much if it is a rounded table's only arc, and fully once so many arcs have fitted."""

WEIGHTS = (0.59, 0.68, 0.93)
"""In log odds, for each of the `signs`."""
LEAST_CHANCE, MOST_CHANCE = 0.42, 0.85
"""Signs may leave the DAG's arc undirected but not turn it, since the rest of the graph was fitted around
it."""
SIGNS_FROM_ARCS = 10


def direction_odds(study: Study, state: State, dag: Mask, knowledge: Knowledge) -> tuple[Floats, float]:
    """The log odds of each arc against its reverse, with nothing of any belief; and the most that they can
    be."""
    marks, (causes, effects) = SettledGraph(dag).marks, ends_of(dag)
    undirected, fits = marks == LINE, chance_of_fit(study, dag)
    sampled = np.log((state.chances[causes, effects] + 1e-4) / (state.chances[effects, causes] + 1e-4))
    sampled -= knowledge.opinions.direction.pooled({})[causes, effects]
    free = undirected[causes, effects]
    compelled = np.where(free, 0.5, chance_of(SAMPLED_ODDS * sampled))
    by_model = np.where(free, chance_of(branching_odds(dag, undirected, state.positions)), compelled)
    lone = LONE_SHAPE if study.data.features.steps.any() else (1 + LONE_SHAPE) / 2
    borne_out = np.interp(len(causes), (1, SHAPES_BORNE_OUT), (lone, 1))
    by_model[clear_directions(study, dag, undirected)[causes, effects]] = (1 + borne_out) / 2
    by_signs = np.full(len(causes), 0.5)
    if study.numeric.any() and len(causes) >= SIGNS_FROM_ARCS and fits < FITS_SPARSE:
        by_signs = chance_of(np.dot(WEIGHTS, signs(study, dag, compelled))).clip(LEAST_CHANCE, MOST_CHANCE)
    chances = fits * by_model + (1 - fits) * by_signs
    if fits < FITS_SPARSE:
        chances = chances.clip(max=MOST_CHANCE)
    odds, surest = np.zeros(dag.shape), max(fits, FITS_CROWDED)
    odds[causes, effects] = np.log(chances / (1 - chances))
    odds[effects, causes] = -odds[causes, effects]
    return odds, float(np.log((1 + surest) / (1 - surest)))


def chance_of_fit(study: Study, dag: Mask) -> float:
    if study.model is CROWDED:
        return 0.0
    if is_smooth(study):
        return FITS_NUMBERS
    triangles = crowding(dag) * dag.sum() / (dag.sum() + 2)  # one triangle is no crowd
    sparse = float(np.interp(triangles, (FEW_TRIANGLES, ALL_TRIANGLES), (1, FITS_CROWDED)))
    if not study.numeric.any():
        return FITS_CATEGORIES * sparse
    if study.model is SPARSE:
        return FITS_SPARSE * sparse
    return sparse * (
        FITS_TIES if study.data.features.graded[study.numeric].mean() >= MANY_TIED else FITS_NUMBERS
    )


def signs(study: Study, dag: Mask, compelled: Floats) -> Floats:
    """Three signs of each arc's direction, in reading order, each positive for it and negative against.

    The class compels it. Its effect is better explained by all the other variables than its cause is, since
    what is known piles up downstream. Its cause has more links than its effect.
    """
    known, links = _known(study.data.features), np.log(np.maximum((dag | dag.T).sum(0), 1))
    causes, effects = ends_of(dag)
    return np.stack([2 * compelled - 1, known[effects] - known[causes], links[causes] - links[effects]])


def _known(features: Features) -> Floats:
    """The log of what all the others tell of each variable. On the widest tables that takes gigabytes."""
    width = features.gram.shape[1]
    if width > MAX_TOTAL_WIDTH:
        return np.zeros(len(features.plain))
    precision = np.linalg.inv(features.gram[:width] + 1e-4 * np.eye(width))
    blocks = (
        slice(start, start + plain) for start, plain in zip(features.first, features.plain, strict=False)
    )
    return np.log([max(np.linalg.slogdet(precision[own, own])[1] / 2, 0) + 0.01 for own in blocks])
