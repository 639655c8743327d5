"""A learned graph as text: each effect with its causes, in causal order."""

from collections.abc import Iterator, Mapping
from typing import Any

import click

from orienteer.cli.terminal import plain, print_table, symbols
from orienteer.graphs.result import EdgeRecord, Result, as_result, scales_in

MOST_LINES = 5
"""Of the lists that are mere leads, such as the links that may be missing."""


def print_summary(learned: Result | Mapping[str, Any]) -> None:
    result = as_result(learned)
    edges = result.edges
    hidden = [edge for edge in edges if edge["hidden_cause"]]
    undirected = [edge for edge in edges if not edge["directed"] and not edge["hidden_cause"]]
    counts = [
        f"{len(result.variables)} variables",
        f"{len(edges)} links",
        f"{len(undirected)} of unknown direction",
    ]
    counts += [f"{len(hidden)} from a hidden cause"] if hidden else []
    click.secho(f"{', '.join(counts)} (method: {result.method})", bold=True)
    if edges:
        click.echo()
        rows = [*_arc_rows(result)]
        rows += [[e["from"], symbols("─?─"), e["to"], "unknown", *_evidence(e)] for e in undirected]
        rows += [[e["from"], symbols("◀─▶"), e["to"], "hidden cause", *_evidence(e)] for e in hidden]
        header = ["cause", "", "effect", "direction from", "support", "   link", "direction", "hidden"]
        print_table(header[: len(rows[0])], rows)
        if edges[0]["confidence"]:
            click.secho(
                "\n  The chances of a link, of this direction, and of a hidden cause behind both.", dim=True
            )

    factors = [factor["variables"] for factor in result.hidden_factors]
    linked = {name for names in (*factors, *(edge.ends for edge in result.graph.edges)) for name in names}
    _print_section("Driven by one hidden factor", [", ".join(names) for names in factors])
    _print_section("Linked to nothing", [name for name in result.variables if name not in linked])
    _print_section("Overruled", [f"{_claim(item)}: {item['reason']}" for item in result.conflicts])
    unused = [each for each in result.claims if each["outcome"] in ("open", "unused", "ignored")]
    unused = [each for each in unused if (each["kind"], each["outcome"]) != ("answer", "unused")]
    _print_section("Stated, but not settled", _few([f"{each['said']}: {each['text']}" for each in unused]))
    _print_section("Experts disagree", [each["text"] for each in result.disagreements])
    missing = [f"{_link(link)} ({link['confidence']['existence']:.0%})" for link in result.likely_missing]
    _print_section("Possibly missing", _few(missing))
    experts = [f"{one['name'] or 'unnamed'}: {one['reliability']:.0%}" for one in result.experts]
    _print_section("Reliability", experts)
    if result.check:
        others = [f"{_link(pair)} ({pair['correlation']:g})" for pair in result.check["worst"][1:]]
        _print_section(
            "Check", [result.check["text"], *([f"Next come {', '.join(others)}."] if others else [])]
        )
    scales = scales_in(result.recipe_json)
    _print_section("Scales", [f"{scale}: {', '.join(names)}" for scale, names in scales.items()])
    _print_section("Warnings", result.warnings)


def arrow(edge: Mapping[str, Any]) -> str:
    mark = "◀─▶" if edge.get("hidden_cause") else "→" if edge.get("directed", True) else "─?─"
    return f"{_earlier(edge)} {symbols(mark)} {edge['to']}"


def _earlier(edge: Mapping[str, Any]) -> str:
    return f"{edge['from']} (lag {edge['lag']})" if edge.get("lag") else edge["from"]


def _link(pair: Mapping[str, Any]) -> str:
    return f"{_earlier(pair)} and {pair['to']}"


def _claim(conflict: Mapping[str, Any]) -> str:
    said = {
        "unrelated": f"{_link(conflict)} are unrelated",
        "hidden_cause": f"{_link(conflict)} share a hidden cause",
        "ban": f"no {arrow(conflict)}",
        "fixed": f"{conflict['to']} does not affect {conflict['from']}",
        "order": f"{conflict['from']} before {conflict['to']}",
    }.get(conflict["said"], arrow(conflict))
    return f"{said} ({conflict['expert']})" if conflict["expert"] else said


def _arc_rows(result: Result) -> Iterator[list[str]]:
    incoming: dict[str, list[EdgeRecord]] = {name: [] for name in result.variables}
    for edge in result.edges:
        if edge["directed"]:
            incoming[edge["to"]].append(edge)
    for effect in result.graph.causal_order():
        arcs = incoming[effect]
        joints = ["──▶"] if len(arcs) == 1 else ["─┬▶", *["─┤"] * (len(arcs) - 2), "─┘"]
        for arc, joint in zip(arcs, joints, strict=False):
            head = effect if arc is arcs[0] else ""
            yield [_earlier(arc), symbols(joint), head, arc["oriented_by"] or "", *_evidence(arc)]


def _evidence(edge: EdgeRecord) -> list[str]:
    support, sure = f"{edge['support'] or 0:7.1f}", edge["confidence"]
    if not sure:
        return [support]
    direction = "" if edge["hidden_cause"] else f"{sure['direction']:9.0%}"
    return [support, f"{sure['existence']:7.0%}", direction, f"{sure['hidden']:6.0%}"]


def _few(lines: list[str]) -> list[str]:
    if len(lines) <= MOST_LINES + 1:
        return lines
    return [*lines[:MOST_LINES], f"and {len(lines) - MOST_LINES} more, which --json lists"]


def _print_section(title: str, lines: list[str]) -> None:
    if lines:
        click.secho(f"\n{title}", bold=True)
        for line in lines:
            click.echo(f"  {plain(line)}")
