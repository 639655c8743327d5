"""Directed cycles in a mask of arcs, which may be dense."""

from collections.abc import Sequence

import numpy as np

from orienteer.arrays import Mask


def among_cycles(arcs: Mask) -> Mask:
    """The nodes that lie on a cycle, or on a path from one cycle to another."""
    left: Mask = np.logical_and(arcs.any(0), arcs.any(1))
    for way in (arcs, arcs.T):
        if not left.any():
            break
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


class Paths:
    """Which nodes lead to which, by arcs to which more can be added. Each node has a row of bits."""

    def __init__(self, arcs: Mask) -> None:
        self._reached = np.packbits(arcs, axis=1, bitorder="little")
        for middle in np.flatnonzero(arcs.any(0) & arcs.any(1)).tolist():  # Warshall (1962)
            self._reached[self._leading_to(middle)] |= self._reached[middle]

    def leads(self, a: int, b: int) -> bool:
        return a == b or bool(self._reached[a, b >> 3] >> (b & 7) & 1)

    def add(self, a: int, b: int) -> None:
        onwards, before = self._reached[b].copy(), self._leading_to(a)
        onwards[b >> 3] |= 1 << (b & 7)
        before[a] = True
        self._reached[before] |= onwards

    def admits(self, arcs: Sequence[tuple[int, int]]) -> bool:
        """Whether these arcs could all be added without closing a cycle."""
        tails, heads = np.array(arcs, np.int64).reshape(-1, 2).T
        follows = self._reached[heads[:, None], tails >> 3] >> (tails & 7) & 1
        return not among_cycles((follows > 0) | (heads[:, None] == tails)).any()

    def _leading_to(self, node: int) -> Mask:
        return self._reached[:, node >> 3] & (1 << (node & 7)) > 0
