"""Walks through the subsets of one size, without allocating."""

from orienteer.arrays import Nodes
from orienteer.compiled import borrowing_kernel


@borrowing_kernel
def next_subset(pool: Nodes, places: Nodes, subset: Nodes, first: bool) -> bool:
    """Put the first or the next subset of `pool` in `subset`, or say that none is left. `places` is its
    state."""
    size, spare = len(subset), len(pool) - len(subset)
    moved = 0 if first else size - 1
    if first:
        places[0] = -1
    while moved >= 0 and not first and places[moved] == spare + moved:
        moved -= 1
    if spare < 0 or moved < 0:
        return False
    start = places[moved] + 1
    for at in range(moved, size):
        places[at] = start + at - moved
        subset[at] = pool[places[at]]
    return True
