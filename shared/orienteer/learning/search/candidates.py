"""Chooses the few variables that are worth trying as each one's parents. Rows are children."""

import numpy as np

from orienteer.graphs.marks import Mask
from orienteer.learning.search.families import MAX_PARENTS
from orienteer.statistics.features import Floats

MOST_ASSOCIATED = 6
MOST_PROMISING = 4


def strongest(merits: Floats, count: int) -> Mask:
    """The `count` greatest finite entries of each row."""
    mask = np.zeros(merits.shape, np.bool_)
    np.put_along_axis(mask, np.argsort(-merits, axis=1, kind="stable")[:, :count], True, axis=1)
    return mask & np.isfinite(merits)


def associated(association: Floats) -> Mask:
    return strongest(association, MOST_ASSOCIATED)


def promising(parents: Mask, gains: Floats) -> Mask:
    """The arcs that would add most to the present parents, and those between parents of one child.

    Reversing an arc links its new child's other parents, so without the second kind few reversals would pay.
    """
    as_numbers = parents.astype(np.float32)
    return strongest(np.where(parents, -np.inf, gains), MOST_PROMISING) | (as_numbers.T @ as_numbers > 0)


def within_limit(wanted: Mask, needed: Mask, possible: Mask, association: Floats) -> Mask:
    """The wanted and needed pairs, both ways, less the weakest of any variable that has too many."""
    among = (wanted | wanted.T | needed | needed.T) & possible
    if among.sum(1).max() < MAX_PARENTS:
        return among
    return strongest(np.where(among, np.maximum(association, 0) + 1e12 * needed, -np.inf), MAX_PARENTS - 1)
