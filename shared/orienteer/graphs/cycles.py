"""Directed cycles in a mask of arcs, which may be dense."""

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]


def among_cycles(arcs: Mask) -> Mask:
    """The nodes that lie on a cycle, or on a path from one cycle to another."""
    left = np.ones(len(arcs), np.bool_)
    for way in (arcs, arcs.T):
        entering = way[left].sum(0)
        while (sources := left & (entering == 0)).any():
            left &= ~sources
            entering -= way[sources].sum(0)
    return left


def a_cycle(arcs: Mask) -> list[int]:
    """The nodes of one cycle, with the first again at the end. It is empty if there is none."""
    left, step_of = among_cycles(arcs), dict[int, int]()
    if not left.any():
        return []
    node = int(left.argmax())
    while node not in step_of:
        step_of[node] = len(step_of)
        node = int((arcs[node] & left).argmax())
    return [*list(step_of)[step_of[node] :], node]
