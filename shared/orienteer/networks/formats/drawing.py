"""Draws a result as SVG or PNG."""

import math
import os
import threading
from functools import cache
from xml.etree import ElementTree

from orienteer.errors import InputError
from orienteer.graphs.result import EdgeRecord, Result, as_result
from orienteer.networks.formats.dot import (
    ALERT,
    INK,
    MUTED,
    ORIGINS,
    SIGNS,
    attributes,
    contested,
    dot_statements,
    doubts_of,
    node_ids,
    origin_of,
)
from orienteer.networks.graph import ResultLike
from orienteer.networks.libraries import library
from orienteer.tables.names import listed, require_known

MAX_EDGES = 3000
MAX_UNLINKED = 200
"""Thousands of boxes with no edges would take Graphviz minutes, and tell nothing."""
_SVG = "http://www.w3.org/2000/svg"
_FIRST_DRAWING = threading.Lock()
_LARGE = 70
_DOTS_AN_INCH = 144
_LARGEST_INCHES = 36


def draw(result: ResultLike, format: str = "svg", focus: str | None = None, legend: bool = True) -> bytes:
    """A picture of a result, as the content of a file.

    Args:
        result: What `learn` gave, or its dict.
        format: "svg" or "png".
        focus: A variable, to show only that and its neighbours.
        legend: Whether to explain the colours and marks below the graph.

    Raises:
        InputError: `focus` is unknown, there are over 3,000 edges, or Graphviz cannot be loaded.

    >>> draw({"variables": ["a", "b"], "edges": [{"from": "a", "to": "b"}]})[:4]
    b'<svg'
    """
    result = as_result(result)
    require_known(format, ("svg", "png"), "format", "picture format")
    shown, edges = set(result.variables), result.edges
    if focus is not None:
        require_known(focus, shown, "focus")
        shown = {focus}.union(*(ends for edge in edges if focus in (ends := (edge["from"], edge["to"]))))
        edges = [edge for edge in edges if {edge["from"], edge["to"]} <= shown]
    if len(edges) > MAX_EDGES:
        message = f"A picture can hold {MAX_EDGES:,} edges, not {len(edges):,}. Focus on one variable."
        raise InputError(message, "focus")

    linked = {edge[end] for edge in edges for end in ("from", "to")}
    omitted = [name for name in result.variables if name in shown and name not in linked][MAX_UNLINKED:]
    shown -= set(omitted)
    settings = _layout_settings(len(edges))
    if format == "png":
        settings |= {"dpi": _DOTS_AN_INCH, "size": _LARGEST_INCHES}
    statements = [*dot_statements(result, shown, focus), f"graph {attributes(**settings)}"]
    statements += _stacks(result, shown, linked)
    if omitted:
        note = f"and {len(omitted):,} more variables with no edges"
        statements.append(f'" omitted" {attributes(label=note, shape="plain", style="", fontcolor=MUTED)}')
    if legend and edges:
        conflict = any(result.edges[at] in edges for at in contested(result))
        statements.append(f"graph [labelloc=b, label=<{_legend(edges, conflict)}>]")
    with _FIRST_DRAWING:
        _load_fonts()
    graph = library("pygraphviz").AGraph(string="digraph network {\n" + "\n".join(statements) + "\n}")
    picture: bytes = graph.draw(format=format, prog="dot")
    return _for_pages(picture, result) if format == "svg" else picture


@cache
def _load_fonts() -> None:
    """Graphviz's own copy of fontconfig complains, once and harmlessly, about newer systems' settings."""
    standard_error, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        library("pygraphviz").AGraph(string="digraph { a }").layout("dot")
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)
        os.close(nowhere)


def _layout_settings(edges: int) -> dict[str, object]:
    """Large graphs run left to right, so that names stack, and get a cheaper search for a neat layout."""
    settings: dict[str, object] = {"outputorder": "edgesfirst"}
    if edges > _LARGE:
        settings |= {"rankdir": "LR", "nodesep": 0.25, "ranksep": 0.9, "nslimit": 2, "mclimit": 0.5}
    if edges > 400:
        settings |= {"splines": "line", "nslimit": 0.2, "nslimit1": 1, "mclimit": 0.05}
    return settings


