"""Small facts about a column's values, which reading and planning share."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from orienteer.arrays import Floats, Mask
from orienteer.tables.limits import MAX_STATES
from orienteer.tables.numerals import parse_number
from orienteer.tables.table import MISSING, Column


def are_whole(numbers: Floats) -> bool:
    """Whether those that are not missing have no fractions. Mostly the first one shows that they have."""
    if len(numbers) and numbers.item(0) % 1 > 0:
        return False
    return not np.count_nonzero(numbers > np.floor(numbers))


def has_at_most(numbers: NDArray[Any], distinct: float) -> bool:
    """Whether no more different numbers occur, apart from NaN."""
    ordered = np.sort(numbers)
    return bool(np.count_nonzero(ordered[1:] > ordered[:-1]) + 1 <= distinct)


def numbered(values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The place of each number among the different ones, or -1 for NaN, and those numbers in order."""
    if (
        values.min() >= 0
        and values.max() < MAX_STATES
        and ((small := values.astype(np.uint8)) == values).all()
    ):
        cells = small.tobytes()
        distinct = bytes([number for number in range(small.max() + 1) if number in cells])
        places = cells.translate(bytes.maketrans(distinct, bytes(range(len(distinct)))))
        return np.frombuffer(places, np.uint8), np.frombuffer(distinct, np.uint8)
    return pd.factorize(values, sort=True)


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
