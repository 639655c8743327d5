"""The one graph type. It is checked when it is built, and can be trusted from then on."""

import graphlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import permutations
from typing import Any, TypeVar

from orienteer.errors import InputError
from orienteer.json_types import Json

Node = TypeVar("Node")
Arc = tuple[str, str]
"""A cause and its effect."""
Place = tuple[str, str, int]
"""Where an edge stands: two variables and a lag. A graph has at most one edge in each place."""


class EdgeKind(StrEnum):
    DIRECTED = "directed"
    UNDIRECTED = "undirected"
    """One causes the other, and it is not known which."""
    HIDDEN_CAUSE = "hidden_cause"
    """Neither causes the other. Something outside the table drives both."""


@dataclass(frozen=True, slots=True)
class Edge:
    source: str
    """The cause, if the edge is directed. Otherwise the order of the two ends means nothing."""
    target: str
    kind: EdgeKind = EdgeKind.DIRECTED
    lag: int = 0
    """How many time steps the source comes before the target. Only a lagged edge may join a variable to
    itself, and it is never undirected."""

    def __post_init__(self) -> None:
        if self.lag < 0:
            raise InputError(f"The edge from {self.source!r} to {self.target!r} has a negative lag.")
        if self.source == self.target and not self.lag:
            raise InputError(f"An edge joins {self.source!r} to itself.")
        if self.lag and self.kind is EdgeKind.UNDIRECTED:
            raise InputError(f"The edge from {self.source!r} to {self.target!r} has a lag but no direction.")

    @property
    def directed(self) -> bool:
        return self.kind is EdgeKind.DIRECTED

    @property
    def hidden_cause(self) -> bool:
        return self.kind is EdgeKind.HIDDEN_CAUSE

    @property
    def ends(self) -> Arc:
        return self.source, self.target

    @property
    def place(self) -> Place:
        return place_of(self.source, self.target, self.lag)

    @classmethod
    def from_dict(cls, edge: Mapping[str, Any]) -> "Edge":
        """Only `from` and `to` must be there."""
        kind = EdgeKind.DIRECTED if edge.get("directed", True) else EdgeKind.UNDIRECTED
        kind = EdgeKind.HIDDEN_CAUSE if edge.get("hidden_cause") else kind
        return cls(edge["from"], edge["to"], kind, edge.get("lag") or 0)

    def to_dict(self) -> Json:
        ends = {"from": self.source, "to": self.target}
        return ends | {"directed": self.directed, "hidden_cause": self.hidden_cause, "lag": self.lag}


def place_of(source: str, target: str, lag: int = 0) -> Place:
    """Within one time step, a to b and b to a are the same place. Across steps they are two."""
    return (source, target, lag) if lag or source < target else (target, source, lag)


