"""What is left of each variable once it is regressed on its causes, for any kinds of column.

Causes that are categories split the rows into cells, as long as those hold ten rows on average, and each cell
has its own mean. Any other cause adds terms to a regression: indicators of its states, or a line with bends.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats, Integers, Mask, Nodes, Singles
from orienteer.compiled import bare_kernel, summing_kernel
from orienteer.statistics.products import fill_products, invert_part, total
from orienteer.tables.table import Column

MOST_STATES, MOST_STATES_OF_A_CAUSE = 4, 30
"""Of a category's states, only the commonest are told apart."""
MOST_PRODUCTS = 3
"""A variable's regression has the products of this many of its causes."""

_KNOTS = np.array([0.002, 0.1, 0.3, 0.5, 0.7, 0.9, 0.998])
"""As quantiles. The outer two bound the values, so that one wild cell decides nothing."""

Cells = NDArray[np.uint32]


class Shapes(NamedTuple):
    cells: Singles
    """By variable and row: a state's number, or a standardised value."""
    states: Integers
    knots: Singles
    """By variable and term: the state of an indicator, or where a line bends. A number's first is unused."""
    terms: Integers
    """How many terms stand for each variable as a cause."""
    own: Integers
    """How many of those stand for it as an effect."""


def residuals_of(columns: Sequence[Column], dag: Mask, stride: int) -> tuple[Singles, Integers]:
    """The residuals in every `stride`-th row, at unit length, and how many of them each variable has."""
    shapes = _shapes(columns, stride)
    effects, causes = np.divmod(dag.T.ravel().nonzero()[0], len(dag))
    starts, length = effects.searchsorted(np.arange(len(dag) + 1)), shapes.cells.shape[1]
    terms = int(np.bincount(effects, shapes.terms[causes], 1).max()) + MOST_PRODUCTS * MOST_STATES**2
    widest = MOST_STATES + min(terms, length // 5)
    left = np.empty((shapes.own.sum(), length), np.float32)
    rows, products = np.empty((widest + 2, length), np.float32), np.empty((widest, widest))
    room = np.empty((2, (length // 10 + 1) * max(int(shapes.states.max()), 1)), np.float32)
    regress_all(
        shapes,
        starts,
        causes,
        left,
        rows,
        products,
        np.empty((2, max(length, room.shape[1])), np.uint32),
        room,
    )
    return left, shapes.own


def _shapes(columns: Sequence[Column], stride: int) -> Shapes:
    states, length = np.array([len(column.states) for column in columns]), len(columns[0].values[::stride])
    cells, terms = np.empty((len(columns), length), np.float32), (states - 1).clip(1, MOST_STATES_OF_A_CAUSE)
    knots = np.tile(np.arange(MOST_STATES_OF_A_CAUSE, dtype=np.float32), (len(columns), 1))
    for at, column in enumerate(columns):
        if column.states:
            cells[at] = values = column.values[::stride]
            if len(column.states) > MOST_STATES + 1:
                counts = np.bincount(values, minlength=len(column.states))
                knots[at, : terms[at]] = (-counts).argsort(kind="stable")[: terms[at]]
    if numeric := [at for at, column in enumerate(columns) if not column.states]:
        numbers = np.array([columns[at].values[::stride] for at in numeric])
        numbers -= numbers[:, :1].copy()  # so that single precision is spent on the differences
        values = numbers.astype(np.float32)
        quantiles = np.sort(values)[:, (_KNOTS * length).astype(int)]
        counts = np.empty(len(numeric), np.int64)
        standardise(values, quantiles, counts)
        cells[numeric], knots[numeric, : len(_KNOTS)], terms[numeric] = values, quantiles, counts
    return Shapes(cells, states, knots, terms, np.where(states, np.minimum(terms, MOST_STATES), 1))


@bare_kernel
def standardise(numbers: Singles, quantiles: Singles, terms: Integers) -> None:
    """Bound and standardise each row. Its inner quantiles, without repeats, become its knots."""
    for number in range(len(numbers)):
        row, knots = numbers[number], quantiles[number]
        low, high, middle = knots[0], knots[-1], knots[len(knots) // 2]
        span = np.float32(1 / (high - low) if low < high else 1)
        for at in range(len(row)):
            row[at] = ((low if row[at] < low else high if row[at] > high else row[at]) - middle) * span
        mean = np.float32(total(row) / len(row))
        for at in range(len(row)):
            row[at] -= mean
        scale = _to_length(row, len(row), 0.0)
        terms[number], last = 1, np.float32(np.nan)
        for at in range(1, len(knots) - 1):
            knot = knots[at]
            knots[terms[number]] = ((knot - middle) * span - mean) * scale
            terms[number], last = terms[number] + (knot != last), knot


@bare_kernel
def regress_all(
    shapes: Shapes,
    starts: Nodes,
    causes: Nodes,
    left: Singles,
    rows: Singles,
    products: Floats,
    numbers: Cells,
    room: Singles,
) -> None:
    cell, counts, length, done = numbers[0], numbers[1], rows.shape[1], 0
    for effect in range(len(shapes.own)):
        own, given = shapes.own[effect], causes[starts[effect] : starts[effect + 1]]
        cells, size, most, splits_only = 1, own, own + length // 5, True
        for at in range(length):
            cell[at] = 0
        for cause in given:
            if shapes.states[cause] and cells * shapes.states[cause] <= length / 10:
                cells *= _split(cell, shapes, cause)
                continue
            splits_only = False
            for term in range(shapes.terms[cause]):
                if size < most:
                    _write_term(shapes, cause, term, rows[size])
                    size += 1
        if shapes.states[effect] and splits_only:
            _left_by_table(shapes, effect, cell, cells, counts, room[0], left[done : done + own])
            done += own
            continue
        for second in range(
            0 if splits_only else len(given) if len(given) < MOST_PRODUCTS else MOST_PRODUCTS
        ):
            for first in range(second):
                size = _write_products(shapes, given[first], given[second], rows, size, most)
        for term in range(own):
            _write_term(shapes, effect, term, rows[term])
        _centre(rows, size, cell, cells, room)
        fill_products(rows, size, products)
        for term in range(own, size):
            products[term, term] += 1e-6 * length
        invert_part(products, size, own, size)
        for target in range(own):
            row = left[done + target]
            for at in range(length):
                row[at] = rows[target, at]
            for term in range(own, size):
                slope, values = np.float32(products[term, target]), rows[term]
                for at in range(length):
                    row[at] -= slope * values[at]
            _to_length(row, 1, 1e-4 * length)
        done += own


@bare_kernel
def _split(cell: Cells, shapes: Shapes, variable: int) -> int:
    states, values = np.uint32(shapes.states[variable]), shapes.cells[variable]
    for at in range(len(values)):
        cell[at] = cell[at] * states + np.uint32(values[at])
    return shapes.states[variable]


@bare_kernel
def _write_term(shapes: Shapes, variable: int, term: int, row: Singles) -> None:
    values, knot, zero = shapes.cells[variable], shapes.knots[variable, term], np.float32(0)
    category = shapes.states[variable] > 0
    for at in range(len(row)):
        value = values[at]
        bent = value if not term else value - knot if value > knot else zero
        row[at] = np.float32(value == knot) if category else bent


@bare_kernel
def _write_products(shapes: Shapes, first: int, second: int, rows: Singles, size: int, most: int) -> int:
    factor = rows[-1]
    for one in range(shapes.own[first]):
        _write_term(shapes, first, one, factor)
        for other in range(shapes.own[second]):
            if size < most:
                row, size = rows[size], size + 1
                _write_term(shapes, second, other, row)
                for at in range(len(row)):
                    row[at] *= factor[at]
    return size


@bare_kernel
def _centre(rows: Singles, count: int, cell: Cells, cells: int, room: Singles) -> None:
    """Take each cell's mean from each of the first `count` rows."""
    means, sizes, length = room[0], room[1], rows.shape[1]
    for place in range(cells):
        sizes[place] = 0
    for at in range(length if cells > 1 else 0):
        sizes[cell[at]] += 1
    for term in range(count):
        row = rows[term]
        if cells == 1:
            mean = np.float32(total(row) / length)
            for at in range(length):
                row[at] -= mean
            continue
        for place in range(cells):
            means[place] = 0
        for at in range(length):
            means[cell[at]] += row[at]
        for place in range(cells):
            means[place] /= sizes[place]
        for at in range(length):
            row[at] -= means[cell[at]]


@bare_kernel
def _left_by_table(
    shapes: Shapes, effect: int, cell: Cells, cells: int, counts: Cells, table: Singles, left: Singles
) -> None:
    """For a category whose causes all split the rows, the work is done once for each cell."""
    states, length = _split(cell, shapes, effect), left.shape[1]
    for place in range(cells * states):
        counts[place] = 0
    for at in range(length):
        counts[cell[at]] += 1
    for term in range(len(left)):
        shown, squares = int(shapes.knots[effect, term]), 0.0
        for start in range(0, cells * states, states):
            size = 1e-12
            for state in range(states):
                size += counts[start + state]
            share = counts[start + shown] / size
            squares += size * share * (1 - share)
            for state in range(states):
                table[start + state] = (state == shown) - share
        scale, row = np.float32(squares**-0.5 if squares > 1e-4 * length else 0), left[term]
        for at in range(length):
            row[at] = table[cell[at]] * scale


@summing_kernel
def _to_length(row: Singles, wanted: int, negligible: float) -> np.float32:
    """Scale it to this sum of squares, and give the factor. A `negligible` one is rounding, and becomes 0."""
    squares = np.float32(0)
    for at in range(len(row)):
        squares += row[at] * row[at]
    scale = np.float32((wanted / squares) ** 0.5 if squares > negligible else 0)
    for at in range(len(row)):
        row[at] *= scale
    return scale
