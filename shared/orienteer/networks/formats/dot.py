"""Writes a result in Graphviz's language. Colour shows who oriented an edge, and width how sure it is."""

import math
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from orienteer.graphs.result import EdgeRecord, Result

FONT = "Helvetica,Arial,sans-serif"
INK, MUTED, ALERT = "#0f172a", "#64748b", "#be123c"
SIGNS = {1: "+", -1: "\u2212"}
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
    "definition": Origin("by-definition", "#a16207", "normaltee", "follows from a formula"),
    "time": Origin("by-time", "#334155", "onormalonormal", "from an earlier time step"),
    "undirected": Origin("undirected", MUTED, "none", "direction unknown"),
    "hidden": Origin("hidden-cause", "#7c3aed", "vee", "a hidden common cause"),
}


def origin_of(edge: EdgeRecord) -> Origin:
    if edge["hidden_cause"]:
        return ORIGINS["hidden"]
    return (
        ORIGINS.get(edge["oriented_by"] or "", ORIGINS["data"]) if edge["directed"] else ORIGINS["undirected"]
    )


def contested(result: Result) -> set[int]:
    """The positions of the edges over which knowledge and data conflict."""
    pairs = {frozenset((conflict.get("from"), conflict.get("to"))) for conflict in result.conflicts}
    return {at for at, edge in enumerate(result.edges) if frozenset((edge["from"], edge["to"])) in pairs}


def write_dot(result: Result) -> bytes:
    return "\n".join(["digraph network {", *dot_statements(result, set(result.variables)), "}\n"]).encode()


def dot_statements(result: Result, shown: set[str], focus: str | None = None) -> Iterator[str]:
    """The `shown` variables, the edges among them and the hidden factors behind them."""
    yield f"  graph {attributes(fontname=FONT, nodesep=0.3, ranksep=0.5, pad=0.25)}"
    node = {"shape": "box", "style": "rounded,filled", "fillcolor": "#f8fafc", "color": "#94a3b8"}
    text = {"fontname": FONT, "fontsize": 13, "fontcolor": INK, "margin": "0.16,0.07"}
    yield f"  node {attributes(**node, **text, height=0.42)}"
    signs = {"labelfontsize": 13, "labeldistance": 2, "labelangle": 24}
    yield f"  edge {attributes(fontname=FONT, fontsize=10, fontcolor=MUTED, arrowsize=0.75, **signs)}"
    ids = node_ids(result)
    for index, name in enumerate(result.variables):
        if name in shown:
            lines = textwrap.wrap(name, max(24, len(name) // 4), break_on_hyphens=False)
            label = "\\n".join(line.replace("\\", "\\\\").replace("&", "&amp;") for line in lines)
            stress = {"fillcolor": "#fef9c3", "color": INK, "penwidth": 1.6} if name == focus else {}
            yield f"  {ids[name]} {attributes(id=f'node-{index}', label=label, **stress)}"

    edges = {index: edge for index, edge in enumerate(result.edges) if {edge["from"], edge["to"]} <= shown}
    doubts, conflicts = {index: doubts_of(edge) for index, edge in edges.items()}, contested(result)
    crowded = sum(map(bool, doubts.values())) > _MOST_LABELS
    for index, edge in edges.items():
        origin = origin_of(edge)
        look = {
            "id": f"edge-{index}",
            "color": origin.colour,
            "penwidth": round(0.6 + 1.5 * _weight(edge), 2),
        }
        if edge["hidden_cause"]:
            look |= {"dir": "both", "arrowhead": "vee", "arrowtail": "vee", "style": "dotted"}
        else:
            look |= (
                {"arrowhead": origin.arrowhead} if edge["directed"] else {"dir": "none", "style": "dashed"}
            )
        words = [f"lag {edge['lag']}"] * bool(edge["lag"]) + ([] if crowded else doubts[index])
        sign = SIGNS.get(edge["sign"] or 0) if edge["directed"] else None
        if edge["from"] == edge["to"]:  # a loop is too small for two heads and a sign
            look["arrowhead"] = "onormal"
            words += [sign] if sign else []
        elif sign:
            look |= {"headlabel": sign, "labelfontcolor": origin.colour}
        if index in conflicts:
            words.append("(!)")
            look |= {"fontcolor": ALERT, "fontsize": 12}
        if words:
            look["label"] = f" {' '.join(words)} "
        yield f"  {ids[edge['from']]} -> {ids[edge['to']]} {attributes(**look)}"

    colour = ORIGINS["hidden"].colour
    for index, factor in enumerate(result.hidden_factors):
        if members := [name for name in factor["variables"] if name in shown]:
            look = {
                "shape": "ellipse",
                "style": "dashed",
                "color": colour,
                "fontcolor": colour,
                "fontsize": 11,
            }
            yield f'  " factor {index}" {attributes(id=f"factor-{index}", label="hidden factor", **look)}'
            for at, name in enumerate(members):
                look = {"id": f"spoke-{index}-{at}", "color": colour, "style": "dotted", "arrowhead": "vee"}
                yield f'  " factor {index}" -> {ids[name]} {attributes(**look)}'


def doubts_of(edge: EdgeRecord) -> list[str]:
    """The confidence in the link and, apart from it, in its direction, where either is low."""
    if (confidence := edge["confidence"]) is None:
        return []
    doubts = [f"{confidence['existence']:.0%}"] * (confidence["existence"] < _SURE)
    return doubts + [f"dir. {confidence['direction']:.0%}"] * (
        edge["directed"] and confidence["direction"] < _SURE
    )


def node_ids(result: Result) -> dict[str, str]:
    """The name itself, unless Graphviz would read a meaning into it. No name starts with a space."""
    return {
        name: _quoted(f" {index}" if "\\" in name or name.startswith("%") else name)
        for index, name in enumerate(result.variables)
    }


def attributes(**values: object) -> str:
    return "[" + ", ".join(f"{key}={_quoted(str(value))}" for key, value in values.items()) + "]"


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'


def _weight(edge: EdgeRecord) -> float:
    """From 0 to 1: by the confidence in the link, or else by its support up to 1,000 nats."""
    if edge["confidence"] is not None:
        return edge["confidence"]["existence"] ** 2
    return 0.4 if edge["support"] is None else min(math.log10(max(edge["support"], 1)) / 3, 1)
