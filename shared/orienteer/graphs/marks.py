"""Inside the learners, a partially directed graph is a square matrix of marks.

`graph[a, b]` is the mark of the way from a to b. An undirected edge has LINE both ways. An arc has TEMPORARY
or DEFINITIVE along it and NONE against it. Only while colliders are being oriented may a pair hold two arcs.
"""

import numpy as np
from numpy.typing import NDArray

from orienteer.compiled import bare_kernel, kernel

Marks = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Nodes = NDArray[np.int64]

NONE, LINE, TEMPORARY, DEFINITIVE = range(4)


@bare_kernel
def adjacent(graph: Marks, a: int, b: int) -> bool:
    return graph[a, b] != NONE or graph[b, a] != NONE


@bare_kernel
def is_arc(graph: Marks, a: int, b: int, least: int) -> bool:
    """Whether a -> b holds one way only, with a mark at least as firm as `least`."""
    return graph[a, b] >= least and graph[b, a] == NONE


@bare_kernel
def orient(graph: Marks, a: int, b: int, mark: int) -> None:
    graph[a, b], graph[b, a] = mark, NONE


@kernel
def closes_cycle(graph: Marks, a: int, b: int) -> bool:
    """Whether a -> b would close a directed cycle, whatever the pair's own marks are now."""
    size = len(graph)
    seen, stack = np.zeros(size, np.bool_), np.empty(size, np.int64)
    seen[b], stack[0], waiting = True, b, 1
    while waiting:
        waiting -= 1
        node = stack[waiting]
        for child in range(size):
            if graph[node, child] > LINE and graph[child, node] == NONE and not seen[child]:
                if child != a:
                    seen[child], stack[waiting] = True, child
                    waiting += 1
                elif node != b:
                    return True
    return False


def pairs(mask: Mask) -> list[tuple[int, int]]:
    """The true cells of a square mask, in reading order."""
    return [divmod(cell, len(mask)) for cell in np.flatnonzero(mask).tolist()]
