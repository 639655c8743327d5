"""The least that a link must gain, beyond the price of its parameters.

No model of a number is exact, so conditioning on one leaves a trace of the dependence that runs through it.
On a long table that trace is significant, though it is no link. It is a small share of the dependence itself,
so the floor is a share of the pair's strongest detour, and a pair with no detour has none. A floor is the
same both ways, and so says nothing of direction.
"""

import math

import numpy as np

from orienteer.graphs.marks import Mask
from orienteer.learning.search.scorers import associations
from orienteer.learning.study import Study, once_per_study
from orienteer.statistics.features import Floats

RELATED = 5.0
"""In nats: the detour from which two variables are related anyway."""
SMOOTH_ROUNDING = 0.13
"""From about five even states on, an ordered category is modelled as a number would be."""
DETOURS = 12
USUAL_PRICE = 7.0
"""In nats, for an arc's parameters and its prior together."""


@once_per_study
def floors_of(study: Study) -> Floats:
    """In nats, for each pair."""
    floors = np.zeros((len(study.names),) * 2)
    features = study.data.features
    smooth = study.numeric | (features.graded & (features.rounding < SMOOTH_ROUNDING))
    if smooth.any():
        association = associations(study, study.possible(study.knowledge))
        model, detours = study.model, _detours(association, smooth)
        known = model.most_of_known * np.sort(np.maximum(association, 0), axis=1)[:, -2:].sum(1)
        least = np.minimum(
            model.floor * study.rows + model.floor_share * detours, model.most_of_detour * detours
        )
        least = np.minimum(least, np.minimum.outer(known, known))
        floors += np.maximum(least - math.log(study.rows) / 2, -model.rebate * (detours > RELATED))
    if study.seen is not None:
        # Filled cells repeat what the seen ones say, so a gain of chance grows by the inverse of the seen
        # share.
        floors += USUAL_PRICE * (1 / np.maximum(study.seen, 1 / study.rows) - 1)
    return floors


def _detours(association: Floats, smooth: Mask) -> Floats:
    """The weaker step of the best path through a third variable. Among three categories there is no trace."""
    strength, detours = np.maximum(association, 0), np.zeros(association.shape)
    for third in np.argsort(-strength, axis=1, kind="stable")[:, :DETOURS].T:
        first = strength[np.arange(len(third)), third][:, None]
        inexact = (smooth | smooth[third])[:, None] | smooth
        detours = np.maximum(detours, np.minimum(first, strength[third]) * inexact)
    return np.maximum(detours, detours.T)