def _stacks(result: Result, shown: set[str], linked: set[str]) -> list[str]:
    """Invisible edges that line the isolated variables up in a block, in place of one long row."""
    isolated = shown - linked - {name for factor in result.hidden_factors for name in factor["variables"]}
    ids = [node for name, node in node_ids(result).items() if name in isolated]
    depth = max(3, math.isqrt(min(len(shown), 2 * MAX_UNLINKED)) * 2 // 3)
    return [f"{' -> '.join(ids[at : at + depth])} [style=invis]" for at in range(0, len(ids) - 1, depth)]


def _legend(edges: list[EdgeRecord], conflict: bool) -> str:
    """An HTML-like label, of fixed words only, that explains what this picture shows."""

    size = 10 if len(edges) <= _LARGE else 24

    def words(text: str, colour: str = INK) -> str:
        return f'<font point-size="{size}" color="{colour}">{text}</font>'

    rows = []
    for origin in sorted({origin_of(edge) for edge in edges}, key=list(ORIGINS.values()).index):
        style = {"none": ' style="dashed"', "vee": ' style="dotted"'}.get(origin.arrowhead, "")
        box = f'width="{size * 5 // 2}" height="{size}" fixedsize="true"'
        line = f'<td {box} border="{size // 5}" sides="b" color="{origin.colour}"{style}></td>'
        rows.append(
            (_table(f'<tr>{line}</tr><tr><td height="{size // 2}"></td></tr>'), words(origin.meaning))
        )
    if conflict:
        rows.append((words("(!)", ALERT), words("knowledge and data conflict")))
    if any(edge["directed"] and edge["sign"] for edge in edges):
        rows.append((words(" ".join(SIGNS.values()), MUTED), words("raises, lowers")))
    if any(doubt.startswith("dir.") for edge in edges for doubt in doubts_of(edge)):
        rows.append((words("dir.", MUTED), words("confidence in the direction", MUTED)))
    if any(edge["confidence"] for edge in edges):
        rows.append(("", words("width and %: confidence in the link", MUTED)))
    elif any(edge["support"] is not None for edge in edges):
        rows.append(("", words("thicker: stronger evidence", MUTED)))
    cells = [f'<td>{sample}</td><td align="left">  {meaning}     </td>' for sample, meaning in rows]
    lines = "".join(f"<tr>{''.join(cells[start : start + 2])}</tr>" for start in range(0, len(cells), 2))
    return _table(f'<tr><td height="{size}"></td></tr>{lines}')


def _table(rows: str) -> str:
    return f'<table border="0" cellspacing="0" cellpadding="0">{rows}</table>'


def _for_pages(svg: bytes, result: Result) -> bytes:
    """The picture with names, classes and tooltips that a page can use, and nothing that it must forbid."""
    root = ElementTree.fromstring(svg)
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{_SVG}}}")
    edges, conflicts = result.edges, contested(result)
    summary = f"Causal graph of {len(result.variables)} variables and {len(edges)} edges"
    root.attrib |= {"xmlns": _SVG, "class": "network", "role": "img", "aria-label": summary}
    canvas = root[0]
    del canvas.attrib["id"]
    title, _background, *parts = canvas
    canvas.remove(title)
    legend = ElementTree.Element("g", {"class": "legend"})
    for part in parts:
        kind, _, index = part.get("id", "").partition("-")
        if kind == "node":
            part[0].text = part.attrib["data-name"] = result.variables[int(index)]
        elif kind == "edge":
            edge = edges[int(index)]
            conflict = " conflict" if int(index) in conflicts else ""
            part.attrib |= {"data-from": edge["from"], "data-to": edge["to"], "data-lag": str(edge["lag"])}
            part.attrib["class"] = f"edge {origin_of(edge).css_class}{conflict}"
            part[0].text = _tooltip(edge)
        elif kind in ("factor", "spoke"):
            members = result.hidden_factors[int(index.partition("-")[0])]["variables"]
            part.attrib["class"] = kind
            part[0].text = f"Something outside the table drives {listed(members)}"
        else:
            canvas.remove(part)
            legend.append(part)
    canvas.extend([legend] if len(legend) else [])
    return ElementTree.tostring(root, "unicode").encode()


def _tooltip(edge: EdgeRecord) -> str:
    facts = [f"lag {edge['lag']}"] * bool(edge["lag"]) + [origin_of(edge).meaning]
    if edge["strength"] is not None:
        facts.append(f"strength {SIGNS.get(edge['sign'] or 0, '')}{edge['strength']:.2f}")
    if confidence := edge["confidence"]:
        facts.append(f"confidence {confidence['existence']:.0%} in the link")
        facts += [f"{confidence['direction']:.0%} in its direction"] * edge["directed"]
        facts += [f"{confidence['hidden']:.0%} that a hidden cause explains it"] * (
            confidence["hidden"] >= 0.1
        )
    if edge["support"] is not None:
        facts.append(f"support {edge['support']:,.1f} nats")
    mark = "↔" if edge["hidden_cause"] else "→" if edge["directed"] else "—"
    return f"{edge['from']} {mark} {edge['to']}: {', '.join(facts)}"
