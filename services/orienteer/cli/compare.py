"""`orienteer compare`: how two graphs differ, with no server."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from orienteer.cli.options import json_option
from orienteer.cli.terminal import EXISTING_FILE, TABLE, plain, print_json
from orienteer.errors import InputError
from orienteer.json_types import Json
from orienteer.lazy import lasting_imports

_HEADINGS = {
    "reversed": "Reversed",
    "undecided": "Of another kind",
    "extra": "Only in the result",
    "missing": "Only in the reference",
}


@click.command()
@click.argument("result", type=EXISTING_FILE)
@click.argument("reference", type=EXISTING_FILE)
@click.option(
    "--tables",
    nargs=2,
    type=TABLE,
    help="What RESULT and REFERENCE were learned from, to tell real changes from sampling noise.",
)
@json_option
def compare(result: Path, reference: Path, tables: tuple[Path, Path] | None, as_json: bool) -> None:
    """Compare a RESULT, saved as JSON, with an earlier one or with another REFERENCE graph."""
    with lasting_imports():
        from orienteer import networks

    try:
        found = json.loads(result.read_bytes())
        found["variables"], found["edges"]
    except (ValueError, TypeError, KeyError):
        raise InputError(f"{result} is not a result. Save one with --out result.json.") from None
    expected = networks.read_graph(reference)
    if not tables:
        (print_json if as_json else print_comparison)(networks.compare(found, expected))
        return

    with lasting_imports():
        from orienteer.changes import changes
        from orienteer.tables import read_table

    new, old = map(read_table, tables)
    before = {**expected, "variables": expected.get("variables") or found["variables"]}
    (print_json if as_json else print_changes)(changes(before, found, old, new))


def print_comparison(comparison: Mapping[str, Any]) -> None:
    click.secho(f"The same: {len(comparison['same']):,} links. Different: {comparison['shd']:,}.", bold=True)
    for group, heading in _HEADINGS.items():
        for edge in comparison[group]:
            click.echo(plain(f"{heading}: {edge['from']} {'->' if edge['directed'] else '--'} {edge['to']}"))


def print_changes(report: Json) -> None:
    real = sum(item["verdict"] == "real" for item in report["items"])
    click.secho(f"Real changes: {real:,} of {report['links']:,} links.", bold=True)
    for item in report["items"]:
        click.secho(plain(item["text"]), dim=item["verdict"] == "noise")
    for words, names in (("New", report["new_variables"]), ("Lost", report["lost_variables"])):
        if names:
            click.echo(plain(f"{words} variables: {', '.join(names)}"))
    for line in report.get("dropped", ()):
        click.echo(plain(line))
