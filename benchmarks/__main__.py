"""Runs benchmarks and writes their figures into docs/benchmarks.md.

A benchmark is a module here with `run(quick: bool) -> str`, which returns Markdown. The page marks its place
with `<!-- NAME -->` and `<!-- end -->`.
"""

import importlib
import re

import click

from benchmarks.harness import ROOT

PAGE = ROOT / "docs" / "benchmarks.md"


@click.command()
@click.argument("names", nargs=-1)
@click.option("--quick", is_flag=True, help="Use tiny inputs and leave the page alone.")
def main(names: tuple[str, ...], quick: bool) -> None:
    """Run the named benchmarks, or all that the page shows."""
    for name in names or re.findall(r"<!-- (?!end )(\w+) -->", PAGE.read_text()):
        figures = importlib.import_module(f"benchmarks.{name}").run(quick)
        click.echo(f"## {name}\n\n{figures}\n")
        if not quick:
            before, mark, rest = PAGE.read_text().partition(f"<!-- {name} -->")
            if mark:
                PAGE.write_text(f"{before}{mark}\n{figures}\n{rest[rest.index('<!-- end -->') :]}")


main()
