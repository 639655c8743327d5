"""The ways in which a result's undirected edges could point.

A way is possible if it makes no cycle and no new collider, since then it fits the data exactly as well. Such
DAGs differ, as to the effect of setting a variable, only in that variable's parents (Maathuis, Kalisch and
Bühlmann 2009), so it is enough to try each way of the edges that touch it.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from heapq import heapify, heappop, heappush

from orienteer.errors import InputError
from orienteer.networks.graph import Result

Arc = tuple[str, str]
Parents = Mapping[str, tuple[str, ...]]
"""A DAG, as each variable's parents in order of name."""


class Orientations:
    def __init__(self, result: Result) -> None:
        self.variables: list[str] = list(result["variables"])
        self.arcs = [(edge["from"], edge["to"]) for edge in result["edges"] if edge["directed"]]
        self.undirected = [(edge["from"], edge["to"]) for edge in result["edges"] if not edge["directed"]]
        self._adjacent = self._neighbours(self.arcs + self.undirected)
        self.undecided = self._neighbours(self.undirected)
        """Each variable's neighbours over undirected edges."""
        self.loose: set[str] = set()
        """Variables among whose undirected edges a new collider cannot be avoided. There, any way will do."""
        dag = self._as_parents(result["dag"]) if result.get("dag") else self._extend([])
        if dag is None:
            self.loose = set(self.variables)
            dag = self._extend([])
            self.loose = set()
        if dag is None:
            raise InputError("The graph has a directed cycle, so it is not a Bayesian network.")
        self.dag: Parents = dag
        """One of the possible DAGs."""
        colliders = [name for name in dag if not self._adds_no_collider(name, set(dag[name]))]
        self.loose = reachable(colliders, self.undecided)

    def loose_above(self, names: Iterable[str]) -> set[str]:
        """The loose variables that could be ancestors of `names`, where every way gives its own answer."""
        if not self.loose:
            return set()
        return self.loose & reachable(
            names, {name: {*self.dag[name], *self.undecided[name]} for name in self.dag}
        )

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
                extended = dag if arc[0] in dag[arc[1]] else self._extend([*chosen, arc])
                if extended is not None:
                    pending.append(([*chosen, arc], extended))

    def _extend(self, chosen: list[Arc]) -> Parents | None:
        """A possible DAG with the `chosen` arcs, by taking off one sink at a time (Dor and Tarsi 1992)."""
        left = {name: set(others) for name, others in self._adjacent.items()}
        children: dict[str, set[str]] = {name: set() for name in left}
        for tail, head in self.arcs + chosen:
            children[tail].add(head)
        parents = {}
        candidates = list(left)
        heapify(candidates)
        while candidates:
            name = heappop(candidates)
            if name not in parents and not children[name] and self._adds_no_collider(name, left[name]):
                parents[name] = tuple(sorted(left[name]))
                for parent in left[name]:
                    left[parent].discard(name)
                    children[parent].discard(name)
                    heappush(candidates, parent)
        return parents if len(parents) == len(left) else None

    def _adds_no_collider(self, name: str, parents: set[str]) -> bool:
        new = parents & self.undecided[name]
        return name in self.loose or all(parents - self._adjacent[parent] == {parent} for parent in new)

    def _neighbours(self, edges: Iterable[Arc]) -> dict[str, set[str]]:
        neighbours: dict[str, set[str]] = {name: set() for name in self.variables}
        for a, b in edges:
            neighbours[a].add(b)
            neighbours[b].add(a)
        return neighbours

    def _as_parents(self, arcs: Iterable[Arc]) -> Parents:
        parents: dict[str, tuple[str, ...]] = dict.fromkeys(self.variables, ())
        for tail, head in sorted(arcs):
            parents[head] += (tail,)
        return parents


def reachable(starts: Iterable[str], steps: Mapping[str, Collection[str]]) -> set[str]:
    """`starts` and all that `steps` lead to from them."""
    found = set(starts)
    pending = list(found)
    while pending:
        new = set(steps[pending.pop()]) - found
        found |= new
        pending += new
    return found
