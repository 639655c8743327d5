"""Runs benchmarks and writes their figures into docs/benchmarks.md and docs/benchmarks/.

A benchmark is a module here with `run(quick: bool) -> str`, which returns Markdown. A page marks its place
with `<!-- NAME -->` and `<!-- end -->`.
"""

import importlib
import re

import click

from benchmarks.harness import ROOT

PAGES = [ROOT / "docs" / "benchmarks.md", *sorted(ROOT.glob("docs/benchmarks/*.md"))]


@click.command()
@click.argument("names", nargs=-1)
@click.option("--quick", is_flag=True, help="Use tiny inputs and leave the pages alone.")
def main(names: tuple[str, ...], quick: bool) -> None:
    """Run the named benchmarks, or all that the pages show."""
    for name in names or re.findall(r"<!-- (?!end )(\w+) -->", "".join(page.read_text() for page in PAGES)):
        figures = importlib.import_module(f"benchmarks.{name}").run(quick)
        click.echo(f"## {name}\n\n{figures}\n")
        for page in () if quick else PAGES:
            before, mark, rest = page.read_text().partition(f"<!-- {name} -->")
            if mark:
                page.write_text(f"{before}{mark}\n{figures}\n{rest[rest.index('<!-- end -->') :]}")


main()
