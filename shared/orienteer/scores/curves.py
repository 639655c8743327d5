"""A number as a sum of its parents' curves, with noise of any shape whose size may follow the parents.

Unless the curves are lines and the noise is Gaussian, this holds in one direction only (Hoyer and others,
2009). The noise is judged on the sample, and only ever against a Gaussian on that same sample.
"""

import math

import numpy as np
from numpy.typing import NDArray

from orienteer.compiled import bare_kernel, summing_kernel
from orienteer.scores.bench import BenchPointer, Nodes
from orienteer.scores.least_squares import regress
from orienteer.scores.tuning import SHAPE_NOISE
from orienteer.statistics.elementary import Floats, log
from orienteer.statistics.features import Features
from orienteer.statistics.regression import Fit, solve_back, unexplained

Singles = NDArray[np.float32]

BINS, BIN_WIDTH = 120, 0.1
LEAST_SPREAD = 0.2


@bare_kernel
def curves_gain(bench: BenchPointer, child: int, parents: Nodes, to_beat: float) -> float:
    data, fit, histogram = bench[0].data, bench[0].scratch.fit, bench[0].cases.lines[0, :BINS]
    if data.categories.states[child] or data.features.graded[child]:
        return -math.inf
    size, gain, price = regress(bench, child, False, parents)
    residuals, spread = bench[0].singles[0], bench[0].singles[1]
    fill_residuals(data.features, fit, size, child, residuals)
    rows, noise = len(residuals), _negentropy(residuals, histogram)
    spread_price = size * math.log(rows) / (2 * rows)
    if size and _fit_spread(data.features, fit, size, residuals, spread) > spread_price:
        evened = _divide_by_spread(residuals, spread)
        noise = max(noise, evened + _negentropy(residuals, histogram) - spread_price)
    return gain - price + data.rows * noise


@bare_kernel
def fill_residuals(features: Features, fit: Fit, size: int, child: int, residuals: Singles) -> None:
    """What the first `size` chosen features leave of a number, in the sampled rows."""
    values, step = features.sample[features.first[child]], np.float32(features.steps[child])
    unexplained(features.gram, fit, size, features.first[child])
    for row in range(len(residuals)):
        # A rounded number is spread over its step, or its spikes would pass for a telling shape.
        residuals[row] = values[row] + step * np.float32((row * 40503 & 0xFFFF) - 0x8000) * np.float32(2**-16)
    _add_effects(features, fit, size, -1.0, residuals)


@summing_kernel
def _mean_square(line: Singles) -> float:
    total = np.float32(1e-20)
    for row in range(len(line)):
        total += line[row] * line[row]
    return float(total) / len(line)


@summing_kernel
def _fit_spread(features: Features, fit: Fit, size: int, residuals: Singles, spread: Singles) -> float:
    """Regress the residuals' sizes on the features, into `spread`. Gives the information, in nats a row."""
    slopes, rows, total = fit.factor[size], len(residuals), np.float32(0)
    for row in range(rows):
        total += abs(residuals[row])
    mean, explained = np.float32(total / rows), 0.0
    for at in range(size):
        crossed, values = np.float32(0), features.sample[fit.chosen[at]]
        for row in range(rows):
            crossed += (abs(residuals[row]) - mean) * values[row]
        slopes[at] = crossed / rows
        for earlier in range(at):
            slopes[at] -= slopes[earlier] * fit.factor[at, earlier]
        slopes[at] *= fit.factor[at, at]
        explained += slopes[at] ** 2
    spread[:] = 1
    _add_effects(features, fit, size, 1 / max(float(mean), 1e-20), spread)
    return explained / max(_mean_square(residuals) - float(mean) ** 2, 1e-20) / 2


@summing_kernel
def _divide_by_spread(residuals: Singles, spread: Singles) -> float:
    """Even out the residuals. Gives the Gaussian gain in nats a row."""
    before, logs = _mean_square(residuals), 0.0
    for row in range(len(residuals)):
        size = min(max(spread[row], LEAST_SPREAD), 1 / LEAST_SPREAD)
        residuals[row] /= np.float32(size)
        logs += log(size)
    return math.log(before / _mean_square(residuals)) / 2 - logs / len(residuals)


@bare_kernel
def _negentropy(residuals: Singles, histogram: Floats) -> float:
    """How far the residuals are from Gaussian, in nats a row, less what chance would give."""
    rows, scale = len(residuals), 1 / (BIN_WIDTH * math.sqrt(_mean_square(residuals)))
    histogram[:] = 0
    for row in range(rows):  # each residual is shared between two bins, which smooths the estimate
        place = min(max(residuals[row] * scale + BINS / 2, 0.0), BINS - 1.001)
        below = np.uint32(place)
        histogram[below] += 1 - (place - below)
        histogram[below + np.uint32(1)] += place - below
    excess = math.log(2 * math.pi * math.e * (1 + BIN_WIDTH**2 / 6)) / 2
    for count in histogram:
        excess += count / rows * log(count / (rows * BIN_WIDTH) + 1e-30)
    return max(0.0, excess - SHAPE_NOISE / rows)


@bare_kernel
def _add_effects(features: Features, fit: Fit, size: int, times: float, line: Singles) -> None:
    """Turn row `size` of the factor into slopes, and add the features' effects to `line`."""
    solve_back(fit.factor, size, fit.factor[size])
    for at in range(size):
        slope, values = np.float32(times * fit.factor[size, at]), features.sample[fit.chosen[at]]
        for row in range(len(line)):
            line[row] += slope * values[row]
