"""Chooses the few variables that are worth trying as each one's parents."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats, Mask, Nodes, Singles
from orienteer.compiled import bare_kernel
from orienteer.graphs.marks import ends_of
from orienteer.learning.search.families import MAX_PARENTS

Merits = NDArray[np.floating[Any]]


def candidates_among(possible: Mask, needed: Mask, association: Singles, wanted: Mask) -> Mask:
    """The needed and wanted pairs, in both directions, less the weakest of a variable that has too many."""
    wanted = wanted | needed
    among = (wanted | wanted.T) & possible
    if among.sum(0).max() < MAX_PARENTS:
        return among
    return strongest(
        np.where(among, association.clip(0).astype(float) + 1e12 * needed, -np.inf), MAX_PARENTS - 1
    )


def promising(dag: Mask, gains: Floats, numeric: Mask, count: int) -> Mask:
    """The arcs that would add most to the present parents, and those between numeric parents of one child.

    Reversing an arc links its new child to the old child's other parents. Between categories that is too dear
    a table to be a step on the way to anything better.
    """
    wanted = strongest(gains, count, dag)
    causes, effects = ends_of(dag & numeric[:, None])
    if len(causes):
        starts = np.flatnonzero(np.diff(causes, prepend=-1))
        wanted[causes[starts]] |= np.logical_or.reduceat(dag.T[effects], starts) & numeric
    return wanted


def strongest(merits: Merits, count: int, without: Mask | None = None) -> Mask:
    """The `count` greatest finite entries of each column. It is quickest if the columns are contiguous."""
    mask = np.zeros(merits.shape, np.bool_) if without is None else without.T.copy()
    keep_greatest(np.ascontiguousarray(merits.T), np.empty(count + 1, np.int64), mask)
    return mask.T


@bare_kernel
def keep_greatest(merits: Merits, room: Nodes, mask: Mask) -> None:
    """`mask` comes in with the entries to pass over."""
    for row in range(len(merits)):
        found = fill_greatest(merits[row], mask[row], room)
        mask[row] = False
        for place in range(found):
            mask[row, room[place]] = True


@bare_kernel
def fill_greatest(merits: Merits, passed_over: Mask, places: Nodes) -> int:
    """Fill all but the last of the `places`, greatest first, as far as there are finite merits."""
    found, least = 0, -np.inf
    for at in range(len(merits)):
        if merits[at] > least and not passed_over[at]:
            place = found
            while place and merits[places[place - 1]] < merits[at]:
                places[place], place = places[place - 1], place - 1
            places[place], found = at, min(found + 1, len(places) - 1)
            least = merits[places[found - 1]] if found == len(places) - 1 else least
    return found
