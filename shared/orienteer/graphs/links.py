"""Each node's neighbours as a list, so that work on a matrix of marks costs no more than its links."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from orienteer.arrays import Mask, Nodes
from orienteer.compiled import bare_kernel
from orienteer.graphs.marks import DEFINITIVE, LINE, NONE, Marks, Pair, ends_of, marks_of


class Links(NamedTuple):
    """The pairs that a graph may link. One that it no longer links does no harm."""

    starts: Nodes
    """Where each node's neighbours start in `others`, and at last where they all end."""
    others: Nodes
    seen: Mask
    """Room for a walk. All false between calls."""
    visited: Nodes


def links_of(linked: Mask) -> Links:
    """From a mask that has each link both ways."""
    size, (owners, others) = len(linked), ends_of(linked)
    starts = owners.searchsorted(np.arange(size + 1))
    return Links(starts, others, np.zeros(size, np.bool_), np.empty(size, np.int64))


@bare_kernel
def makes_cycle(graph: Marks, links: Links, a: int, b: int) -> bool:
    """Whether a -> b would close a directed cycle, whatever the pair's own marks are now."""
    starts, others, seen, visited = links
    seen[b], visited[0], at, count, found = True, b, 0, 1, False
    while at < count and not found:
        node, at = visited[at], at + 1
        for place in range(starts[node], starts[node + 1]):
            child = others[place]
            if graph[node, child] > LINE and graph[child, node] == NONE and not seen[child]:
                if child != a:
                    seen[child], visited[count], count = True, child, count + 1
                elif node != b:
                    found = True
    for at in range(count):
        seen[visited[at]] = False
    return found


def acyclic(arcs: Sequence[Pair], allowed: Mask, firm: Mask) -> Mask:
    """A DAG of the `firm` arcs, and then of the others in turn.

    One that is not allowed, or would close a cycle, is reversed. If that fails too, it is left out.
    """
    graph, linked = marks_of(firm), firm.copy()
    tails, heads = np.array(arcs, np.int64).reshape(-1, 2).T
    linked[tails, heads] = True
    ways = np.array([tails, heads, allowed[tails, heads], allowed[heads, tails]])
    place_arcs(graph, links_of(linked | linked.T), ways)
    return graph != NONE


@bare_kernel
def place_arcs(graph: Marks, links: Links, ways: Nodes) -> None:
    for at in range(ways.shape[1]):
        for way in range(2):
            a, b = ways[way, at], ways[1 - way, at]
            free = graph[a, b] == NONE and graph[b, a] == NONE
            if free and ways[2 + way, at] and not makes_cycle(graph, links, a, b):
                graph[a, b] = DEFINITIVE
