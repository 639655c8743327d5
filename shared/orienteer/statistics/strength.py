"""The sign and strength of a graph's links: a partial correlation, given the effect's other causes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from orienteer.arrays import Floats, Integers, Nodes, Singles
from orienteer.compiled import bare_kernel
from orienteer.statistics.products import fill_products, invert_part, total
from orienteer.tables.table import Column

MOST_ROWS = 2000
_MOST_STATES = 12
_YES = ("yes", "y", "true", "t")
_CLEAR = 4.0
"""The least chi-square of a slope whose sign is given."""
_STRAIGHT = 0.5
"""The least share of a link that a slope must carry to be called its sign. A U has none."""
_RIDGES = (1e-8, 1e-6)
"""As a share of the variance, for a category's features and for a number's. The sums of the first are whole
and exact, while those of the second are rounded to single precision."""


class Strength(NamedTuple):
    sign: int | None
    """1 if the effect rises with the cause, and -1 if it falls. None if neither, or states have no order."""
    size: float
    """From 0 to 1."""


def link_strengths(columns: Sequence[Column], links: Sequence[tuple[int, int]]) -> list[Strength]:
    """The strength of each link (cause, effect), given the other links into the same effect.

    The columns must have no missing cell.
    """
    if not links:
        return []
    cells, shown = _described(columns)
    widths = np.array([len(column.states) - 1 if column.states else 2 for column in columns])
    widths = widths.clip(1, _MOST_STATES - 1)
    causes, effects = np.array(links).T
    order = effects.argsort(kind="stable")
    widest = int(np.bincount(effects, widths[causes]).max()) + _MOST_STATES
    room = np.empty((widest, cells.shape[1]), np.float32), np.empty((widest, widest)), np.empty((2, widest))
    signs, sizes = found = np.empty((2, len(links)))
    ends = np.array([causes[order], effects[order], order])
    measure_links(cells, shown, widths, ends, *room, np.empty((2, 2 * _MOST_STATES, 2 * _MOST_STATES)), found)
    ordered = [_has_order(column) for column in columns]
    return [
        Strength(int(sign) if sign and ordered[cause] and ordered[effect] else None, size)
        for (cause, effect), sign, size in zip(links, signs.tolist(), sizes.round(3).tolist(), strict=True)
    ]


def _has_order(column: Column) -> bool:
    yes_or_no = len(column.states) == 2 and column.states[1].casefold() in _YES
    return column.kind == "numeric" or column.ordered or yes_or_no


def _described(columns: Sequence[Column]) -> tuple[Singles, Singles]:
    """Some rows' cells, and for each column the states that get an indicator, which are NaN for a number.

    A number is kept within bounds, and measured from its median.
    """
    stride = -(-len(columns[0].values) // MOST_ROWS)
    cells = np.empty((len(columns), len(columns[0].values[::stride])), np.float32)
    shown = np.tile(np.arange(1, _MOST_STATES, dtype=np.float32), (len(columns), 1))
    for at, column in enumerate(columns):
        if column.states:
            cells[at] = values = column.values[::stride]
            if len(column.states) > _MOST_STATES:
                shown[at] = np.argsort(-np.bincount(values, minlength=256), kind="stable")[1:_MOST_STATES]
    if numeric := [at for at, column in enumerate(columns) if not column.states]:
        numbers = np.array([columns[at].values[::stride] for at in numeric])
        few = np.sort(numbers[:, :: cells.shape[1] // 500 + 1])
        edge = few.shape[1] // 200
        low, middle, high = few.T[[edge, few.shape[1] // 2, -1 - edge], :, None]
        if (flat := (low == high)[:, 0]).any():
            low[flat], high[flat] = numbers[flat].min(1, keepdims=True), numbers[flat].max(1, keepdims=True)
        numbers.clip(low, high, out=numbers)
        numbers -= middle
        numbers *= 1 / np.where(low < high, high - low, 1)
        cells[numeric], shown[numeric] = numbers, np.nan
    return cells, shown


@bare_kernel
def measure_links(
    cells: Singles,
    shown: Singles,
    widths: Integers,
    ends: Nodes,
    rows: Singles,
    products: Floats,
    notes: Floats,
    blocks: Floats,
    found: Floats,
) -> None:
    """Each link's sign, or 0, and its size. `ends` has their causes, effects and places, effect by effect."""
    precision, covariance, start = blocks[0], blocks[1], 0
    while start < ends.shape[1]:
        effect, end = ends[1, start], start
        own = size = widths[effect] if shown[effect, 0] >= 0 else 1
        _write_features(cells[effect], shown[effect], rows, notes, 0, own)
        while end < ends.shape[1] and ends[1, end] == effect:
            cause = ends[0, end]
            _write_features(cells[cause], shown[cause], rows, notes, size, widths[cause])
            size, end = size + widths[cause], end + 1
        fill_products(rows, size, products)
        for a in range(size):
            for b in range(size):
                products[a, b] -= notes[0, a] * notes[0, b] / rows.shape[1]
            products[a, a] += notes[1, a] * products[a, a] + 1e-100
        invert_part(products, size, 0, size)
        skipped = 0
        for link in range(start, end):
            both = own + widths[ends[0, link]]
            for a in range(both):
                for b in range(both):
                    value = products[a + skipped * (a >= own), b + skipped * (b >= own)]
                    precision[a, b] = covariance[a, b] = value
            invert_part(covariance, both, 0, both)
            trace = float(own - both)  # Hotelling's
            for a in range(own, both):
                for b in range(own, both):
                    trace += covariance[a, b] * precision[a, b]
            share, along = trace / (1 + trace) if trace > 0 else 0.0, covariance[0, own]
            straight = along * along / (covariance[0, 0] * covariance[own, own])
            clear = straight * rows.shape[1] >= _CLEAR and straight >= _STRAIGHT * share
            found[0, ends[2, link]] = clear * (1 if along > 0 else -1)
            found[1, ends[2, link]], skipped = share**0.5, skipped + both - own
        start = end


@bare_kernel
def _write_features(
    cells: Singles, shown: Singles, rows: Singles, notes: Floats, first: int, count: int
) -> None:
    """Rows that describe a column, of which the first rises with it. `notes` gets their sums and ridges."""
    for feature in range(count):
        row, state = rows[first + feature], shown[feature]
        for at in range(len(row)):
            value = cells[at]
            row[at] = value if not feature else np.float32(value == state) if state >= 0 else abs(value)
        notes[0, first + feature], notes[1, first + feature] = total(row), _RIDGES[0 if state >= 0 else 1]
