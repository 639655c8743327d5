"""The structural Hamming distance of Gonzales, Journe and Mabrouk (2022)."""

from collections.abc import Iterable, Mapping
from typing import Any

from orienteer.graphs.graph import Arc


def structural_errors(arcs: Iterable[Arc], reference: Iterable[Arc]) -> int:
    """The lines and arrowheads that differ. An undirected edge is given as two opposite arcs.

    A reversed, missing or extra arc costs 2, and an undirected edge in place of an arc costs 1.
    """
    return len(_strokes(set(arcs)) ^ _strokes(set(reference)))


def arcs_of(edges: Iterable[Mapping[str, Any]]) -> list[Arc]:
    """A result's edges as arcs."""
    ends = [((edge["from"], edge["to"]), edge.get("directed", True)) for edge in edges]
    return [arc for arc, _ in ends] + [arc[::-1] for arc, directed in ends if not directed]


def _strokes(arcs: set[Arc]) -> set[frozenset[str] | Arc]:
    return {frozenset(arc) for arc in arcs} | {arc for arc in arcs if arc[::-1] not in arcs}
