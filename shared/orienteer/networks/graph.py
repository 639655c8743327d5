"""A result's graph in other libraries' terms."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

Result = Mapping[str, Any]
"""A result as JSON. Only `variables` and `edges` must be there."""

EDGE_FIELDS = ("from", "to", "directed", "oriented_by", "support", "existence", "direction")


def edge_records(result: Result) -> list[dict[str, Any]]:
    """The edges as flat records with EDGE_FIELDS, where `existence` and `direction` are the confidences."""
    flat = ({"directed": True, **edge, **(edge.get("confidence") or {})} for edge in result["edges"])
    return [{field: edge.get(field) for field in EDGE_FIELDS} for edge in flat]


def edge_frame(result: Result) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(edge_records(result), columns=list(EDGE_FIELDS))


def to_networkx(result: Result) -> "nx.DiGraph":
    """An undirected edge becomes an arc each way, both with `directed=False`."""
    import networkx as nx

    graph = nx.DiGraph()
    graph.add_nodes_from(result["variables"])
    for edge in edge_records(result):
        tail, head = edge.pop("from"), edge.pop("to")
        attributes = {field: value for field, value in edge.items() if value is not None}
        graph.add_edge(tail, head, **attributes)
        if not edge["directed"]:
            graph.add_edge(head, tail, **attributes)
    return graph
