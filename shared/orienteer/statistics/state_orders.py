"""Finds the order in which a category's states act on other categories, where the table gives none.

It is the first axis of a correspondence analysis of the category against all that it is clearly associated
with. A family may then spend one slope on the category, where a table would spend one for each state.
"""

import numpy as np
from numpy.typing import NDArray

from orienteer.compiled import bare_kernel
from orienteer.statistics.bitsets import Words, count_common
from orienteer.statistics.counting import Categories
from orienteer.statistics.elementary import Floats
from orienteer.statistics.normal import state_scores

RARE = 3.0
"""In rows. Added to each state's count, so that two rare states that meet once are no association."""
LABELS_SUFFICE = 0.9
"""The labels' own order stands if it accounts for this share of what the found one does."""


def pair_counts(categories: Categories) -> Floats:
    """How many rows have each two states."""
    counts = np.empty((len(categories.bits),) * 2)
    _count_pairs(categories.bits, counts)
    return counts


@bare_kernel
def _count_pairs(bits: Words, counts: Floats) -> None:
    for a in range(len(bits)):
        for b in range(a + 1):
            counts[a, b] = counts[b, a] = count_common(bits[a], bits[b])


def found_orders(categories: Categories, counts: Floats, wanted: list[int]) -> dict[int, NDArray[np.intp]]:
    """For each wanted variable that has a clear association, its states from one end to the other."""
    rows, first, states = categories.codes.shape[1], categories.first, categories.states[:-1]
    totals, used = counts.diagonal(), np.flatnonzero(states)
    weights = 1 / np.sqrt(totals + RARE)
    orders: dict[int, NDArray[np.intp]] = {}
    for size in np.unique(states[wanted]).tolist():
        group = np.array([variable for variable in wanted if states[variable] == size])
        slots = first[group, None] + np.arange(size)
        own = totals[slots]
        residuals = (counts[slots] - own[..., None] * (totals / rows)) * weights[slots][..., None] * weights
        chi_square = rows * np.add.reduceat(np.einsum("vsw,vsw->vw", residuals, residuals), first[used], 1)
        degrees = (size - 1) * (states[used] - 1)
        clear = (chi_square > degrees + 6 * np.sqrt(2 * degrees) + 15) & (used != group[:, None])
        residuals *= np.repeat(clear, states[used], axis=1)[:, None]
        spread = residuals @ residuals.transpose(0, 2, 1)
        found = np.argsort(np.linalg.eigh(spread)[1][..., -1] * weights[slots], kind="stable")
        labelled = np.broadcast_to(np.arange(size), found.shape)
        merits = [_merit(order, own, spread) for order in (found, labelled)]
        best = np.where((merits[1] >= LABELS_SUFFICE * merits[0])[:, None], labelled, found)
        orders |= {int(group[at]): best[at] for at in np.flatnonzero(clear.any(1))}
    return orders


def _merit(orders: NDArray[np.intp], counts: Floats, spread: Floats) -> Floats:
    scores = np.empty(counts.shape)
    np.put_along_axis(scores, orders, state_scores(np.take_along_axis(counts, orders, 1)), 1)
    axis = scores * np.sqrt(counts)
    return np.einsum("vs,vst,vt->v", axis, spread, axis) / np.maximum((axis * axis).sum(1), 1e-12)
