"""The least that a link must gain, beyond the price of its parameters.

No model of a number is exact, so conditioning on one leaves a trace of the dependence that runs through it.
On a long table that trace is significant, though it is no link. It is a small share of the dependence itself,
so the floor is a share of the pair's strongest detour, and a pair with no detour has none. A floor is the
same both ways, and so says nothing of direction.
"""

import math

import numpy as np

from orienteer.arrays import Floats, Mask, Nodes, Singles
from orienteer.compiled import bare_kernel
from orienteer.learning.search.candidates import fill_greatest
from orienteer.learning.search.scorers import associations
from orienteer.learning.study import Study, once_per_study

RELATED = 5.0
"""In nats: the detour from which two variables are related anyway."""
SMOOTH_ROUNDING = 0.13
"""From about five even states on, an ordered category is modelled as a number would be."""
DETOURS = 12
USUAL_PRICE = 7.0
"""In nats, for an arc's parameters and its prior together."""


@once_per_study
def floors_of(study: Study) -> Singles:
    """In nats, for each pair."""
    size, features, model = len(study.names), study.data.features, study.model
    floors = np.zeros((size, size), np.float32)
    smooth = study.numeric | (features.graded & (features.rounding < SMOOTH_ROUNDING))
    if smooth.any():
        shape = (model.floor * study.rows, model.floor_share, model.most_of_detour, model.most_of_known)
        rule = np.array([*shape, math.log(study.rows) / 2, model.rebate])
        room = np.empty(DETOURS + 1, np.int64), np.zeros(size, np.bool_), np.zeros(size)
        fill_floors(associations(study), smooth, rule, *room, floors)
    if study.seen is not None:
        # Filled cells repeat what the seen ones say, so a gain of chance grows by the inverse of the seen
        # share.
        floors += USUAL_PRICE * (1 / np.maximum(study.seen, 1 / study.rows) - 1)
    return floors


@bare_kernel
def fill_floors(
    association: Singles,
    smooth: Mask,
    rule: Floats,
    thirds: Nodes,
    none: Mask,
    known: Floats,
    floors: Singles,
) -> None:
    """A detour is the weaker step of the best path through a third variable. Three categories leave no
    trace."""
    floor, share, most_of_detour, most_of_known, price, rebate = rule
    for a in range(len(floors)):
        detours = floors[a]
        for place in range(fill_greatest(association[a], none, thirds)):
            first, onwards = max(association[a, thirds[place]], 0.0), association[thirds[place]]
            known[a] += most_of_known * first * (place < 2)
            inexact = smooth[a] or smooth[thirds[place]]
            for b in range(len(floors)):
                detour = (first if first < onwards[b] else onwards[b]) if inexact | smooth[b] else 0.0
                detours[b] = detour if detour > detours[b] else detours[b]
    for a in range(len(floors)):
        for b in range(a + 1):
            detour = max(floors[a, b], floors[b, a])
            least = min(floor + share * detour, most_of_detour * detour, known[a], known[b])
            floors[a, b] = floors[b, a] = max(least - price, -rebate * (detour > RELATED))
