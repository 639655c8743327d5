"""A learned graph as text: each effect with its causes, in causal order."""

from collections.abc import Iterator
from graphlib import TopologicalSorter

import click

from orienteer.cli.terminal import plain, print_table
from orienteer.json_types import Json

MOST_MISSING = 5


def print_summary(result: Json) -> None:
    edges = result["edges"]
    undirected = [edge for edge in edges if not edge["directed"]]
    linked = {edge[end] for edge in edges for end in ("from", "to")}
    click.secho(
        f"{len(result['variables'])} variables, {len(edges)} links, {len(undirected)} of unknown direction "
        f"(method: {result['method']})",
        bold=True,
    )
    if edges:
        click.echo()
        header = ["cause", "", "effect", "direction from", "support"]
        rows = [
            *_arc_rows(result),
            *([e["from"], "─?─", e["to"], "unknown", *_evidence(e)] for e in undirected),
        ]
        print_table([*header, "confidence"] if edges[0]["confidence"] else header, rows)

    _print_section("Linked to nothing", [name for name in result["variables"] if name not in linked])
    _print_section("Overruled", [f"{arrow(item)}: {item['reason']}" for item in result["conflicts"]])
    missing = [f"{arrow(link)} ({link['confidence']['existence']:.0%})" for link in result["likely_missing"]]
    if len(missing) > MOST_MISSING:
        missing[MOST_MISSING:] = [f"and {len(missing) - MOST_MISSING} less likely, which --json lists"]
    _print_section("Possibly missing", missing)
    _print_section(
        "Reliability", [f"{one['name'] or 'unnamed'}: {one['reliability']:.0%}" for one in result["experts"]]
    )
    _print_section("Warnings", result["warnings"])


def arrow(edge: Json) -> str:
    return f"{edge['from']} {'→' if edge.get('directed', True) else '─?─'} {edge['to']}"


def _arc_rows(result: Json) -> Iterator[list[str]]:
    incoming: dict[str, list[Json]] = {name: [] for name in result["variables"]}
    for edge in result["edges"]:
        if edge["directed"]:
            incoming[edge["to"]].append(edge)
    causes = {name: [arc["from"] for arc in arcs] for name, arcs in incoming.items()}
    for effect in TopologicalSorter(causes).static_order():
        arcs = incoming[effect]
        joints = ["──▶"] if len(arcs) == 1 else ["─┬▶", *["─┤"] * (len(arcs) - 2), "─┘"]
        for arc, joint in zip(arcs, joints, strict=False):
            yield [arc["from"], joint, effect if arc is arcs[0] else "", arc["oriented_by"], *_evidence(arc)]


def _evidence(edge: Json) -> list[str]:
    support = f"{edge['support']:7.1f}"
    return [support, f"{edge['confidence']['existence']:10.0%}"] if edge["confidence"] else [support]


def _print_section(title: str, lines: list[str]) -> None:
    if lines:
        click.secho(f"\n{title}", bold=True)
        for line in lines:
            click.echo(f"  {plain(line)}")
