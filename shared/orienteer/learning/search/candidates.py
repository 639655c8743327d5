"""Chooses the few variables that are worth trying as each one's parents."""

import numpy as np

from orienteer.graphs.marks import Mask
from orienteer.learning.search.families import MAX_PARENTS
from orienteer.statistics.features import Floats


def candidates_among(possible: Mask, needed: Mask, association: Floats, wanted: Mask) -> Mask:
    """The needed and wanted pairs, in both directions, less the weakest of a variable that has too many."""
    wanted = wanted | needed
    among = (wanted | wanted.T) & possible
    if among.sum(0).max() < MAX_PARENTS:
        return among
    return strongest(np.where(among, np.maximum(association, 0) + 1e12 * needed, -np.inf), MAX_PARENTS - 1)


def promising(dag: Mask, gains: Floats, numeric: Mask, count: int) -> Mask:
    """The arcs that would add most to the present parents, and those between numeric parents of one child.

    Reversing an arc links its new child to the old child's other parents. Between categories that is too dear
    a table to be a step on the way to anything better.
    """
    counts = (dag & numeric[:, None]).astype(np.float32)
    return strongest(np.where(dag, -np.inf, gains), count) | (counts @ counts.T > 0)


def strongest(merits: Floats, count: int) -> Mask:
    """The `count` greatest finite entries of each column."""
    mask = np.zeros(merits.shape, np.bool_)
    np.put_along_axis(
        mask, np.argpartition(-merits, min(count, len(merits) - 1), axis=0)[:count], True, axis=0
    )
    return mask & np.isfinite(merits)
