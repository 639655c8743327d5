"""Meek's four rules (1995), adapted to temporary arcs as in Gonzales, Journe and Mabrouk (2022).

The rules orient an edge whose other direction would make a cycle or a new collider. They may also reverse a
temporary arc. Taken literally that loops for ever, so here only definitive premises reverse an arc, a result
is definitive only if all its premises are, a pair with two arcs is no premise, and no step closes a cycle.

In each function, `doubtful` holds the sorted keys of the unshielded triples that are not known to be
non-colliders.
"""

from typing import TypeVar

import numpy as np

from orienteer.arrays import Nodes
from orienteer.compiled import bare_kernel
from orienteer.graphs.links import Links, makes_cycle
from orienteer.graphs.marks import DEFINITIVE, LINE, NONE, TEMPORARY, Marks, is_arc

Node = TypeVar("Node", int, Nodes)

NO_TRIPLES = np.empty(0, np.int64)


def triple_keys(size: int, end: Node, middle: Node, other_end: Node) -> Nodes:
    """The triples as `doubtful` holds them."""
    return np.unique((np.minimum(end, other_end) * size + np.maximum(end, other_end)) * size + middle)


@bare_kernel
def apply_meek_rules(graph: Marks, links: Links, doubtful: Nodes) -> None:
    """Orient in place until no rule applies, in a graph that may have temporary arcs."""
    firmness = DEFINITIVE
    while firmness >= TEMPORARY:
        changed = False
        for a in range(len(graph)):
            for place in range(links.starts[a], links.starts[a + 1]):
                b = links.others[place]
                reversible = firmness == DEFINITIVE and graph[b, a] == TEMPORARY and graph[a, b] != DEFINITIVE
                open_to = graph[a, b] == LINE or reversible
                if open_to and _must_run(graph, links, a, b, firmness, doubtful):
                    graph[a, b], graph[b, a], changed = firmness, NONE, True
        # Firm premises go as far as they can before temporary ones are used.
        firmness = DEFINITIVE if changed else firmness - 1


@bare_kernel
def follow(graph: Marks, links: Links, doubtful: Nodes, arcs: Nodes, count: int) -> int:
    """Orient what follows from the first `count` of the `arcs`, in a graph whose arcs are all definitive.

    Each arc that follows is added to `arcs`, until that is full. Gives the new count.
    """
    starts, others, at = links.starts, links.others, 0
    while at < count:
        tail, head, at = arcs[at, 0], arcs[at, 1], at + 1
        for place in range(starts[head], starts[head + 1]):
            third = others[place]
            # Apart from the first rule, an arc is a premise only for the edges of a node linked to both ends.
            shielded = graph[tail, third] != NONE or graph[third, tail] != NONE
            for edge in range(starts[third], starts[third + 1]) if shielded else range(1):
                for way in range(2 if shielded else 1):
                    other = others[edge] if shielded else head
                    a, b = (third, other) if way else (other, third)
                    if count == len(arcs):
                        return count
                    if graph[a, b] != LINE or (a != tail and a != head and not way):
                        continue
                    if shielded:
                        follows = _must_run(graph, links, a, b, DEFINITIVE, doubtful)
                    else:
                        follows = _non_collider(graph, tail, a, b, doubtful)
                        follows = follows and not makes_cycle(graph, links, a, b)
                    if follows:
                        graph[a, b], graph[b, a] = DEFINITIVE, NONE
                        arcs[count, 0], arcs[count, 1], count = a, b, count + 1
    return count


@bare_kernel
def _must_run(graph: Marks, links: Links, a: int, b: int, least: int, doubtful: Nodes) -> bool:
    """Whether a rule gives a -> b from arcs that are at least as firm as `least`, with no cycle."""
    start, end, found = links.starts[a], links.starts[a + 1], False
    for place in range(start, end):
        c = links.others[place]
        if found or c == b or (graph[a, c] == NONE and graph[c, a] == NONE):
            continue
        found = is_arc(graph, c, a, least) and _non_collider(graph, c, a, b, doubtful)  # rule 1: c -> a - b
        if not is_arc(graph, c, b, least):
            continue
        found |= is_arc(graph, a, c, least)  # rule 2: a -> c -> b
        for other in range(start, end):
            d = links.others[other]
            if found or d in (b, c) or graph[a, d] != LINE:
                continue
            if graph[a, c] == LINE and is_arc(graph, d, b, least):
                found |= _non_collider(graph, c, a, d, doubtful)  # rule 3: a - c -> b and a - d -> b
            if is_arc(graph, d, c, least):
                found |= _non_collider(graph, d, a, b, doubtful)  # rule 4: a - d -> c -> b
    return found and not makes_cycle(graph, links, a, b)


@bare_kernel
def _non_collider(graph: Marks, end: int, middle: int, other_end: int, doubtful: Nodes) -> bool:
    if graph[end, other_end] != NONE or graph[other_end, end] != NONE:
        return False
    first, last = (end, other_end) if end < other_end else (other_end, end)
    key, low, high = (first * len(graph) + last) * len(graph) + middle, 0, len(doubtful)
    while low < high:
        half = (low + high) // 2
        low, high = (half + 1, high) if doubtful[half] < key else (low, half)
    return low == len(doubtful) or doubtful[low] != key
