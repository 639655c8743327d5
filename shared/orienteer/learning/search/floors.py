"""The least that a link must gain, beyond the price of its parameters.

No model of a number is exact, so conditioning on one leaves a trace of the dependence that runs through it.
On a long table that trace is significant, though it is no link. It is a small share of the dependence itself,
so the floor is a share of the pair's strongest detour, and a pair with no detour has none. A floor is the
same both ways, and so says nothing of direction.
"""

import math
from dataclasses import dataclass

import numpy as np

from orienteer.graphs.marks import Mask
from orienteer.learning.search.scorers import associations
from orienteer.learning.study import Study, once_per_study
from orienteer.statistics.features import Floats


@dataclass(frozen=True)
class Trace:
    """In nats a row, the floor is `base` plus a `share` of the detour, but never over `most` of the detour."""

    base: float
    share: float
    most: float
    rebate: float = 0.0


EXACT = Trace(base=0.001, share=0.012, most=0.1)
PLAIN = Trace(base=0.004, share=0.03, most=0.3)
"""Higher, since the plain model is chosen where nothing fits."""
RELATED = 5.0
MOST_OF_KNOWN = 0.02
"""No floor is over this share of what the two strongest associations tell of either end. For a variable that little
explains, a weak link is much of what there is to know."""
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
        trace, detours = EXACT if study.exact else PLAIN, _detours(association, smooth)
        least = np.minimum(trace.base * study.rows + trace.share * detours, trace.most * detours)
        known = np.sort(np.maximum(association, 0), axis=1)[:, -2:].sum(1)
        least = np.minimum(least, MOST_OF_KNOWN * np.minimum.outer(known, known))
        floors += np.maximum(least - math.log(study.rows) / 2, -trace.rebate * (detours > RELATED))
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
