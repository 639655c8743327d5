"""From a DAG to what its equivalence class has in common, and back to a DAG."""

import numpy as np

from orienteer.compiled import kernel
from orienteer.graphs.extension import peel_sinks
from orienteer.graphs.marks import DEFINITIVE, LINE, Marks, Mask, closes_cycle, orient, pairs
from orienteer.graphs.meek import propagation


@kernel
def pattern(dag: Mask) -> Marks:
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


def extend(graph: Marks, mark: int) -> None:
    """Orient every undirected edge, giving it `mark`, with no cycle. The arcs so far must have none.

    No collider is added wherever that is possible.
    """
    lines = pairs(graph == LINE)
    parents = peel_sinks(range(len(graph)), pairs(graph > LINE), lines) if lines else {}
    for a, b in lines:
        if a in parents.get(b, ()):
            orient(graph, a, b, mark)
    for a, b in lines:
        if graph[a, b] == LINE:
            orient(graph, *((b, a) if closes_cycle(graph, a, b) else (a, b)), mark)


def settles(graph: Marks) -> dict[tuple[int, int], tuple[int, int]]:
    """For each undirected edge, lower end first: how many others would follow from directing it.

    The two counts are for its two directions, the smaller first.
    """
    found = {}
    for a, b in pairs(np.triu(graph == LINE)):
        counts = propagation(graph, a, b), propagation(graph, b, a)
        found[a, b] = min(counts), max(counts)
    return found
