"""Columns as a few standardised numbers each, on which dependence between rows is measured."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats, Integers, Mask
from orienteer.tables.table import MISSING, Column


def standardised(values: Floats) -> Floats:
    """With mean 0 and spread 1, wild cells pulled in, and 0 where a cell is missing."""
    seen = ~np.isnan(values)
    if not seen.any():
        return np.zeros(len(values))
    ordered = np.sort(values[seen][:: len(values) // 5000 + 1])
    low, high = ordered[int(0.02 * len(ordered))], ordered[int(0.98 * (len(ordered) - 1))]
    reach = (high - low) or (ordered[-1] - ordered[0]) or 1.0
    tame = ((values - low) / reach).clip(-0.5, 1.5)
    tame = np.where(seen, tame - tame[seen].mean(), 0)
    return np.asarray(tame / (tame.std() or 1.0))


def scaled(values: Floats) -> Floats:
    """Near 1 in size, and with no cell so wild that it would drag its whole unit or season along."""
    seen = np.sort(values[~np.isnan(values)])
    if not len(seen):
        return values
    low, high = seen[round(0.01 * (len(seen) - 1))], seen[round(0.99 * (len(seen) - 1))]
    reach = (high - low) or (seen[-1] - seen[0]) or 1.0
    return np.asarray(((values - low) / reach).clip(-1, 2))


def as_floats(column: Column, state: int | None = None) -> Floats:
    """Its numbers, the codes of its states, or whether it has one `state`."""
    if not column.states:
        return column.values
    return np.where(
        column.values == MISSING, np.nan, column.values if state is None else column.values == state
    )


def readings(column: Column, most: int = 3) -> list[Floats]:
    """A number or a flag as it is; any other category as flags for its commonest states."""
    if len(column.states) <= 2:
        return [as_floats(column)]
    counts = np.bincount(column.values, minlength=MISSING + 1)[: len(column.states)]
    flags = [as_floats(column, state) for state in np.argsort(-counts, kind="stable")[:most].tolist()]
    return [as_floats(column), *flags[:-1]] if column.ordered else flags


def signals(columns: Sequence[Column], most: int = 3) -> tuple[Floats, Integers]:
    """A row of the result for each reading, and the column that each is of."""
    found = [
        (at, standardised(cells)) for at, column in enumerate(columns) for cells in readings(column, most)
    ]
    return np.stack([cells for _, cells in found]), np.array([at for at, _ in found])


def codes_of(values: NDArray[Any], gaps: Mask) -> Integers:
    """Labels as 0, 1, 2 and so on, in their order. Each missing cell is a label of its own."""
    codes = np.zeros(len(values), np.intp)
    distinct, codes[~gaps] = np.unique(values[~gaps], return_inverse=True)
    codes[gaps] = len(distinct) + np.arange(np.count_nonzero(gaps))
    return codes


def group_means(values: Floats, groups: Integers, size: int = 0) -> Floats:
    """NaN for a group in which all are missing."""
    seen = ~np.isnan(values)
    counts = np.bincount(groups, seen, size)
    return np.asarray(np.bincount(groups, np.where(seen, values, 0), size) / np.where(counts, counts, np.nan))
