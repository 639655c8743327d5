"""What the searches for derived columns share: some of the rows, as numbers."""

from functools import lru_cache

import numpy as np

from orienteer.arrays import Floats, Integers, Mask
from orienteer.tables.numerals import parse_number
from orienteer.tables.table import MISSING, Column, are_whole


def some_rows(columns: list[Column], most: int) -> list[Column]:
    """Up to `most` rows in a random order, so that the first few are a fair sample too."""
    chosen = _drawn(len(columns[0].values), most)
    return [column.with_values(column.values.take(chosen)) for column in columns]


@lru_cache(maxsize=8)
def _drawn(rows: int, most: int) -> Integers:
    return np.random.default_rng(0).choice(rows, min(rows, most), replace=False)


def as_numbers(column: Column) -> Floats | None:
    """The cells of a numeric column, or of one whose states are numbers or truth values."""
    if column.kind == "numeric":
        return column.values
    lookup = _state_numbers(column.states) if column.ordered or len(column.states) == 2 else None
    return None if lookup is None else lookup[column.values]


@lru_cache(maxsize=256)
def _state_numbers(states: tuple[str, ...]) -> Floats | None:
    numbers = [{"false": 0.0, "true": 1.0}.get(s.casefold(), parse_number(s, ".")) for s in states]
    return None if None in numbers else np.array(numbers + [None] * (MISSING + 1 - len(states)), np.float64)


def middles(rows: Floats, share: float = 0.5) -> Floats:
    """A quantile of each row's cells that are not NaN; NaN if there are none."""
    ordered = np.sort(rows, axis=1)
    if not np.isnan(ordered[:, -1]).any():
        return ordered[:, int(share * (rows.shape[1] - 1))]
    seen = rows.shape[1] - np.isnan(rows).sum(1)
    return ordered[np.arange(len(rows)), (share * np.maximum(seen - 1, 0)).astype(int)]


def off_mode(values: Floats) -> Mask:
    """The rows that say something about a column: those without its commonest value."""
    distinct, counts = np.unique(values, return_counts=True)
    return np.asarray(values != distinct[counts.argmax()])


def is_code(column: Column) -> bool:
    """Whether numbers are close whole ones, as hours and codes are. A price that labels a shop is not."""
    if column.values.dtype != np.float64 or not are_whole(column.values):
        return False
    distinct = np.unique(column.values[~np.isnan(column.values)])
    return bool(len(distinct) and distinct[-1] - distinct[0] < 3 * len(distinct))
