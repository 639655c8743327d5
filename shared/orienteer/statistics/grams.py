"""The correlations between a table's features, from its rows or from counts."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from orienteer.arrays import Floats, Integers, Nodes, Singles
from orienteer.compiled import bare_kernel
from orienteer.statistics.elementary import add_times
from orienteer.statistics.expansions import Curves
from orienteer.statistics.features import MAX_OUTCOMES, Features
from orienteer.tables import Column
from orienteer.threads import parallel_map

BLOCK_CELLS, LEAST_BLOCK_ROWS = 1 << 19, 1000
SHARES = 4
"""A long table's blocks are summed in so many shares, whatever the number of threads, so the sum is the same.
"""


class Expansion:
    """Turns rows of a table into its features."""

    def __init__(self, features: Features, columns: Sequence[Column], curves: Mapping[int, Curves]) -> None:
        self._features, self._columns, self._curves = features, columns, curves
        self._first, self._width = features.first.tolist(), len(features.owner)
        places = np.arange(self._width) - features.first[features.owner]
        self._plain = np.append(np.flatnonzero(places < features.plain[features.owner]), self._width)

    def sample(self, rows: Integers | slice) -> tuple[Singles, Floats]:
        """The standardised features of these rows, and their correlations."""
        lines, products = self._products(rows)
        means, scales = _standardise(products)
        if not isinstance(rows, slice):  # a category's features are standard on all the rows
            lines[:-1] -= means.astype(np.float32)[:, None]
            lines[:-1] /= scales.astype(np.float32)[:, None]
        return lines[:-1], products[:-1, :-1]

    def correlations(self) -> Floats:
        """Over all the rows."""
        step = max(LEAST_BLOCK_ROWS, BLOCK_CELLS // self._width)
        starts = range(0, len(self._columns[0].values), step)
        shares = SHARES if self._width**2 < 8 * BLOCK_CELLS else 1  # each holds a matrix or two

        def summed(share: int) -> Floats:
            total = np.zeros((self._width + 1,) * 2)
            for start in starts[share::shares]:
                total += self._products(slice(start, start + step))[1]
            return total

        products, *others = parallel_map(summed, range(shares))
        for other in others:
            products += other
        _standardise(products)
        return products[:-1, :-1]

    def _products(self, rows: Integers | slice) -> tuple[Singles, Floats]:
        """The features with a last line of ones, and the sums of their products.

        Single precision is twice as fast, and does for curves. The plain features need double: one column may
        be a sum of others to within a millionth.
        """
        cells = [column.values[rows] for column in self._columns]
        lines = np.empty((self._width + 1, len(cells[0])), np.float32)
        plain, place = np.empty((len(self._plain), len(cells[0]))), 0
        for at, values in enumerate(cells):
            own, curves = slice(self._first[at], self._first[at + 1]), self._curves.get(at)
            lines[own] = found = (
                curves(values) if curves else self._features.of_state[own].take(values, axis=1)
            )
            count = 1 if curves else len(found)
            plain[place : place + count], place = found[:count], place + count
        lines[-1] = plain[-1] = 1
        if len(plain) == len(lines):
            return lines, plain @ plain.T
        products = (lines @ lines.T).astype(np.float64)
        products[self._plain[:, None], self._plain] = plain @ plain.T
        return lines, products


def _standardise(products: Floats) -> tuple[Floats, Floats]:
    """Turn sums of products with a line of ones into correlations. Gives the means and standard
    deviations."""
    products /= products[-1, -1]
    means = products[-1].copy()
    products -= means[:, None] * means
    scales = np.sqrt(np.maximum(products.diagonal(), 1e-12))
    products /= scales[:, None] * scales
    return means[:-1], scales[:-1]


@bare_kernel
def fill_from_pairs(
    features: Features, pairs: Floats, first_state: Nodes, rows: int, crossed: Floats
) -> None:
    """The Gram matrix of categories, from the counts of their pairs of states and with no pass over the
    rows."""
    gram, owner = features.gram, features.owner
    for a in range(len(owner)):
        start, end = first_state[owner[a]], first_state[owner[a] + 1]
        crossed[:end] = 0
        for state in range(end - start):
            add_times(pairs[start + state], features.of_state[a, state] / rows, crossed[:end])
        for b in range(a):
            start, total = first_state[owner[b]], 0.0
            for state in range(first_state[owner[b] + 1] - start):
                total += features.of_state[b, state] * crossed[start + state]
            gram[a, b] = gram[b, a] = total
        gram[a, a] = 1


@bare_kernel
def fill_classes(features: Features, gram: Floats, shares: Floats, first_state: Nodes) -> None:
    """The rows of the classes, whose indicators are sums of their category's features."""
    for variable in range(len(features.graded)):
        own, commonness = (
            shares[first_state[variable] : first_state[variable + 1]],
            features.commonness[variable],
        )
        for place in range(min(len(own), MAX_OUTCOMES)):
            row, share = features.first_class[variable] + place, 1e-12
            for state in range(len(own)):
                share += own[state] * (min(commonness[state], MAX_OUTCOMES - 1) == place)
            features.class_shares[row] = share
            for feature in range(features.first[variable], features.first[variable + 1]):
                weight = 0.0
                for state in range(len(own)):
                    if min(commonness[state], MAX_OUTCOMES - 1) == place:
                        weight += own[state] * features.of_state[feature, state]
                add_times(gram[feature], weight / math.sqrt(max(share * (1 - share), 1e-12)), gram[row])
