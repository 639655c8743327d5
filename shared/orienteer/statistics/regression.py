"""Least squares from the Gram matrix, one feature at a time, by growing a Cholesky factor."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from orienteer.compiled import bare_kernel
from orienteer.statistics.features import Features, Floats

MAX_FEATURES = 512
TINY_VARIANCE = 1e-9
BINS = 120


class Fit(NamedTuple):
    """One thread's scratch space for regression."""

    factor: Floats
    chosen: NDArray[np.int64]
    """The feature behind each row of the factor."""
    residuals: NDArray[np.float32]
    histogram: Floats
    moments: Floats
    lines: NDArray[np.float32]
    """Room for a logit for each state, and the features behind them, in each sampled row."""


def new_fit(features: Features, most_states: int) -> Fit:
    size = min(len(features.gram), MAX_FEATURES) + 1
    by_row = np.empty((most_states + size + 2, features.sample.shape[1]), np.float32)
    factor, chosen = np.empty((size, size)), np.empty(size, np.int64)
    return Fit(factor, chosen, by_row[0], np.empty(BINS), np.empty(1 << 14), by_row[1:])


@bare_kernel
def unexplained(features: Features, fit: Fit, size: int, feature: int) -> float:
    """The share of a feature's variance that the first `size` chosen ones leave. Fills row `size`."""
    row, variance = fit.factor[size], 1.0
    for earlier in range(size):
        value = features.gram[feature, fit.chosen[earlier]]
        for column in range(earlier):
            value -= row[column] * fit.factor[earlier, column]
        row[earlier] = value / fit.factor[earlier, earlier]
        variance -= row[earlier] ** 2
    variance = max(variance, TINY_VARIANCE)
    row[size], fit.chosen[size] = math.sqrt(variance), feature
    return variance


@bare_kernel
def include(features: Features, fit: Fit, size: int, start: int, count: int) -> int:
    """Add `count` features from `start`, less those that the others determine. Returns the new size."""
    for feature in range(start, start + count):
        if size < MAX_FEATURES - 32 and unexplained(features, fit, size, feature) > 100 * TINY_VARIANCE:
            size += 1
    return size


@bare_kernel
def information(features: Features, fit: Fit, size: int, variable: int) -> float:
    """The Gaussian entropy of a variable's plain features given the chosen ones, negated, in nats a row."""
    total = 0.0
    for offset in range(features.plain[variable]):
        total -= math.log(unexplained(features, fit, size + offset, features.first[variable] + offset))
    return total / 2
