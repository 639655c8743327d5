"""Meek's four rules (1995), adapted to temporary arcs as in Gonzales, Journe and Mabrouk (2022).

The rules orient an edge whose other direction would make a cycle or a new collider. They may also reverse a
temporary arc. Taken literally that loops for ever, so here only definitive premises reverse an arc, a result
is definitive only if all its premises are, a pair with two arcs is no premise, and no step closes a cycle.
"""

import numpy as np

from orienteer.compiled import bare_kernel, kernel
from orienteer.graphs.marks import (
    DEFINITIVE,
    LINE,
    NONE,
    TEMPORARY,
    Marks,
    Nodes,
    adjacent,
    closes_cycle,
    is_arc,
    orient,
)

NO_TRIPLES = np.empty(0, np.int64)


@bare_kernel
def triple_key(size: int, end: int, middle: int, other_end: int) -> int:
    return (min(end, other_end) * size + max(end, other_end)) * size + middle


@kernel
def apply_meek_rules(graph: Marks, doubtful: Nodes) -> int:
    """Orient in place until no rule applies, and count the steps.

    `doubtful` holds the sorted keys of the unshielded triples that are not known to be non-colliders.
    """
    steps, changed = 0, True
    while changed:
        changed = False
        for firmness in (DEFINITIVE, TEMPORARY):
            for a in range(len(graph)):
                for b in range(len(graph)):
                    if graph[a, b] == LINE or (
                        firmness == DEFINITIVE and graph[b, a] == TEMPORARY and graph[a, b] != DEFINITIVE
                    ):
                        compelled = _compelled(graph, a, b, firmness, doubtful)
                        if compelled and not closes_cycle(graph, a, b):
                            orient(graph, a, b, firmness)
                            steps, changed = steps + 1, True
            if changed:
                break  # firm premises go as far as they can before temporary ones are used
    return steps


@bare_kernel
def _compelled(graph: Marks, a: int, b: int, least: int, doubtful: Nodes) -> bool:
    for c in range(len(graph)):
        if c == b or not adjacent(graph, a, c):
            continue
        if is_arc(graph, c, a, least) and _non_collider(graph, c, a, b, doubtful):
            return True  # rule 1: c -> a - b
        if not is_arc(graph, c, b, least):
            continue
        if is_arc(graph, a, c, least):
            return True  # rule 2: a -> c -> b
        for d in range(len(graph)):
            if d in (b, c) or graph[a, d] != LINE:
                continue
            if graph[a, c] == LINE and is_arc(graph, d, b, least) and _non_collider(graph, c, a, d, doubtful):
                return True  # rule 3: a - c -> b and a - d -> b
            if is_arc(graph, d, c, least) and _non_collider(graph, d, a, b, doubtful):
                return True  # rule 4: a - d -> c -> b
    return False


@bare_kernel
def _non_collider(graph: Marks, end: int, middle: int, other_end: int, doubtful: Nodes) -> bool:
    if graph[end, other_end] != NONE or graph[other_end, end] != NONE:
        return False
    key, low, high = triple_key(len(graph), end, middle, other_end), 0, len(doubtful)
    while low < high:
        half = (low + high) // 2
        low, high = (half + 1, high) if doubtful[half] < key else (low, half)
    return low == len(doubtful) or doubtful[low] != key


@kernel
def propagation(graph: Marks, a: int, b: int) -> int:
    """How many other edges would be oriented by deciding a -> b."""
    trial = graph.copy()
    orient(trial, a, b, DEFINITIVE)
    return apply_meek_rules(trial, np.empty(0, np.int64))
