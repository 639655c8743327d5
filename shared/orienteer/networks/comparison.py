"""Compares a result with another, or with a reference graph."""

from collections.abc import Mapping
from typing import Any, TypedDict

from orienteer.errors import InputError
from orienteer.graphs.difference import differences
from orienteer.graphs.distance import structural_errors
from orienteer.graphs.graph import Edge, EdgeKind, Graph
from orienteer.graphs.result import Result, as_result
from orienteer.json_types import Json
from orienteer.networks.graph import ResultLike
from orienteer.tables.names import listed

_GROUPS = {"same": "same", "reversed": "reversed", "added": "extra", "removed": "missing"}


class Comparison(TypedDict):
    shd: int
    structural_errors: int
    precision: float
    recall: float
    f1: float
    same: list[Json]
    reversed: list[Json]
    undecided: list[Json]
    extra: list[Json]
    missing: list[Json]
    only_in_result: list[str]
    only_in_reference: list[str]


def compare(result: ResultLike, reference: Result | Graph | Mapping[str, Any]) -> Comparison:
    """How a result's edges differ from those of a reference, among the variables that both have.

    Args:
        result: What `learn` gave, or its dict.
        reference: Another result, what `read_graph` gave, or a dict of `edges`. One that lists no `variables`
            is taken to cover all of the result's.

    Returns:
        The edges that are the `same`, `reversed`, `undecided` (directed, undirected or of a hidden cause in
        one graph, and not in the other), `extra` and `missing`. `shd` counts all but the first. Precision and
        recall are those of the links, whatever their direction. Edges of different lags are different links.

    Raises:
        InputError: The two share no variable, or the reference is not a graph.

    >>> learned = {"variables": ["a", "b"], "edges": [{"from": "a", "to": "b"}]}
    >>> compare(learned, {"edges": [{"from": "b", "to": "a"}]})["shd"]
    1
    """
    result = as_result(result)
    stated = reference if isinstance(reference, Mapping) else reference.to_dict()
    try:
        graph = Graph.from_dict(stated)
    except InputError as error:
        raise InputError(str(error), "reference") from None
    ours = set(result.variables)
    if not ours & set(graph.variables or ours):
        message = f"The reference has none of the result's variables ({listed(sorted(ours), 3)})."
        raise InputError(message, "reference")
    theirs = set(graph.variables) | (set() if stated.get("variables") else ours)
    found, expected = result.graph.among(theirs), graph.among(ours)
    found, expected = (
        _with_factors(found, [factor["variables"] for factor in result.hidden_factors], expected),
        _with_factors(
            expected, [factor["variables"] for factor in stated.get("hidden_factors") or ()], found
        ),
    )

    groups: dict[str, list[Json]] = {group: [] for group in (*_GROUPS.values(), "undecided")}
    for difference in differences(expected, found):
        groups[_GROUPS.get(difference.change, "undecided")].append(difference.edge.to_dict())
    drawn, wanted = len(found.edges), len(expected.edges)
    shared = drawn - len(groups["extra"])
    return Comparison(
        shd=sum(map(len, groups.values())) - len(groups["same"]),
        structural_errors=structural_errors(_arcs(found), _arcs(expected)),
        precision=shared / drawn if drawn else 1.0,
        recall=shared / wanted if wanted else 1.0,
        f1=2 * shared / (drawn + wanted) if drawn or wanted else 1.0,
        same=groups["same"],
        reversed=groups["reversed"],
        undecided=groups["undecided"],
        extra=groups["extra"],
        missing=groups["missing"],
        only_in_result=sorted(ours - theirs),
        only_in_reference=sorted(theirs - ours),
    )


def _with_factors(graph: Graph, factors: list[list[str]], other: Graph) -> Graph:
    """A hidden factor stands for a link between any two of its variables. Add those that `other` draws."""
    implied = [
        Edge(edge.source, edge.target, EdgeKind.HIDDEN_CAUSE)
        for edge in other.edges
        if not edge.lag
        and edge.place not in graph.places
        and any(edge.source in factor and edge.target in factor for factor in factors)
    ]
    return Graph.of([*graph.edges, *implied], graph.variables)


def _arcs(graph: Graph) -> list[tuple[str, str]]:
    """A cause at an earlier step is a variable of its own, and an edge with no direction is two arcs."""
    ends = [(f"{edge.source}\n{edge.lag}", f"{edge.target}\n0") for edge in graph.edges]
    return ends + [(b, a) for (a, b), edge in zip(ends, graph.edges, strict=True) if not edge.directed]
