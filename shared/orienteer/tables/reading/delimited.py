"""Reads CSV and TSV. The first rows settle the layout, and Arrow parses the rest on all cores."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from orienteer.errors import InputError
from orienteer.tables.limits import HEAD_ROWS, MAX_LINE_LENGTH, check_shape
from orienteer.tables.names import column_names
from orienteer.tables.numerals import FEW_NUMBERS, decimal_mark
from orienteer.tables.reading.frames import from_columns
from orienteer.tables.reading.labels import ALWAYS_MISSING, MISSING_AMONG_NUMBERS
from orienteer.tables.reading.layout import (
    Row,
    filled,
    find_layout,
    is_note,
    keep_records,
    skipped_warning,
)
from orienteer.tables.reading.settings import Settings
from orienteer.tables.reading.sources import Source, open_arrow, open_text
from orienteer.tables.table import Table

_SEPARATORS = "\t;,|"
_MARKS = [*ALWAYS_MISSING, *MISSING_AMONG_NUMBERS]
_LABELS = pa.dictionary(pa.int32(), pa.string())
_THOUSANDS = {".": ",", ",": "."}
_SAMPLE_ROWS = 60
_MOST_NOTES = 20
_END = "\ud800"
"""Follows the last line. No decoded text holds it, so in a cell it shows that a quotation ran to the end."""


def read_delimited(source: Source, encoding: str, settings: Settings) -> Table:
    separator = find_separator(source, encoding)
    ends, head = zip(*islice(text_rows(source, encoding, separator), HEAD_ROWS), strict=True)
    header, header_row, body, warnings = find_layout(head, settings)
    records = [row for row in head[body : body + _SAMPLE_ROWS] if not is_note(row)]
    check_shape(0, len(header))
    # The header and the records may differ in separators at the end of the line.
    width = len(records[0]) if records else len(header)
    if not filled(header[width:]) and not any(filled(row[len(header) :]) for row in records):
        header = (header + [""] * width)[:width]

    samples = [set(cells) for cells in zip(*(row for row in records if len(row) == len(header)), strict=True)]
    decimal = (
        settings.decimal or decimal_mark(sorted(set().union(*samples))) or ("." if separator == "," else None)
    )
    numeric = {at for at, cells in enumerate(samples) if _promise_numbers(cells, decimal)}
    columns, notes = _parse(source, encoding, separator, (0, *ends)[body], len(header), numeric, decimal)

    warnings += _swallowed_rows(columns, separator)
    warnings += skipped_warning("as remarks", notes) + keep_records(header, columns)
    for at in range(len(columns)):
        if columns[at].type == pa.string():
            columns[at] = _numbers_if_possible(columns[at], decimal)
    table = from_columns(column_names(header), columns, decimal)
    read_as = {"format": "csv", "encoding": encoding.replace("_", "-"), "separator": separator}
    return replace(table, warnings=tuple(warnings), source=read_as | {"header_row": header_row})


def find_separator(source: Source, encoding: str) -> str:
    with open_text(source, encoding) as file:
        text = "\n".join(file.read(2**17).split("\n", HEAD_ROWS)[:HEAD_ROWS])
    if stated := re.match(r'\s*"?sep=([^\w"\r\n])', text):
        return stated[1]
    lines = [line for line in re.sub(r'"[^"]*"|[\'"\\\0]', "x", text).splitlines() if line.strip()]
    sample = "\n".join([line[:1000] for line in lines if not line.startswith("# ")][:30])
    candidates = [separator for separator in _SEPARATORS if separator in sample]
    if len(candidates) > 1:
        import clevercsv  # slow to load, and most files leave no choice

        dialect = clevercsv.Sniffer().sniff(sample, candidates)
        if not dialect or not dialect.delimiter:
            raise InputError(f"Cannot tell which of {candidates} separates the columns.", "file")
        return str(dialect.delimiter)
    spaced = all(" " in line.strip() for line in sample.splitlines())
    return candidates[0] if candidates else " " if spaced else ","


def text_rows(source: Source, encoding: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of the line on which it ends."""
    with open_text(source, encoding) as file:
        lines = chain(iter(lambda: _bounded(file.readline(MAX_LINE_LENGTH)), ""), [_END])
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")
        start = 1
        try:
            for row in reader:
                if row == [_END]:
                    return
                if row and row[-1].endswith(_END):
                    raise csv.Error
                yield reader.line_num, row
                start = reader.line_num + 1
        except csv.Error as error:
            message = f"Line {start} opens a quotation mark that is not closed, or holds a very long cell."
            raise InputError(message, "file") from error


def _bounded(line: str) -> str:
    if len(line) >= MAX_LINE_LENGTH:
        raise InputError(f"A line is longer than the limit of {MAX_LINE_LENGTH:,} characters.", "file")
    return line


