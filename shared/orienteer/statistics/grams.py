"""The correlations between a table's features, from its rows or from counts."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats, Integers, Nodes, Singles
from orienteer.compiled import bare_kernel, summing_kernel
from orienteer.statistics.elementary import add_times
from orienteer.statistics.expansions import Curves
from orienteer.statistics.features import MAX_OUTCOMES, Features
from orienteer.tables import Column
from orienteer.threads import parallel_map

BLOCK_CELLS, LEAST_BLOCK_ROWS = 1 << 19, 1000
SHARES = 4
"""A long table's blocks are summed in so many shares, whatever the number of threads, so the sum is the same.
"""
THREAD_WORTH, MOST_SHARED = 100_000_000, 2000**2
"""In products. Past the second for each row, a matrix for each thread would take too much memory."""

Products = tuple[NDArray[Any], Floats]
"""Those of all the features, unless all are plain, and those of the plain ones."""


class Expansion:
    """Turns rows of a table into its features."""

    def __init__(self, features: Features, columns: Sequence[Column], curves: Mapping[int, Curves]) -> None:
        self._features, self._columns, self._curves = features, columns, curves
        self._first, self._width = features.first.tolist(), len(features.owner)
        places = np.arange(self._width) - features.first[features.owner]
        self._plain = np.append(np.flatnonzero(places < features.plain[features.owner]), self._width)

    def sample(self, rows: Integers | slice, gram: Floats) -> Singles:
        """The standardised features of these rows. Their correlations go into `gram`."""
        cells = [column.values[rows] for column in self._columns]
        count = len(cells[0])
        lines = np.empty((self._width + 1, count), np.float32)
        parts = 2 if count * self._width**2 > THREAD_WORTH and self._width**2 < MOST_SHARED else 1
        spans = [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
        products = parallel_map(
            lambda span: self._products([each[span] for each in cells], lines[:, span]), spans
        )
        means, scales = self._correlations(products, gram)
        if not isinstance(rows, slice):  # a category's features are standard on all the rows, not on these
            lines -= means.astype(np.float32)[:, None]
            lines *= scales.astype(np.float32)[:, None]
        return lines[:-1]

    def correlate(self, gram: Floats) -> None:
        """Over all the rows."""
        step, rows = max(LEAST_BLOCK_ROWS, BLOCK_CELLS // self._width), len(self._columns[0].values)
        shares = min(SHARES if self._width**2 < MOST_SHARED else 1, -(-rows // step))

        def summed(share: int) -> Products:
            lines, totals = np.empty((self._width + 1, step), np.float32), None
            for start in range(share * step, rows, shares * step):
                cells = [column.values[start : start + step] for column in self._columns]
                whole, plain = self._products(cells, lines[:, : len(cells[0])])
                if totals is None:
                    totals = whole.astype(np.float64), plain
                else:
                    np.add(totals[0], whole, out=totals[0])
                    np.add(totals[1], plain, out=totals[1])
            assert totals
            return totals

        self._correlations(parallel_map(summed, range(shares)), gram)

    def _products(self, cells: Sequence[NDArray[Any]], lines: Singles) -> Products:
        """Fill `lines` with the features and a last line of ones, and give the sums of their products.

        Single precision is twice as fast, and does for curves. The plain features get double as well: one
        column may be a sum of others to within a millionth.
        """
        plain, place = np.empty((len(self._plain), lines.shape[1])), 0
        for at, values in enumerate(cells):
            own, curves = slice(self._first[at], self._first[at + 1]), self._curves.get(at)
            lines[own] = found = (
                curves(values) if curves else self._features.of_state[own].take(values, axis=1)
            )
            count = 1 if curves else len(found)
            plain[place : place + count], place = found[:count], place + count
        lines[-1] = plain[-1] = 1
        return lines @ lines.T if len(plain) < len(lines) else np.zeros((0, 0), np.float32), plain @ plain.T

    def _correlations(self, parts: Sequence[Products], gram: Floats) -> tuple[Floats, Floats]:
        """Gives the means, and the inverses of the standard deviations."""
        (whole, plain), *others = parts
        for other in others:
            whole += other[0]
            plain += other[1]
        if len(whole):
            gram[: self._width] = whole[:-1, :-1]
        means, scales = (
            whole[-1].astype(np.float64) if len(whole) else np.empty(len(plain)),
            np.ones(self._width + 1),
        )
        standardise(gram, plain, self._plain, means, scales)
        return means, scales


@summing_kernel
def standardise(gram: Floats, plain: Floats, places: Nodes, means: Floats, scales: Floats) -> None:
    """Turn sums of products into correlations. `means` comes in as the features' sums. The `plain` products
    replace those of the features at these `places`."""
    width, last = gram.shape[1], len(places) - 1
    for a in range(last):
        means[places[a]] = plain[last, a]
        for b in range(last):
            gram[places[a], places[b]] = plain[a, b]
    share = 1 / plain[last, last]
    for a in range(width):
        means[a] *= share
        scales[a] = 1 / math.sqrt(max(gram[a, a] * share - means[a] * means[a], 1e-12))
    for a in range(width):
        line, mean, scale = gram[a], means[a], scales[a]
        for b in range(width):
            line[b] = (line[b] * share - mean * means[b]) * (scale * scales[b])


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
