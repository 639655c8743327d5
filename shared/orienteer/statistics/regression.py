"""Least squares from a Gram matrix, one feature at a time, by growing a Cholesky factor."""

import math

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats
from orienteer.compiled import Record, bare_kernel, borrowing_kernel
from orienteer.statistics.features import Features

MAX_FEATURES = 480
TINY_VARIANCE = 1e-9
DETERMINED = 100 * TINY_VARIANCE


class Fit(Record):
    """One thread's scratch space for a regression."""

    factor: Floats
    """Lower triangular, with the reciprocals of its diagonal."""
    chosen: NDArray[np.int64]
    """The feature behind each row of the factor."""


def new_fit(features: Features) -> Fit:
    size = min(features.gram.shape[1], MAX_FEATURES) + 33
    return Fit(np.empty((size, size)), np.empty(size, np.int64))


@borrowing_kernel
def unexplained(gram: Floats, fit: Fit, size: int, feature: int) -> float:
    """The share of a feature's variance that the first `size` chosen ones leave. Fills row `size`."""
    row, variance = fit.factor[size], 1.0
    for earlier in range(size):
        value, other = gram[np.uint64(fit.chosen[earlier]), np.uint64(feature)], fit.factor[earlier]
        for column in range(earlier):
            value -= row[column] * other[column]
        row[earlier] = value * other[earlier]
        variance -= row[earlier] ** 2
    variance = max(variance, TINY_VARIANCE)
    row[size], fit.chosen[size] = 1 / math.sqrt(variance), feature
    return variance


@bare_kernel
def include(gram: Floats, fit: Fit, size: int, start: int, count: int) -> int:
    """Add `count` features from `start`, less those that the others determine. Returns the new size."""
    for feature in range(start, start + count):
        if size < MAX_FEATURES and unexplained(gram, fit, size, feature) > DETERMINED:
            size += 1
    return size


@bare_kernel
def information(gram: Floats, fit: Fit, size: int, start: int, count: int) -> float:
    """The Gaussian entropy of `count` features from `start` given the chosen ones, negated, in nats a row."""
    total = 0.0
    for offset in range(count):
        total -= math.log(unexplained(gram, fit, size + offset, start + offset))
    return total / 2


@bare_kernel
def solve_back(factor: Floats, size: int, slopes: Floats) -> None:
    """Turn a target's row of the factor into its slopes on the first `size` features."""
    for at in range(size - 1, -1, -1):
        for later in range(at + 1, size):
            slopes[at] -= factor[later, at] * slopes[later]
        slopes[at] *= factor[at, at]


@bare_kernel
def solve(products: Floats, size: int) -> float:
    """Solve the normal equations whose lower triangle is in the first rows, and right-hand side in row
    `size`.

    The triangle becomes its factor and that row the solution. Returns the sum of squares explained.
    """
    explained = 0.0
    for at in range(size + 1):
        row, explained = products[at], 0.0
        for earlier in range(at):
            for column in range(earlier):
                row[earlier] -= row[column] * products[earlier, column]
            row[earlier] *= products[earlier, earlier]
            explained += row[earlier] ** 2
        if at < size:
            left = row[at] - explained
            row[at] = 1 / math.sqrt(left) if left > 1e-6 * row[at] + 1e-12 else 0.0
    solve_back(products, size, products[size])
    return explained
