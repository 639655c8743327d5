"""A result's graph in other libraries' terms."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from orienteer.graphs.result import Result, as_result

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

ResultLike = Result | Mapping[str, Any]
"""A Result, or its JSON from any release."""

EDGE_FIELDS = (
    *("from", "to", "directed", "oriented_by", "support", "existence", "direction"),
    *("hidden", "hidden_cause", "lag", "sign", "strength"),
)


def flat_edges(result: Result) -> list[dict[str, Any]]:
    """The edges as rows with EDGE_FIELDS, where `existence`, `direction` and `hidden` are the confidences."""
    flat: list[dict[str, Any]] = [{**edge, **(edge["confidence"] or {})} for edge in result.edges]
    return [{field: edge.get(field) for field in EDGE_FIELDS} for edge in flat]


def edge_frame(result: ResultLike) -> "pd.DataFrame":
    """The edges as a DataFrame, one a row."""
    import pandas as pd

    return pd.DataFrame(flat_edges(as_result(result)), columns=list(EDGE_FIELDS))


def to_networkx(result: ResultLike) -> "nx.DiGraph":
    """The graph for networkx, with each edge's evidence as its attributes.

    An undirected edge, or one with a hidden cause, becomes an arc each way, both with `directed=False`. Where
    there are lags, two variables can have several edges, so it is a MultiDiGraph keyed by lag. A variable
    that hidden factors drive has their numbers in `hidden_factors`.

    Args:
        result: What `learn` gave, or its dict.

    Raises:
        InputError: The dict's edges do not make a graph.

    >>> list(to_networkx({"variables": ["a", "b"], "edges": [{"from": "a", "to": "b"}]}).edges)
    [('a', 'b')]
    """
    import networkx as nx

    result = as_result(result)
    lagged = any(edge["lag"] for edge in result.edges)
    graph = nx.MultiDiGraph() if lagged else nx.DiGraph()
    graph.add_nodes_from(result.variables)
    nx.set_node_attributes(graph, factor_numbers(result), "hidden_factors")
    for edge in flat_edges(result):
        tail, head = edge.pop("from"), edge.pop("to")
        attributes = {field: value for field, value in edge.items() if value is not None}
        attributes |= {"key": edge["lag"]} if lagged else {}
        graph.add_edge(tail, head, **attributes)
        if not edge["directed"] and not edge["lag"]:
            graph.add_edge(head, tail, **attributes)
    return graph


def factor_numbers(result: Result) -> dict[str, str]:
    """For each variable that hidden factors drive, their numbers from 1, with spaces between."""
    numbers: dict[str, list[str]] = {}
    for number, factor in enumerate(result.hidden_factors, 1):
        for name in factor["variables"]:
            numbers.setdefault(name, []).append(str(number))
    return {name: " ".join(its) for name, its in numbers.items()}
