"""Chooses the few variables that are worth trying as each one's parents. Rows are children."""

import numpy as np

from orienteer.graphs.marks import Mask
from orienteer.learning.search.families import MAX_PARENTS
from orienteer.statistics.features import Floats


def candidates_among(possible: Mask, needed: Mask, association: Floats, wanted: Mask) -> Mask:
    """The needed and wanted pairs, in both directions, less the weakest of a variable that has too many."""
    wanted = wanted | needed
    among = (wanted | wanted.T) & possible
    if among.sum(1).max() < MAX_PARENTS:
        return among
    return strongest(np.where(among, np.maximum(association, 0) + 1e12 * needed, -np.inf), MAX_PARENTS - 1)


def promising(parents: Mask, gains: Floats, numeric: Mask, count: int) -> Mask:
    """The arcs that would add most to the present parents, and those between numeric parents of one child.

    Reversing an arc links its new child to the old child's other parents. Between categories that is too dear
    a table to be a step on the way to anything better.
    """
    counts = (parents & numeric).astype(np.float32)
    return strongest(np.where(parents, -np.inf, gains), count) | (counts.T @ counts > 0)


def strongest(merits: Floats, count: int) -> Mask:
    """The `count` greatest finite entries of each row."""
    mask = np.zeros(merits.shape, np.bool_)
    np.put_along_axis(mask, np.argsort(-merits, axis=1, kind="stable")[:, :count], True, axis=1)
    return mask & np.isfinite(merits)
