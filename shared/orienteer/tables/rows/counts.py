"""Tables in which each row stands for a number of cases."""

from dataclasses import replace

import numpy as np

from orienteer.arrays import Floats, Integers
from orienteer.errors import InputError
from orienteer.tables.binning import numbers_of
from orienteer.tables.limits import MAX_EXPANDED_CELLS, MAX_EXPANDED_ROWS
from orienteer.tables.reading.kinds import from_labels, from_numbers
from orienteer.tables.table import MISSING, Column, Table
from orienteer.tables.values import are_whole, as_numbers, is_code

_GLANCE = 300


def find_count(table: Table) -> str | None:
    """A column of whole numbers, beside which no combination of the other columns occurs twice.

    Among ordinary rows some would, unless they are too varied to. Such varied rows are taken as counted only
    if they run from the commonest down to a tail of ones, as `value_counts` writes them.
    """
    columns = [c for c in table.columns if len(c.values) and c.kind not in ("empty", "constant")]
    if len(columns) < 3 or table.rows < 4 or any(column.kind == "date" for column in columns):
        return None
    counters = [(column, cells) for column in columns if (cells := _as_counts(column)) is not None]
    if not counters:
        return None
    # Row numbers would make any rows differ.
    keys = [column for column in columns if column.kind != "identifier"]
    found = [
        (evidence, column.name)
        for column, counts in counters
        if (evidence := _evidence(counts, [key for key in keys if key is not column]))
    ]
    return max(found)[1] if found else None


def _evidence(counts: Floats, keys: list[Column]) -> float:
    """How many pairs of rows would be expected to match, if none does and all else fits. Otherwise 0."""
    falling = counts[-1] > 0 and (counts[1:] <= counts[:-1]).all()
    if len(keys) < 2 or not all(key.states or (falling and is_code(key)) for key in keys):
        return 0
    rows = len(counts)
    matches = rows * (rows - 1) / 2 * float(np.prod([_chance_of_a_match(key) for key in keys]))
    whole_grid = rows >= 0.7 * np.prod([float(len(key.states) or rows) for key in keys])
    if falling:
        tail = np.mean(counts == 1) > 0.5 and counts[0] > 1
        plausible = tail or (counts[0] >= 5 and (whole_grid or matches > 5))
    else:  # a designed experiment has a row for each setting too, but its settings are mostly numbers
        varied = len(np.unique(counts)) >= min(8, 0.7 * rows) and counts.max() >= max(10, 4 * counts.min())
        words = sum(len(key.states) == 2 or as_numbers(key) is None for key in keys)
        plausible = varied and 2 * words > len(keys) and (whole_grid or matches > 12)
    return 1 + matches if plausible and _all_differ(keys) else 0


def _as_counts(column: Column) -> Floats | None:
    if column.states:
        # Few different counts come only in the order of `value_counts`, or in a tiny table.
        if not column.ordered or len(column.states) < 3:
            return None
        head = column.values[:_GLANCE]
        if len(head) > 40 and (head[0] != len(column.states) - 1 or (head[1:] > head[:-1]).any()):
            return None
    elif column.values.dtype != np.float64:
        return None
    cells = as_numbers(column) if column.states else column.values
    return cells if cells is not None and _are_counts(cells) else None


def _are_counts(cells: Floats) -> bool:
    return are_whole(cells[:20]) and bool(cells.min() >= 0) and are_whole(cells)


def _chance_of_a_match(column: Column) -> float:
    """That two rows have the same value."""
    cells = column.values[:: len(column.values) // 2000 + 1]
    counts = np.unique(cells, return_counts=True)[1]
    return float(counts @ (counts - 1) / (len(cells) * (len(cells) - 1)))


def _all_differ(columns: list[Column]) -> bool:
    for span in (5000, None):
        key = np.zeros(len(columns[0].values[:span]), np.uint64)
        for column in columns:
            codes = np.unique(column.values[:span], return_inverse=True)[1].astype(np.uint64)
            key = key * np.uint64(0x9E3779B97F4A7C15) + codes  # a hash, which may overflow
        if len(np.unique(key)) < len(key):
            return False
    return True


def expanded(table: Table, count: str, width: int) -> Table:
    """A row for each case, in no order and without the count, as if the table had been read that way.

    Past the limit for a table of this `width`, all counts shrink in proportion.
    """
    counts = numbers_of(table.by_name[count], "count")
    if not _are_counts(counts) or not 0 < counts.sum() < np.inf:
        raise InputError(f"Column {count!r} cannot be the count: it needs whole numbers from 0 up.", "count")
    total = int(counts.sum())
    most = min(MAX_EXPANDED_ROWS, MAX_EXPANDED_CELLS // max(1, width))
    note = f"Column {count!r} is taken as the count: each row stands for that many cases, {total:,} in all."
    if total > max(most, table.rows):
        counts = np.diff(np.rint(np.cumsum(counts) * (max(most, table.rows) / total)), prepend=0)
        note += f" They were scaled down to {int(counts.sum()):,}."
    rows = np.random.default_rng(0).permutation(np.repeat(np.arange(table.rows), counts.astype(np.intp)))
    columns = tuple(_repeated(column, rows) for column in table.columns if column.name != count)
    return Table(
        columns,
        len(rows),
        (*table.warnings, f"{note} If it is no count, set `count` to false."),
        table.source,
    )


def _repeated(column: Column, rows: Integers) -> Column:
    """Kinds are decided again, since values now repeat and those that count for nothing are gone."""
    if not len(column.values):
        return column
    cells = column.values[rows]
    if column.states and column.kind != "date":
        codes = np.where(cells == MISSING, -1, cells.astype(np.int16))
        again = from_labels(column.name, codes, column.states, declared=True, in_order=column.ordered)
    elif column.kind == "numeric" and not column.fixed_kind:
        again = from_numbers(column.name, cells)
    else:
        return column.with_values(cells)
    return replace(column, kind=again.kind, values=again.values, states=again.states, ordered=again.ordered)
