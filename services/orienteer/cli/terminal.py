"""What every command prints with. Results go to standard output, remarks to standard error."""

import json
import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import click

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
TABLE = click.Path(exists=True, path_type=Path)
"""A file, or a folder of Parquet files."""
NEW_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_IN_ASCII = {"─": "-", "┬": "+", "┤": "+", "┘": "'", "▶": ">", "◀": "<", "→": "->", "✓": "*", "…": "..."}


def symbols(text: str) -> str:
    """The text as the terminal can show it. If need be, arrows are in ASCII and the rest is spelt out."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    if text.encode(encoding, "ignore").decode(encoding) == text:
        return text
    return text.translate(str.maketrans(_IN_ASCII)).encode(encoding, "backslashreplace").decode(encoding)


def plain(text: object) -> str:
    """Users' text with its control characters spelt out, so that a name cannot drive the terminal."""
    return symbols(_CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text)))


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def remark(text: str, **style: Any) -> None:
    click.secho(plain(text), err=True, **style)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns that line up. Cells are folded only if a terminal is too narrow for them."""
    from rich.cells import cell_len

    titles, lines = [*map(plain, header)], [[*map(plain, row)] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip_longest(titles, *lines, fillvalue="")]
    if sys.stdout.isatty() and sum(widths) + 2 * len(widths) > shutil.get_terminal_size().columns:
        _print_folded(titles, lines)
        return

    def aligned(cells: Sequence[str]) -> str:
        padded = (
            f"  {cell}{' ' * (width - cell_len(cell))}" for cell, width in zip(cells, widths, strict=False)
        )
        return "".join(padded).rstrip()

    if any(titles):
        click.secho(aligned(titles), dim=True)
    for cells in lines:
        click.echo(aligned(cells))


def _print_folded(titles: Sequence[str], lines: Iterable[Sequence[str]]) -> None:
    from rich.console import Console  # slow to import, and it takes seconds over a long table
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, header_style="dim", show_header=any(titles), padding=(0, 0, 0, 2))
    for title in titles:
        table.add_column(Text(title), overflow="fold")
    for cells in lines:
        table.add_row(*map(Text, cells))
    Console().print(table)
