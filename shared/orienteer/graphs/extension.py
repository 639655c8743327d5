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
    left: dict[Node, set[Node]] = {node: set() for node in nodes}
    children: dict[Node, set[Node]] = {node: set() for node in nodes}
    undecided: dict[Node, set[Node]] = {node: set() for node in nodes}
    for a, b in lines:
        undecided[a].add(b)
        undecided[b].add(a)
    for cause, effect in arcs:
        children[cause].add(effect)
        left[effect].add(cause)
    for node in nodes:
        left[node] |= children[node] | undecided[node]

    def is_sink(node: Node) -> bool:
        turned = () if node in loose else left[node] & undecided[node]
        return not children[node] and all(left[node] - left[other] == {other} for other in turned)

    # Sweeps run from the last node to the first, and look again only where a neighbour has gone.
    rank = {node: at for at, node in enumerate(reversed(nodes))}
    waiting, parents = [(0, at) for at in range(len(nodes))], {}
    while waiting:
        sweep, at = heappop(waiting)
        node = nodes[-1 - at]
        if node not in parents and is_sink(node):
            parents[node] = left[node]
            for parent in left[node]:
                left[parent].discard(node)
                children[parent].discard(node)
                heappush(waiting, (sweep + (rank[parent] < at), rank[parent]))
    return parents
