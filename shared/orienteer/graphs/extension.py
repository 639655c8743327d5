"""Directs the undirected edges of a graph, so that it gains neither a cycle nor a collider.

Such a DAG fits the data exactly as well as the graph. Dor and Tarsi (1992) find one, wherever there is one,
by taking off one sink at a time: a node with no arc out, whose undirected edges can all point into it
without making a collider.
"""

from collections.abc import Collection, Iterable, Sequence
from heapq import heappop, heappush

from orienteer.graphs.graph import Arc, EdgeKind, Graph, Node

Parents = dict[str, tuple[str, ...]]
"""A DAG, as each variable's parents in order of name."""


def extension(graph: Graph, chosen: Iterable[Arc] = (), loose: Collection[str] = ()) -> Parents | None:
    """A DAG that has the graph's arcs and directs its undirected edges, or None if there is none.

    `chosen` gives directions that some of the undirected edges must take. At the `loose` variables a new
    collider is allowed. Lagged edges and those of a hidden cause are left out.
    """
    arcs, lines = graph.ends_of(EdgeKind.DIRECTED), graph.ends_of(EdgeKind.UNDIRECTED)
    parents = peel_sinks(graph.variables, [*arcs, *chosen], lines, loose)
    if len(parents) < len(graph.variables):
        return None
    return {name: tuple(sorted(parents[name])) for name in graph.variables}


def peel_sinks(
    nodes: Sequence[Node],
    arcs: Collection[tuple[Node, Node]],
    lines: Iterable[tuple[Node, Node]],
    loose: Collection[Node] = (),
) -> dict[Node, set[Node]]:
    """The parents of each node that could be taken off. That is all of them, if an extension exists.

    A pair among both `arcs` and `lines` must run as the arc does, and may still make no new collider.
    """
    parents: dict[Node, set[Node]] = {node: set() for node in nodes}
    children, undecided = dict.fromkeys(nodes, 0), dict[Node, set[Node]]()
    for cause, effect in set(arcs):
        children[cause] += 1
        parents[effect].add(cause)
    for a, b in lines:
        undecided.setdefault(a, set()).add(b)
        undecided.setdefault(b, set()).add(a)

    def is_linked(a: Node, b: Node) -> bool:
        return a == b or a in undecided[b] or a in parents[b] or b in parents[a]

    # Sweeps run from the last node to the first, and look again only where a neighbour has gone.
    last, taken = len(nodes) - 1, dict[Node, set[Node]]()
    rank = {node: last - at for at, node in enumerate(nodes)}
    waiting = [(0, rank[node]) for node in reversed(nodes) if not children[node]]
    while waiting:
        sweep, at = heappop(waiting)
        if (node := nodes[last - at]) in taken:
            continue
        causes = parents[node]
        if turned := undecided.get(node):
            causes = causes | turned
            if node not in loose and not all(is_linked(a, b) for b in turned for a in causes):
                continue
            for other in turned:
                undecided[other].discard(node)
        taken[node] = causes
        for cause in causes:
            children[cause] -= cause in parents[node]
            if not children[cause]:
                heappush(waiting, (sweep + (rank[cause] < at), rank[cause]))
    return taken
