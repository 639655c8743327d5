"""Finds the table in a sheet or a text file, among titles, notes, totals and empty rows."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from orienteer.errors import InputError
from orienteer.tables.names import listed, tidy
from orienteer.tables.numerals import is_number
from orienteer.tables.reading.labels import ALWAYS_MISSING, MISSING_AMONG_NUMBERS
from orienteer.tables.reading.settings import Settings

Row = Sequence[str]

_TOTAL = re.compile(r"(grand |sub)?totals?|sum|summe|gesamt|average|mean", re.IGNORECASE)
_FOOTER_ROWS = 6
_MARKS = {*ALWAYS_MISSING, *MISSING_AMONG_NUMBERS, "None"}


def filled(row: Row) -> list[str]:
    return list(filter(None, map(str.strip, row)))


def is_note(row: Row) -> bool:
    """Whether the row is a remark in words, and not a record."""
    cells = filled(row)
    if not cells or cells[0].startswith("# "):
        return True
    in_words = len(cells) == 1 and not re.search(r"[\t;|]\S", cells[0])
    return in_words and bool(re.search(r"^#|[^\W\d][ :]|\s[^\W\d]", cells[0]))


class Layout(NamedTuple):
    header: list[str]
    header_row: int
    """Counted from 1; 0 if the file has none."""
    body: int
    """The index of the first record."""
    warnings: list[str]


def find_layout(head: Sequence[Row], settings: Settings) -> Layout:
    """Where the header and the records are among a file's first rows, as found or as the user says."""
    stated = 0 if settings.names and settings.header_row is None else settings.header_row
    if stated and (stated > len(head) or not filled(head[stated - 1])):
        raise InputError(f"Row {stated} is empty, so it cannot be the header.", "header_row")
    top = stated - 1 if stated else find_header(head)
    above = skipped_warning("above the header", [row for row in head[:top] if list(row[:1]) != ["sep="]])
    header, body = ([""] * len(head[top]), top) if stated == 0 else (list(head[top]), first_record(head, top))
    records = [row for row in head[body:] if not is_note(row)]
    if stated is None:
        require_names(header, records[:60])
    if settings.names:
        used = [
            at for at in range(len(header)) if any(filled(row[at : at + 1]) for row in (header, *records))
        ]
        places = range(len(header)) if len(settings.names) == len(header) else used
        if len(settings.names) != len(places):
            raise InputError(
                f"The file has {len(used)} columns, but `names` has {len(settings.names)}.", "names"
            )
        for at, name in zip(places, settings.names, strict=True):
            header[at] = name
    remarks = skipped_warning("as remarks", head[top + 1 : body])
    return Layout(header, 0 if stated == 0 else top + 1, body, above + remarks)


def _is_title(rows: Sequence[Row], index: int, usual: int) -> bool:
    """Whether a row of several cells stands above a better header: a fuller one, or one after a gap."""
    below = [at for at in range(index + 1, min(index + 4, len(rows))) if len(filled(rows[at])) >= usual]
    if not below or (below[0] == index + 1 and len(filled(rows[index])) >= usual):
        return False
    better, records = rows[below[0]], [row for row in rows[below[0] + 1 :] if len(row) == len(rows[below[0]])]
    names = filled(better)
    if len(records) < 2 or len(set(names)) < len(names) or any(map(is_number, names)):
        return False
    columns = [(cell, set(cells)) for cell, *cells in zip(better, *records, strict=True) if cell.strip()]
    if any(cell in cells or cell.strip() in _MARKS for cell, cells in columns):
        return False
    # A record's cell would be like those below it, which are numbers or a few labels.
    return any(
        2 * sum(map(is_number, cells)) > len(cells) or 5 * len(cells) < len(records) for _, cells in columns
    )


