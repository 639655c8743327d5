"""Finds columns that hold the same information: relabelled states, or numbers in other units."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from orienteer.tables.table import MISSING, Column, Table

_GLANCE = 128
_SPANS = (_GLANCE, 4096, None)
"""Most columns differ within their first rows, so few are ever compared in full."""


def with_copies_marked(table: Table) -> Table:
    fixed = {column.name for column in table.columns if column.fixed_kind}
    return marked_as_copies(
        table, {c: first for c, first in find_copies(table.columns).items() if c not in fixed}
    )


def marked_as_copies(table: Table, copies: Mapping[str, str]) -> Table:
    """`copies` gives the original of each. A copy of a copy is one of the original."""
    if not copies:
        return table
    warnings = [f"Column {copy!r} is a copy of {first!r}." for copy, first in sorted(copies.items())]
    columns = [
        replace(column, copy_of=first) if (first := copies.get(column.copy_of or column.name)) else column
        for column in table.columns
    ]
    return replace(table, columns=tuple(columns), warnings=(*table.warnings, *warnings))


def find_copies(columns: Iterable[Column]) -> dict[str, str]:
    """For each copy, the name of the column that it repeats: the first of those with the fewest digits."""
    groups = [[column for column in columns if len(column.states) != 1]]
    for span in _SPANS:
        alike = defaultdict(list)
        for number, group in enumerate(groups):
            for column in group:
                alike[number, len(column.states), _pattern(column, span)].append(column)
        groups = [group for group in alike.values() if len(group) > 1]
    groups = [sorted(group, key=lambda column: (not column.fixed_kind, _digits(column))) for group in groups]
    return {copy.name: first.name for first, *copies in groups for copy in copies}


def _digits(column: Column) -> int:
    """A logarithm or a square has more digits than the number that it was computed from."""
    if column.kind != "numeric":
        return 0
    distinct = np.unique(column.values[~np.isnan(column.values)])
    spelt = [f"{abs(value):.5e}"[:7].rstrip("0") for value in distinct[:: len(distinct) // 100 + 1]]
    return max(map(len, spelt), default=0)


def _steps(column: Column) -> bytes:
    """Where the first cells change or, of numbers, where they rise and where they fall."""
    before, after = column.values[:_GLANCE][:-1], column.values[1:_GLANCE]
    if column.kind != "numeric":
        return bytes((after == before).tobytes())
    return b"".join(sorted(((after > before).tobytes(), (after < before).tobytes())))


def _pattern(column: Column, span: int | None) -> bytes:
    """The first `span` cells in a form that does not depend on the column's labels or units."""
    if span == _GLANCE:
        return _steps(column)
    values = column.values[:span]
    if column.kind == "numeric":
        missing = np.isnan(values)
        ranks = np.unique(values[~missing], return_inverse=True)[1]
        return missing.tobytes() + min(ranks.tobytes(), (ranks.max(initial=0) - ranks).tobytes())
    cells = values.tobytes()
    by_first_row = bytes(sorted(range(len(column.states)), key=cells.find))
    renumbered = bytearray([MISSING]) * 256
    for rank, code in enumerate(code for code in by_first_row if code in cells):
        renumbered[code] = rank
    return cells.translate(renumbered)
