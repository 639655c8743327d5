"""What every command prints with. Results go to standard output, remarks to standard error."""

import json
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)

_IN_ASCII = {"─": "-", "┬": "+", "┤": "+", "┘": "'", "▶": ">", "◀": "<", "→": "->", "✓": "*", "…": "..."}


def symbols(text: str) -> str:
    """The text as the terminal can show it. If need be, arrows are in ASCII and the rest is spelt out."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    if text.encode(encoding, "ignore").decode(encoding) == text:
        return text
    return text.translate(str.maketrans(_IN_ASCII)).encode(encoding, "backslashreplace").decode(encoding)


def plain(text: object) -> str:
    """Users' text with its control characters spelt out, so that a name cannot drive the terminal."""
    return symbols("".join(ascii(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in str(text)))


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def remark(text: str, **style: Any) -> None:
    click.secho(plain(text), err=True, **style)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, header_style="dim", show_header=any(header), padding=(0, 0, 0, 2))
    for title in header:
        table.add_column(Text(plain(title)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(plain(cell)) for cell in row))
    # A pipe has no width to wrap at.
    Console(width=None if sys.stdout.isatty() else 10_000).print(table)
