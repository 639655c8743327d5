"""The ways in which a result's undirected edges could point.

A way is possible if it makes no cycle and no new collider, since then it fits the data exactly as well. Such
DAGs differ, as to the effect of setting a variable, only in that variable's parents (Maathuis, Kalisch and
Bühlmann 2009), so it is enough to try each way of the edges that touch it.
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import combinations

from orienteer.effects.identification import result_dag
from orienteer.graphs.extension import Parents, extension
from orienteer.graphs.graph import Arc, EdgeKind, reachable
from orienteer.graphs.result import Result


class Orientations:
    def __init__(self, result: Result) -> None:
        self._graph = graph = result.graph
        self.undirected = graph.ends_of(EdgeKind.UNDIRECTED)
        self.dag = result_dag(result)
        """One of the possible DAGs."""
        colliders = [
            name
            for name, parents in self.dag.items()
            for pair in (combinations(parents, 2) if graph.undecided[name] else ())
            if set(pair) & set(graph.undecided[name]) and not graph.between(*pair)
        ]
        self.loose = reachable(colliders, graph.undecided)
        """Variables among whose undirected edges a new collider cannot be avoided. There, any way will do."""

    def above(self, names: Iterable[str]) -> set[str]:
        """`names`, and whatever could be their ancestors."""
        return reachable(names, {name: {*self.dag[name], *self._graph.undecided[name]} for name in self.dag})

    def around(self, names: Collection[str]) -> Iterator[tuple[list[Arc], Parents]]:
        """Each possible way of the undirected edges that touch `names`, with a DAG that has it."""
        edges = [edge for edge in self.undirected if edge[0] in names or edge[1] in names]
        pending: list[tuple[list[Arc], Parents]] = [([], self.dag)]
        while pending:
            chosen, dag = pending.pop()
            if len(chosen) == len(edges):
                yield chosen, dag
                continue
            a, b = edges[len(chosen)]
            for arc in ((b, a), (a, b)):
                extended = (
                    dag if arc[0] in dag[arc[1]] else extension(self._graph, [*chosen, arc], self.loose)
                )
                if extended is not None:
                    pending.append(([*chosen, arc], extended))