def find_header(rows: Sequence[Row]) -> int:
    """The index of the header among a file's first rows: the first that is about as full as the records."""
    counts = sorted(len(filled(row)) for row in rows if not is_note(row))
    usual = counts[(len(counts) - 1) * 3 // 4] if counts else 1
    first_full = next((index for index, row in enumerate(rows) if len(filled(row)) >= usual), 0)
    last_gap = max((index for index in range(first_full) if not filled(rows[index])), default=-1)
    for index, row in enumerate(rows):
        cells = filled(row)
        if not cells or (cells[0].startswith("# ") and len(cells) != usual):
            continue
        if len(row) == usual == len(cells) + 1 and not row[0].strip():
            return index  # row numbers have no heading
        # Such as "Exported by: | the lab".
        padded_pair = min(usual, len(row)) > 2 and row[0].strip()
        labelled_value = len(cells) == 2 and (cells[0].endswith(":") or padded_pair)
        if (
            index > last_gap
            and 2 * len(cells) > usual
            and not labelled_value
            and not _is_title(rows, index, usual)
        ):
            return index
    for index, row in enumerate(rows):
        if filled(row):
            return index
    raise InputError("The file is empty.", "file")


def first_record(rows: Sequence[Row], header: int) -> int:
    """The index of the row after the header, or of the next one if that row only gives units."""
    below = rows[header + 1 :]
    if len(below) < 5 or any(len(row) != len(below[0]) for row in below[:5]):
        return header + 1
    if filled(below[0]) and set(filled(below[0])) <= {"-", "\u2013"}:
        return header + 2
    if any(map(is_number, below[0])):
        return header + 1
    above_numbers = {
        cells[0].strip() for cells in zip(*below[:5], strict=True) if all(map(is_number, cells[1:]))
    }
    units = above_numbers - _MARKS
    recurs = any(units.intersection(row) for row in below[1:])
    return header + (2 if units and not recurs else 1)


def require_names(header: Row, records: Sequence[Row]) -> None:
    """Refuse a header that is really the first record."""
    names = filled(header)
    if all(name.isdecimal() and len(name) < 10 for name in names) and all(
        int(a) < int(b) for a, b in pairwise(names)
    ):
        return  # numbered columns, or years
    others = [row for row in records if list(row) != list(header) and len(row) == len(header)]
    # In a table of ticks, a column holds its own name or nothing.
    below = [{row[at] for row in others} - {""} for at in range(len(header))]
    repeated = [
        cell in cells and len(cells) > 1 for cell, cells in zip(header, below, strict=True) if cell.strip()
    ]
    like_data = sum(is_number(name) or again for name, again in zip(names, repeated, strict=True))
    if 3 * like_data > 2 * len(names):
        raise InputError(
            f"The first row ({listed(names, 4)}) looks like data. "
            "Give the table a header whose names differ from the values below them, or give `names`.",
            "file",
        )


def skipped_warning(what: str, rows: Sequence[Row]) -> list[str]:
    texts = [" ".join(filled(row)) for row in rows if filled(row)]
    return [f"Skipped {what}: {listed(texts, 3)}."] if texts else []


def keep_records(header: list[str], columns: list[Any]) -> list[str]:
    """Remove empty rows and columns, repeated headers and the footer, in place. Returns warnings."""
    for index in reversed(range(len(header))):
        if not tidy(header[index]) and pc.all(_equals(columns[index], ""), min_count=0).as_py():
            del header[index], columns[index]
    if not columns or not len(columns[0]):
        return []
    keep = np.ones(len(columns[0]), bool)
    keep[_rows_equal_to([""] * len(header), columns)] = False
    repeats = _rows_equal_to(header, columns)
    # A record can spell the header, as in Rain, Wet. Its cells then occur in other records too.
    if len(repeats) and all(
        _count(column, name) > len(repeats) for column, name in zip(columns, header, strict=True)
    ):
        repeats = repeats[:0]
    keep[repeats] = False
    footer: list[Row] = []
    for last in np.flatnonzero(keep)[: -_FOOTER_ROWS - 1 : -1].tolist():
        row = ["" if (cell := column[last].as_py()) is None else str(cell) for column in columns]
        if not ((len(row) > 1 and row[0].strip() and is_note(row)) or _is_total(row, columns)):
            break
        footer.insert(0, row)
        keep[last] = False
    if not keep.all():
        for index, column in enumerate(columns):
            columns[index] = column.filter(keep)
    repeated = ["Skipped rows that repeat the header."] if len(repeats) else []
    return repeated + skipped_warning("below the table", footer)


def _is_total(row: Row, columns: list[Any]) -> bool:
    """Whether the row starts with a word such as "Total" that its column holds nowhere else."""
    at = next((at for at, cell in enumerate(row) if cell.strip()), 0)
    word = row[at].strip()
    return bool(_TOTAL.fullmatch(word.rstrip(":"))) and _count(columns[at], word) == 1


def _rows_equal_to(row: Row, columns: list[Any]) -> Any:
    """Each column looks only at the rows that matched so far, which are usually none."""
    matches = np.flatnonzero(_equals(columns[0], row[0].strip()))
    for cell, column in zip(row[1:], columns[1:], strict=True):
        if len(matches):
            matches = matches[np.asarray(_equals(column.take(matches), cell.strip()))]
    return matches


def _count(column: Any, text: str) -> int:
    return int(pc.sum(_equals(column, text.strip()), min_count=0).as_py())


def _equals(column: Any, text: str) -> Any:
    if column.type in (pa.float64(), pa.int64()):
        return pc.and_(column.is_null(), not text)
    return pc.equal(pc.utf8_trim_whitespace(column.cast(pa.string())), text)