def _plain_number(decimal: str | None) -> str:
    """A pattern for the numbers that Arrow can convert by itself, or once thousands separators are gone."""
    whole = "0|[1-9][0-9]{0,14}"
    if decimal is None:
        return f"^ *-?({whole}) *$"
    grouped = f"[1-9][0-9]{{0,2}}([{_THOUSANDS[decimal]}][0-9]{{3}})+"
    return f"^ *-?({whole}|{grouped})([{decimal}][0-9]+)?([eE][-+]?[0-9]+)? *$"


def _promise_numbers(cells: set[str], decimal: str | None) -> bool:
    numbers = cells.difference(_MARKS)
    return len(numbers) > FEW_NUMBERS and all(map(re.compile(_plain_number(decimal)).match, numbers))


def _parse(
    source: Source,
    encoding: str,
    separator: str,
    skip: int,
    width: int,
    numeric: set[int],
    decimal: str | None,
) -> tuple[list[Any], list[Row]]:
    """The columns below the header, and the remarks that stood among the records."""
    notes: list[Row] = []
    ragged: list[Any] = []

    def on_odd_row(row: Any) -> str:
        cells = row.text.split(separator)
        if is_note(cells) and len(notes) < _MOST_NOTES:
            notes.extend([cells] if filled(cells) and not row.text.startswith("#") else [])
            return "skip"
        ragged.append(row)
        return "error"

    def read(number_type: Any, odd_row_handler: Any) -> list[Any]:
        types = {str(at): number_type if at in numeric else _LABELS for at in range(width)}
        with open_arrow(source) as file:
            return pyarrow.csv.read_csv(
                file,
                pyarrow.csv.ReadOptions(
                    column_names=list(types),
                    skip_rows=skip,
                    encoding="utf8" if encoding == "utf_8" else encoding,
                    block_size=MAX_LINE_LENGTH,
                    use_threads=odd_row_handler is None,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=separator, newlines_in_values=True, invalid_row_handler=odd_row_handler
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=types, null_values=_MARKS, decimal_point=decimal or "."
                ),
            ).columns

    try:
        columns = read(pa.float64() if decimal else pa.int64(), None)
    except pa.ArrowInvalid:
        try:  # something is out of line, so read again with more care
            columns = read(pa.string(), on_odd_row)
        except pa.ArrowInvalid as error:
            raise _fault(source, encoding, separator, skip, width, ragged, error) from error
    last = columns[-1][-1].as_py() if len(columns[-1]) else None
    if isinstance(last, str) and "\n" in last:  # an open quotation mark swallows the rest of the file
        for _ in text_rows(source, encoding, separator):
            pass
    return columns, notes


def _swallowed_rows(columns: list[Any], separator: str) -> list[str]:
    """Two stray quotation marks make one cell of all the rows between them, and the file is still valid."""
    texts = [
        chunk.dictionary if column.type == _LABELS else chunk
        for column in columns
        if column.type in (_LABELS, pa.string())
        for chunk in column.chunks
    ]
    cells = pa.chunked_array(texts, pa.string())
    for cell in cells.filter(pc.match_substring(cells, "\n"))[:1000].to_pylist() if len(columns) > 2 else ():
        inner = cell.splitlines()[1:-1]
        if inner and 2 * sum(line.count(separator) == len(columns) - 1 for line in inner) > len(inner):
            return [
                f"One cell, which starts {cell[:40]!r}, holds {len(inner) + 2} lines that look like rows. "
                "If they are rows, remove the quotation marks before and after them."
            ]
    return []


def _fault(
    source: Source, encoding: str, separator: str, skip: int, width: int, ragged: list[Any], error: Exception
) -> InputError:
    """Arrow counts rows and not lines, so look for the line at fault."""
    records = 0
    for line, row in text_rows(source, encoding, separator):
        records += line > skip and bool(row)
        if line > skip and len(row) != width and not is_note(row):
            cells = "1 cell" if len(row) == 1 else f"{len(row)} cells"
            return InputError(
                f"Line {line} has {cells} but the header has {width}: {separator.join(row)[:80]!r}. "
                f"A cell that holds {separator!r} needs quotation marks round it.",
                "file",
            )
    if ragged:
        return InputError(
            f"This row does not have the header's {width} cells: {ragged[0].text[:80]!r}.", "file"
        )
    return InputError(f"The file cannot be read: {error}" if records else "The table has no rows.", "file")


def _numbers_if_possible(column: Any, decimal: str | None) -> Any:
    """Spares a column of plain numbers the slower reading of each distinct cell."""
    cells = pc.utf8_trim_whitespace(column)
    cells = pc.if_else(pc.is_in(cells, pa.array(_MARKS)), None, cells)
    if not pc.all(pc.match_substring_regex(cells, _plain_number(decimal))).as_py():
        return column
    if decimal:
        cells = pc.replace_substring(pc.replace_substring(cells, _THOUSANDS[decimal], ""), decimal, ".")
    return cells.cast(pa.float64())
