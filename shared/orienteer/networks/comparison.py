"""Compares a result with another, or with a reference graph."""

from collections.abc import Mapping
from typing import Any

from orienteer.errors import InputError
from orienteer.graphs.distance import arcs_of, structural_errors
from orienteer.networks.graph import Result, edge_records
from orienteer.tables.names import listed

_Edges = dict[frozenset[str], dict[str, Any]]


def compare(result: Result, reference: Mapping[str, Any]) -> dict[str, Any]:
    """How the edges differ, among the variables that both have.

    `shd`, the structural Hamming distance, counts each pair that differs in any way once. Precision and
    recall are those of the links, whatever their direction. A reference that lists no `variables` is taken to
    cover all of the result's.
    """
    ours = set(result["variables"])
    named = {edge[end] for edge in reference["edges"] for end in ("from", "to")}
    theirs = named | set(reference.get("variables") or ours)
    if not ours & set(reference.get("variables") or named or ours):
        message = f"The reference has none of the result's variables ({listed(sorted(ours), 3)})."
        raise InputError(message, "reference")
    found, expected = _by_pair(result, ours & theirs), _by_pair(reference, ours & theirs)

    groups: dict[str, list[dict[str, Any]]] = {"same": [], "reversed": [], "undecided": [], "extra": []}
    for pair, edge in found.items():
        groups[_relation(edge, expected.get(pair))].append(edge)
    groups["missing"] = [edge for pair, edge in expected.items() if pair not in found]
    shared = len(found.keys() & expected.keys())
    return {
        "shd": sum(map(len, groups.values())) - len(groups["same"]),
        "structural_errors": structural_errors(arcs_of(found.values()), arcs_of(expected.values())),
        "precision": shared / len(found) if found else 1.0,
        "recall": shared / len(expected) if expected else 1.0,
        "f1": 2 * shared / (len(found) + len(expected)) if found or expected else 1.0,
        **groups,
        "only_in_result": sorted(ours - theirs),
        "only_in_reference": sorted(theirs - ours),
    }


def _by_pair(graph: Mapping[str, Any], variables: set[str]) -> _Edges:
    """Arcs both ways, as networkx holds an undirected edge, count as one."""
    edges: _Edges = {}
    for record in edge_records(graph):
        pair = frozenset((record["from"], record["to"]))
        if len(pair) == 1:
            raise InputError(f"An edge joins {record['from']!r} to itself.", "reference")
        if pair <= variables:
            edge = edges.setdefault(pair, {key: record[key] for key in ("from", "to", "directed")})
            edge["directed"] = edge["directed"] and record["directed"] and edge["from"] == record["from"]
    return edges


def _relation(edge: dict[str, Any], other: dict[str, Any] | None) -> str:
    if other is None:
        return "extra"
    if edge["directed"] != other["directed"]:
        return "undecided"
    return "reversed" if edge["directed"] and edge["from"] != other["from"] else "same"
