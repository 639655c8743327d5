"""Parts what the rows of a unit share, its lasting level, from how they differ."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from orienteer.arrays import Floats, Integers
from orienteer.tables.rows.signals import as_floats, group_means, readings, scaled, standardised
from orienteer.tables.rows.timeline import Rows
from orienteer.tables.table import MISSING, Column, gaps

MANY_UNITS = 13
"""Fewer units, or periods, than this can stay in the graph as an ordinary category."""


def half_differences(cells: Floats, rows: Rows) -> tuple[Floats, Integers]:
    """For each unit, how the means of its two halves differ, scaled to vary as its whole mean would."""
    assert rows.units is not None
    sizes = np.bincount(rows.units)
    halves = np.stack([group_means(each, rows.halves, 2 * len(sizes)) for each in cells])
    balance = np.sqrt((sizes // 2) * (sizes - sizes // 2)) / np.maximum(sizes, 1)
    return np.nan_to_num(halves[:, ::2] - halves[:, 1::2]) * balance, sizes


def borrowed_means(cells: Floats, rows: Rows) -> Floats:
    """What to add back to short series from which their own means were taken.

    A mean holds chance as well as the unit's level. Without that chance, each row seems to push the next the
    other way (Nickell's bias). Another unit's half difference varies in the same way, and holds no level.
    """
    assert rows.units is not None
    differences, sizes = half_differences(cells, rows)
    by_size = np.argsort(sizes, kind="stable")
    donors = np.empty(len(sizes), np.intp)
    donors[by_size] = np.roll(by_size, -1)
    signs = np.random.default_rng(1).choice([-1.0, 1.0], len(sizes))
    return np.asarray((differences[:, donors] * signs * np.sqrt(sizes[donors] / sizes))[:, rows.units])


def has_levels(column: Column, rows: Rows) -> bool:
    """Whether units differ in it by more than chance and its persistence would explain."""
    assert rows.units is not None
    cells = np.stack([standardised(each) for each in readings(column)])
    differences, sizes = half_differences(cells, rows)
    several = sizes > 1
    means = np.stack([group_means(each, rows.units) for each in cells])[:, several]
    between, within = (each**2 @ sizes[several] for each in (means, differences[:, several]))
    enough = (1 if rows.steps is None else 1.4) * (1 + 6 / max(1, int(several.sum())) ** 0.5)
    return bool((between > enough * within).any())


def without_levels(columns: Sequence[Column], rows: Rows) -> list[Column]:
    """Each row against its unit's mean. A category in which units differ becomes a number for that."""
    assert rows.units is not None
    units = rows.units
    uneven = [has_levels(column, rows) for column in columns]
    if not any(uneven):
        return list(columns)

    def centred(values: Floats) -> Floats:
        return np.asarray(values - group_means(values, units)[units])

    changed = [at for at, column in enumerate(columns) if uneven[at] or not column.states]
    options = [[centred(scaled(each)) for each in readings(column, 8)] for column in columns]
    cells = np.stack(
        [_most_telling(options, at) if not columns[at].ordered else options[at][0] for at in changed]
    )
    if rows.steps is not None:
        periods = np.maximum(rows.steps, 0)
        shared = np.stack([group_means(each, periods)[periods] for each in cells])
        own = cells - shared * (len(units) >= MANY_UNITS * len(np.unique(periods)))
        cells = cells + borrowed_means(own, rows)
    else:
        sizes = np.bincount(units)[units]
        cells = cells * np.sqrt(sizes / np.maximum(sizes - 1, 1))
    numbers = dict(zip(changed, cells, strict=True))
    return [_as_number(column, numbers[at]) if at in numbers else column for at, column in enumerate(columns)]


def _most_telling(options: list[list[Floats]], at: int) -> Floats:
    """The state of a category that goes most with any other column."""
    if len(options[at]) == 1 or len(options) == 1:
        return options[at][0]
    own = np.stack([standardised(each[:20_000]) for each in options[at]])
    others = [
        standardised(each[:20_000]) for other, some in enumerate(options) if other != at for each in some
    ]
    return options[at][int(np.abs(own @ np.stack(others).T).max(1).argmax())]


def _as_number(column: Column, values: Floats) -> Column:
    return replace(column, kind="numeric", values=values, states=(), ordered=False, cuts=())


def one_row_each(column: Column, units: Integers, is_trait: bool) -> Column:
    """A unit's trait, or its usual value of a column that varies."""
    size = int(units.max()) + 1
    if is_trait:
        seen = np.flatnonzero(~gaps(column))
        values = np.full(size, MISSING if column.states else np.nan, column.values.dtype)
        values[units[seen]] = column.values[seen]
        return column.with_values(values)
    if not column.states or column.ordered or len(column.states) == 2:
        return _as_number(column, group_means(scaled(as_floats(column)), units))
    pairs, counts = np.unique(units * (MISSING + 1) + column.values, return_counts=True)
    mixed = np.random.default_rng(0).random(len(pairs))
    pairs = pairs[np.argsort(np.where(pairs % (MISSING + 1) == MISSING, -1, counts + mixed))]
    values = np.full(size, MISSING, np.uint8)
    values[pairs // (MISSING + 1)] = pairs % (MISSING + 1)
    return column.with_values(values)
