"""A number as a sum of its parents' curves, with noise of any shape whose size may follow the parents.

Unless the curves are lines and the noise is Gaussian, this holds in one direction only (Hoyer and others,
2009). The noise is judged on the sample, and only ever against a Gaussian on that same sample.
"""

import math

import numpy as np

from orienteer.arrays import Nodes, Singles
from orienteer.compiled import bare_kernel, summing_kernel
from orienteer.scores.bench import MAX_INPUTS, Bench
from orienteer.scores.cases import CHANGE, CURVATURE, GRADIENT, fill_change, fill_products
from orienteer.scores.least_squares import regress
from orienteer.scores.tuning import SHAPE_NOISE
from orienteer.statistics.elementary import exp, log
from orienteer.statistics.features import Features
from orienteer.statistics.regression import Fit, solve, solve_back, unexplained

BINS, BIN_WIDTH, STEPS = 120, 0.1, 1 << 12
BLURRED = 1.15
"""Makes up for how much the blur flattens the slopes of the log sizes."""
WIDEST_SPREAD = 2.5
"""The most by which the log of the noise's size may differ from its middle."""


@bare_kernel
def curves_gain(bench: Bench, child: int, parents: Nodes, to_beat: float) -> float:
    data, fit = bench.data, bench.scratch.fit
    if data.categories.states[child] or data.features.graded[child]:
        return -math.inf
    size, gain, price = regress(bench, child, False, parents)
    residuals = bench.residuals
    _fill_residuals(data.features, fit, size, child, residuals)
    rows, noise = len(residuals), _negentropy(bench, residuals)
    spread_price = size * math.log(rows) / (2 * rows)
    if size and _spread_information(data.features, fit, size, residuals) > spread_price / 2:
        inputs, evened = _even_out(bench, fit.chosen[:size], residuals)
        noise = max(noise, evened + _negentropy(bench, residuals) - inputs * spread_price / size)
    return gain - price + data.rows * noise


@bare_kernel
def _fill_residuals(features: Features, fit: Fit, size: int, child: int, residuals: Singles) -> None:
    """What the first `size` chosen features leave of a number, in the sampled rows."""
    values, step = features.sample[features.first[child]], np.float32(features.steps[child])
    unexplained(features.gram, fit, size, features.first[child])
    for row in range(len(residuals)):
        # A rounded number is spread over its step, or its spikes would pass for a telling shape.
        residuals[row] = values[row] + step * np.float32((row * 40503 & 0xFFFF) - 0x8000) * np.float32(2**-16)
    solve_back(fit.factor, size, fit.factor[size])
    for at in range(size):
        slope, values = np.float32(fit.factor[size, at]), features.sample[fit.chosen[at]]
        for row in range(len(residuals)):
            residuals[row] -= slope * values[row]


@summing_kernel
def _mean_square(line: Singles) -> float:
    total = np.float32(1e-20)
    for row in range(len(line)):
        total += line[row] * line[row]
    return float(total) / len(line)


@summing_kernel
def _spread_information(features: Features, fit: Fit, size: int, residuals: Singles) -> float:
    """What the features tell of the residuals' sizes, in nats a row. It is far quicker than evening them
    out."""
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
    return explained / max(_mean_square(residuals) - float(mean) ** 2, 1e-20) / 2


@summing_kernel
def _even_out(bench: Bench, chosen: Nodes, residuals: Singles) -> tuple[int, float]:
    """Divide the residuals by a size whose log is a sum of the parents' effects, each of which levels off.

    Gives the number of slopes, and the Gaussian gain in nats a row.
    """
    features, cases, rows, size = bench.data.features, bench.cases, len(residuals), 1
    cases.inputs[0, :rows], cases.lines[CURVATURE, :rows] = 1, 1
    for feature in chosen[: MAX_INPUTS - 1]:
        owner, line, values = features.owner[feature], cases.inputs[size], features.sample[feature]
        if feature == features.first[owner] or bench.data.categories.states[owner]:
            for row in range(rows):
                line[row] = values[row] / math.sqrt(1 + values[row] * values[row])
            size += 1
    before, logs, total = _mean_square(residuals), cases.lines[CHANGE], 0.0
    sizes, blur = cases.lines[GRADIENT], 0.05 * math.sqrt(before)  # the log of a residual near 0 says little
    for row in range(rows):
        sizes[row] = log(abs(residuals[row]) + blur)
    fill_products(cases, size, rows, size)
    solve(cases.products, size)
    cases.products[size, 0] = 0
    fill_change(cases, cases.products[size], size, rows)
    for row in range(rows):
        spread = min(max(BLURRED * logs[row], -WIDEST_SPREAD), WIDEST_SPREAD)
        residuals[row] *= np.float32(exp(-spread))
        total += spread
    return size - 1, math.log(before / _mean_square(residuals)) / 2 - total / rows


@summing_kernel
def _negentropy(bench: Bench, residuals: Singles) -> float:
    """How far the residuals are from Gaussian, in nats a row, less what chance would give.

    Each is shared between two bins, which smooths the estimate. Its bin counts it in the upper half of a
    word, and sums in the lower half how far along it lies.
    """
    rows, scale = len(residuals), np.float32(STEPS / (BIN_WIDTH * math.sqrt(_mean_square(residuals))))
    places, tallies, histogram = (
        bench.cases.outcomes,
        bench.cases.rows[1 : BINS + 1],
        bench.cases.odds[0, :BINS],
    )
    middle, last = np.float32(STEPS * BINS / 2), np.float32(STEPS * (BINS - 1) - 1)
    for row in range(rows):
        place = residuals[row] * scale + middle
        place = place if place > 0 else np.float32(0)
        places[row] = np.int32(place if place < last else last)
    tallies[:] = 0
    for row in range(rows):
        tallies[np.uint64(places[row]) // np.uint64(STEPS)] += (1 << 32) + (places[row] & (STEPS - 1))
    passed = 0.0
    for at in range(BINS):
        onwards = (tallies[at] & 0xFFFFFFFF) / STEPS
        histogram[at], passed = (tallies[at] >> 32) - onwards + passed, onwards
    excess = math.log(2 * math.pi * math.e * (1 + BIN_WIDTH**2 / 6)) / 2
    for at in range(BINS):
        excess += histogram[at] / rows * log(histogram[at] / (rows * BIN_WIDTH) + 1e-30)
    return max(0.0, excess - SHAPE_NOISE / rows)
