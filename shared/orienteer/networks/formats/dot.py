"""Writes a result in Graphviz's language. Colour shows who oriented an edge, and width how sure it is."""

import math
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from orienteer.networks.graph import Result, edge_records

FONT = "Helvetica,Arial,sans-serif"
INK, MUTED, ALERT = "#0f172a", "#64748b", "#be123c"
_SURE = 0.9
_MOST_LABELS = 40


class Origin(NamedTuple):
    css_class: str
    colour: str
    arrowhead: str
    """Differs too, for readers who cannot tell the colours apart."""
    meaning: str


ORIGINS = {
    "data": Origin("by-data", "#1d4ed8", "normal", "direction from the data"),
    "expert": Origin("by-expert", "#d9650a", "normalnonedot", "direction from an expert"),
    "propagation": Origin("by-propagation", "#0f8b7d", "empty", "follows from other arrows"),
    "undirected": Origin("undirected", MUTED, "none", "direction unknown"),
}


def origin_of(edge: Mapping[str, Any]) -> Origin:
    return ORIGINS[(edge["oriented_by"] or "data") if edge["directed"] else "undirected"]


def contested_pairs(result: Result) -> set[frozenset[str]]:
    return {
        frozenset((conflict.get("from"), conflict.get("to"))) for conflict in result.get("conflicts") or ()
    }


def write_dot(result: Result) -> bytes:
    return "\n".join(["digraph network {", *dot_statements(result, set(result["variables"])), "}\n"]).encode()


def dot_statements(result: Result, shown: set[str], focus: str | None = None) -> Iterator[str]:
    """The `shown` variables and the edges among them."""
    yield f"  graph {attributes(fontname=FONT, nodesep=0.3, ranksep=0.5, pad=0.25)}"
    node = {"shape": "box", "style": "rounded,filled", "fillcolor": "#f8fafc", "color": "#94a3b8"}
    text = {"fontname": FONT, "fontsize": 13, "fontcolor": INK, "margin": "0.16,0.07"}
    yield f"  node {attributes(**node, **text, height=0.42)}"
    yield f"  edge {attributes(fontname=FONT, fontsize=10, fontcolor=MUTED, arrowsize=0.75)}"
    ids = node_ids(result)
    for index, name in enumerate(result["variables"]):
        if name in shown:
            lines = textwrap.wrap(name, max(24, len(name) // 4), break_on_hyphens=False)
            label = "\\n".join(line.replace("\\", "\\\\").replace("&", "&amp;") for line in lines)
            stress = {"fillcolor": "#fef9c3", "color": INK, "penwidth": 1.6} if name == focus else {}
            yield f"  {ids[name]} {attributes(id=f'node-{index}', label=label, **stress)}"

    edges = {
        index: edge for index, edge in enumerate(edge_records(result)) if {edge["from"], edge["to"]} <= shown
    }
    contested = contested_pairs(result)
    doubtful = {
        index for index, edge in edges.items() if edge["existence"] is not None and edge["existence"] < _SURE
    }
    for index, edge in edges.items():
        origin = origin_of(edge)
        look = {
            "id": f"edge-{index}",
            "color": origin.colour,
            "penwidth": round(0.6 + 1.5 * _strength(edge), 2),
        }
        look |= {"arrowhead": origin.arrowhead} if edge["directed"] else {"dir": "none", "style": "dashed"}
        label = f" {edge['existence']:.0%} " if index in doubtful and len(doubtful) <= _MOST_LABELS else ""
        if frozenset((edge["from"], edge["to"])) in contested:
            look |= {"label": f"{label.rstrip()} (!) ", "fontcolor": ALERT, "fontsize": 12}
        elif label:
            look["label"] = label
        yield f"  {ids[edge['from']]} -> {ids[edge['to']]} {attributes(**look)}"


def node_ids(result: Result) -> dict[str, str]:
    """The name itself, unless Graphviz would read a meaning into it. No name starts with a space."""
    return {
        name: _quoted(f" {index}" if "\\" in name or name.startswith("%") else name)
        for index, name in enumerate(result["variables"])
    }


def attributes(**values: object) -> str:
    return "[" + ", ".join(f"{key}={_quoted(str(value))}" for key, value in values.items()) + "]"


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'


def _strength(edge: Mapping[str, Any]) -> float:
    """From 0 to 1: by the confidence in the link, or else by its support up to 1,000 nats."""
    if edge["existence"] is not None:
        return float(edge["existence"] ** 2)
    return 0.4 if edge["support"] is None else min(math.log10(max(edge["support"], 1)) / 3, 1)
