"""Reads small files that list links between variables: as JSON, Tetrad's text, or rows of from and to."""

import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from orienteer.errors import InputError
from orienteer.tables.limits import MAX_KNOWLEDGE_BYTES
from orienteer.tables.names import listed, tidy
from orienteer.tables.reading.delimited import find_separator, text_rows
from orienteer.tables.reading.frames import label_of
from orienteer.tables.reading.layout import filled, is_note
from orienteer.tables.reading.records import parse_json
from orienteer.tables.reading.sources import Source, as_source, binary_format, open_text, text_start, unpacked
from orienteer.tables.reading.workbooks import read_sheet

_ENDS = {"from": "from", "cause": "from", "source": "from", "parent": "from"} | {
    "to": "to",
    "effect": "to",
    "target": "to",
    "child": "to",
}
_TETRAD = re.compile(
    r"^\s*(/knowledge|Graph Nodes:|(?i:addtemporal|(forbid|require)direct|(forbidden|required)group)\s*$)",
    re.MULTILINE,
)


class Link(NamedTuple):
    place: str
    """Such as "Row 3", for messages."""
    cells: dict[str, str]
    """The filled cells by heading. "from" and "to" are always there."""


class LinkFile(NamedTuple):
    """Only one of these is set."""

    document: Any = None
    tetrad: str | None = None
    rows: list[tuple[int, list[str]]] | None = None


def read_link_file(source: Source | str, name: str | None) -> LinkFile:
    with unpacked(as_source(source), name, MAX_KNOWLEDGE_BYTES) as content:
        if binary_format(content) == "workbook":
            cells = read_sheet(content, None, show_errors=True).rows
            return LinkFile(rows=[(number, list(map(label_of, row))) for number, row in enumerate(cells, 1)])
        encoding, start = text_start(content)
        with open_text(content, encoding) as file:
            text = file.read()
        if start[0] in "{[":
            return LinkFile(document=parse_json(text))
        if _TETRAD.search(start):
            return LinkFile(tetrad=text)
        return LinkFile(rows=list(text_rows(content, encoding, find_separator(content, encoding))))


def links_in(
    rows: list[tuple[int, list[str]]],
    headings: Mapping[str, str],
    lone: bool = False,
    lone_kinds: Collection[str] = (),
) -> list[Link]:
    """The rows below the header. `headings` maps other columns' accepted names to their own.

    With `lone`, or where its "kind" is among `lone_kinds`, a row may fill only "from", and its "to" is empty.
    """
    headings = {**_ENDS, **headings}
    for top, (_, row) in enumerate(rows):
        header = [_heading(cell, headings) for cell in row]
        if {"from", "to"} <= set(header):
            rows = [
                (number, cells) for number, cells in rows[top + 1 :] if filled(cells) not in ([], filled(row))
            ]
            break
    else:
        found = next((filled(row) for _, row in rows if not is_note(row)), [])
        raise InputError(
            f"The file needs a header with 'from' and 'to', but starts with {listed(found)}.", "file"
        )
    if repeated := [name for name in header if name in headings and header.count(name) > 1]:
        raise InputError(f"The header has more than one column for {repeated[0]!r}.", "file")
    links = []
    for number, row in rows:
        if is_note(row) and (row[0].startswith("#") or (not lone and len(filled(row)[0].split()) > 2)):
            continue
        # Without quotation marks, 0,8 would pass for a probability of 0 and an 8 in the next column.
        split = any(
            name in headings and cell.strip() == "0" and after.strip().isdigit()
            for name, cell, after in zip(header, row, row[1:], strict=False)
        )
        if split or filled(row[len(header) :]):
            message = (
                f"Row {number} has more cells than it should. Put quotation marks round a cell such as 0,8."
            )
            raise InputError(message, "file")
        cells = {name: tidy(cell) for name, cell in zip(header, row, strict=False) if tidy(cell)}
        may_be_lone = lone or cells.get("kind", "").casefold() in lone_kinds
        if "from" not in cells or ("to" not in cells and not may_be_lone):
            unless = f", unless its kind is one of {listed(lone_kinds)}" if "kind" in cells else ""
            raise InputError(f"Row {number} needs both a 'from' and a 'to'{unless}.", "file")
        links.append(Link(f"Row {number}", {"to": "", **cells}))
    return links


def _heading(cell: str, headings: Mapping[str, str]) -> str:
    """A known heading, whatever its case and any unit in brackets; otherwise the cell as it is."""
    word = tidy(re.sub(r"[(\[].*|%", "", cell)).casefold().strip(" :*_")
    return headings.get(word, tidy(cell))
