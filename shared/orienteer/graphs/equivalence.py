"""From a DAG to what its equivalence class has in common, and back to a DAG."""

from orienteer.arrays import Mask
from orienteer.compiled import bare_kernel
from orienteer.graphs.extension import peel_sinks
from orienteer.graphs.links import Links, links_of, makes_cycle
from orienteer.graphs.marks import DEFINITIVE, LINE, NONE, Marks, pairs


@bare_kernel
def direct_colliders(graph: Marks, links: Links, dag: Mask) -> None:
    """Direct the DAG's unshielded colliders in its skeleton, `graph`. Meek's rules make that the class."""
    for child in range(len(dag)):
        start, end = links.starts[child], links.starts[child + 1]
        for place in range(start, end):
            a = links.others[place]
            for other in range(start, end if dag[a, child] else start):
                b = links.others[other]
                if a != b and dag[b, child] and not dag[a, b] and not dag[b, a]:
                    graph[a, child], graph[child, a] = DEFINITIVE, NONE


def extend(graph: Marks, mark: int) -> None:
    """Orient every undirected edge, giving it `mark`, with no cycle. The arcs so far must have none.

    No collider is added wherever that is possible.
    """
    lines = pairs(graph == LINE)
    parents = peel_sinks(range(len(graph)), pairs(graph > LINE), lines) if lines else {}
    for a, b in lines:
        if a in parents.get(b, ()):
            graph[a, b], graph[b, a] = mark, NONE
    if stuck := [(a, b) for a, b in lines if a not in parents and b not in parents]:
        links = links_of((graph | graph.T) != NONE)
        for a, b in stuck:
            if graph[a, b] == LINE:
                cause, effect = (b, a) if makes_cycle(graph, links, a, b) else (a, b)
                graph[cause, effect], graph[effect, cause] = mark, NONE