@dataclass(frozen=True)
class Graph:
    """Named variables, and the edges between them.

    A learned graph has no directed cycle within a time step. A reference graph may have one, so only
    `causal_order` refuses it.

    Raises InputError, naming the variables, if a name is repeated, if an edge ends at an unknown variable,
    or if two edges stand in one place.

    >>> graph = Graph(("rain", "wet"), (Edge("rain", "wet"),))
    >>> graph.parents["wet"], graph.between("wet", "rain").directed
    (('rain',), True)
    """

    variables: tuple[str, ...]
    edges: tuple[Edge, ...] = ()
    factors: tuple[tuple[str, ...], ...] = ()
    """Each holds variables that one hidden factor drives. It stands in place of an edge for each pair."""

    def __post_init__(self) -> None:
        known = set(self.variables)
        if len(known) < len(self.variables):
            repeated = next(name for name in self.variables if self.variables.count(name) > 1)
            raise InputError(f"The graph has two variables named {repeated!r}.")
        for name in {name for factor in self.factors for name in factor} - known:
            raise InputError(f"A hidden factor drives {name!r}, which is not among the graph's variables.")
        taken: set[Place] = set()
        for edge in self.edges:
            for name in edge.ends:
                if name not in known:
                    raise InputError(f"An edge ends at {name!r}, which is not among the graph's variables.")
            if edge.place in taken:
                raise InputError(f"The graph has two edges between {edge.source!r} and {edge.target!r}.")
            taken.add(edge.place)

    @classmethod
    def of(cls, edges: Iterable[Edge], variables: Iterable[str] = ()) -> "Graph":
        """The graph of these edges, on `variables` and whatever else the edges name.

        A repeated edge counts once. Arcs both ways, as networkx holds an undirected edge, become one.
        """
        merged: dict[Place, Edge] = {}
        for edge in edges:
            first = merged.setdefault(edge.place, edge)
            if first != edge and not first.hidden_cause:
                kind = EdgeKind.HIDDEN_CAUSE if edge.hidden_cause else EdgeKind.UNDIRECTED
                merged[edge.place] = replace(first, kind=kind)
        named = (name for edge in merged.values() for name in edge.ends)
        return cls(tuple(dict.fromkeys([*variables, *named])), tuple(merged.values()))

    @classmethod
    def from_dict(cls, graph: Mapping[str, Any]) -> "Graph":
        """From the JSON of a graph or of a whole result. Only `edges` must be there."""
        factors = tuple(tuple(factor["variables"]) for factor in graph.get("hidden_factors") or ())
        variables = [*(graph.get("variables") or ()), *(name for factor in factors for name in factor)]
        return replace(cls.of(map(Edge.from_dict, graph["edges"]), variables), factors=factors)

    def to_dict(self) -> Json:
        return {
            "variables": list(self.variables),
            "edges": [edge.to_dict() for edge in self.edges],
            "hidden_factors": [{"variables": list(factor)} for factor in self.factors],
        }

    @cached_property
    def places(self) -> Mapping[Place, Edge]:
        return {edge.place: edge for edge in self.edges}

    def between(self, source: str, target: str, lag: int = 0) -> Edge | None:
        return self.places.get(place_of(source, target, lag))

    def among(self, variables: Iterable[str]) -> "Graph":
        """The part of the graph that lies within these variables."""
        kept = set(variables)
        edges = tuple(edge for edge in self.edges if kept.issuperset(edge.ends))
        parts = (tuple(name for name in factor if name in kept) for factor in self.factors)
        factors = tuple(part for part in parts if len(part) > 1)
        return Graph(tuple(name for name in self.variables if name in kept), edges, factors)

    def ends_of(self, kind: EdgeKind) -> list[Arc]:
        """The edges of one kind within a time step. Everything below leaves out lagged edges too."""
        return [edge.ends for edge in self.edges if edge.kind is kind and not edge.lag]

    @cached_property
    def parents(self) -> Mapping[str, tuple[str, ...]]:
        return self._grouped((effect, cause) for cause, effect in self.ends_of(EdgeKind.DIRECTED))

    @cached_property
    def children(self) -> Mapping[str, tuple[str, ...]]:
        return self._grouped(self.ends_of(EdgeKind.DIRECTED))

    @cached_property
    def undecided(self) -> Mapping[str, tuple[str, ...]]:
        """Each variable's neighbours over undirected edges."""
        return self._grouped(way for a, b in self.ends_of(EdgeKind.UNDIRECTED) for way in ((a, b), (b, a)))

    @cached_property
    def confounded(self) -> Mapping[str, tuple[str, ...]]:
        """For each variable, those with which it shares a hidden cause, by an edge or in a factor."""
        groups = [*self.ends_of(EdgeKind.HIDDEN_CAUSE), *self.factors]
        return self._grouped({pair for group in groups for pair in permutations(group, 2)})

    def causal_order(self) -> list[str]:
        """The variables, each after its causes. Raises InputError, naming a cycle, if there is one."""
        try:
            return list(graphlib.TopologicalSorter(self.parents).static_order())
        except graphlib.CycleError as error:
            cycle = " -> ".join(map(repr, error.args[1]))
            raise InputError(f"The graph has a directed cycle: {cycle}.") from None

    def _grouped(self, pairs: Iterable[Arc]) -> dict[str, tuple[str, ...]]:
        groups: dict[str, list[str]] = {name: [] for name in self.variables}
        for name, other in pairs:
            groups[name].append(other)
        return {name: tuple(sorted(others)) for name, others in groups.items()}


def reachable(starts: Iterable[Node], steps: Mapping[Node, Iterable[Node]]) -> set[Node]:
    """`starts` and all that `steps` lead to from them. Over `Graph.parents`, these are the ancestors."""
    found = set(starts)
    pending = list(found)
    while pending:
        new = set(steps[pending.pop()]) - found
        found |= new
        pending += new
    return found
