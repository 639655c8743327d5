"""From a DAG to what its equivalence class has in common, and back to a DAG."""

import numpy as np

from orienteer.compiled import bare_kernel, kernel
from orienteer.graphs.marks import DEFINITIVE, LINE, NONE, Graph, Mask, adjacent, closes_cycle, orient


@kernel
def pattern(dag: Mask) -> Graph:
    """The DAG's skeleton with only its unshielded colliders directed. Meek's rules make it the class."""
    size = len(dag)
    graph, parents = np.zeros((size, size), np.uint8), np.empty(size, np.int64)
    for child in range(size):
        count = 0
        for parent in range(size):
            if dag[parent, child]:
                graph[parent, child] = graph[child, parent] = LINE
                parents[count] = parent
                count += 1
        for a in parents[:count]:
            for b in parents[:count]:
                if a != b and not dag[a, b] and not dag[b, a]:
                    orient(graph, a, child, DEFINITIVE)
    return graph


@kernel
def extend(graph: Graph, mark: int) -> None:
    """Orient every undirected edge, giving it `mark`, with no cycle. The arcs so far must have none.

    Dor and Tarsi's (1992) peeling of sinks adds no collider wherever that is possible.
    """
    size = len(graph)
    rest, peeled = graph.copy(), np.zeros(size, np.bool_)
    changed = True
    while changed:
        changed = False
        for node in range(size - 1, -1, -1):
            if not peeled[node] and _can_be_sink(rest, node):
                for other in range(size):
                    if rest[other, node] == LINE:
                        orient(graph, other, node, mark)
                    rest[other, node] = rest[node, other] = NONE
                peeled[node] = changed = True
    for a in range(size):
        for b in range(size):
            if graph[a, b] == LINE:
                cause, effect = (b, a) if closes_cycle(graph, a, b) else (a, b)
                orient(graph, cause, effect, mark)


@bare_kernel
def _can_be_sink(graph: Graph, node: int) -> bool:
    for neighbour in range(len(graph)):
        if graph[node, neighbour] > LINE:
            return False
        if graph[node, neighbour] == LINE:
            for other in range(len(graph)):
                if (
                    other != neighbour
                    and graph[other, node] != NONE
                    and not adjacent(graph, neighbour, other)
                ):
                    return False
    return True
