"""Least squares from the Gram matrix, one feature at a time, by growing a Cholesky factor."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from orienteer.compiled import bare_kernel
from orienteer.statistics.features import Features, Floats

MAX_FEATURES = 512
TINY_VARIANCE = 1e-9
BIN_WIDTH, BINS = 0.25, 50
SHAPE_NOISE = 15.0
"""The nats by which Gaussian noise can seem not to be Gaussian, at this bin width."""


class Fit(NamedTuple):
    """One thread's scratch space for regression."""

    factor: Floats
    chosen: NDArray[np.int64]
    """The feature behind each row of the factor."""
    residuals: NDArray[np.float32]
    histogram: Floats


def new_fit(features: Features) -> Fit:
    size = min(len(features.gram), MAX_FEATURES) + 1
    residuals = np.empty(features.sample.shape[1], np.float32)
    return Fit(np.empty((size, size)), np.empty(size, np.int64), residuals, np.empty(BINS))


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


@bare_kernel
def negentropy(features: Features, fit: Fit, size: int, variable: int) -> float:
    """How far a number's residuals are from Gaussian, in nats a row, less what chance would give."""
    feature, residuals, histogram = features.first[variable], fit.residuals, fit.histogram
    scale = 1 / (math.sqrt(unexplained(features, fit, size, feature)) * BIN_WIDTH)
    slopes, rows = fit.factor[size], len(residuals)
    for row in range(rows):
        residuals[row] = features.sample[feature, row]
    for at in range(size - 1, -1, -1):
        for later in range(at + 1, size):
            slopes[at] -= fit.factor[later, at] * slopes[later]
        slopes[at] /= fit.factor[at, at]
        slope, values = np.float32(slopes[at]), features.sample[fit.chosen[at]]
        for row in range(rows):
            residuals[row] -= slope * values[row]
    histogram[:] = 0
    for row in range(rows):  # each residual is shared between two bins, which smooths the estimate
        place = min(max(residuals[row] * scale + BINS / 2, 0.0), BINS - 1.001)
        histogram[int(place)] += 1 - (place - int(place))
        histogram[int(place) + 1] += place - int(place)
    excess = math.log(2 * math.pi * math.e * (1 + BIN_WIDTH**2 / 6)) / 2
    for count in histogram:
        if count > 0:
            excess += count / rows * math.log(count / rows / BIN_WIDTH)
    return max(0.0, excess - SHAPE_NOISE / rows)
