"""Likelihoods that the Gram matrix cannot give, because they depend on each row's residual."""

import math

import numpy as np
from numpy.typing import NDArray

from orienteer.compiled import bare_kernel, summing_kernel
from orienteer.statistics.features import Features
from orienteer.statistics.observations import Observations
from orienteer.statistics.regression import BINS, Fit, unexplained

BIN_WIDTH = 12 / BINS
LEAST_SPREAD = 0.2
SHAPE_NOISE = 30.0
"""The nats by which Gaussian noise can seem not to be Gaussian, at this bin width."""


@bare_kernel
def noise_gain(data: Observations, fit: Fit, size: int, variable: int) -> float:
    """What a regression gains if its noise may have any shape, and a size that follows its features."""
    scale = _fill_residuals(data.features, fit, 0, size, data.features.first[variable])
    step = data.features.steps[variable]
    if step:  # a rounded number is spread over its step, or its spikes would pass for a telling shape
        for row in range(len(fit.residuals)):
            fit.residuals[row] += step * ((row * 40503 & 0xFFFF) / 0x10000 - 0.5)
        scale /= math.sqrt(1 + (step * scale) ** 2 / 12)
    gain, price = data.rows * _negentropy(fit, scale), size * math.log(data.rows) / 2
    if size and data.rows * _fit_spread(data.features, fit, size) > price:
        spread, scale = _divide_by_spread(fit, scale)
        gain = max(gain, data.rows * (spread + _negentropy(fit, scale)) - price)
    return gain


@summing_kernel
def _fit_spread(features: Features, fit: Fit, size: int) -> float:
    """Regress the residuals' sizes on the features, into the first line. Gives the information, in nats a
    row."""
    residuals, spread, slopes, rows = fit.residuals, fit.lines[0], fit.factor[size], len(fit.residuals)
    total = squares = np.float32(0)
    for row in range(rows):
        total, squares = total + abs(residuals[row]), squares + residuals[row] * residuals[row]
    mean, explained = np.float32(total / rows), 0.0
    for at in range(size):
        crossed, values = np.float32(0), features.sample[fit.chosen[at]]
        for row in range(rows):
            crossed += (abs(residuals[row]) - mean) * values[row]
        slopes[at] = crossed / rows
        for earlier in range(at):
            slopes[at] -= slopes[earlier] * fit.factor[at, earlier]
        slopes[at] /= fit.factor[at, at]
        explained += slopes[at] ** 2
    spread[:] = 1
    _add_effects(features, fit, 0, size, 1 / max(float(mean), 1e-20), spread)
    return explained / max(float(squares / rows - mean * mean), 1e-20) / 2


@bare_kernel
def _divide_by_spread(fit: Fit, scale: float) -> tuple[float, float]:
    """Even out the residuals. Gives the Gaussian gain in nats a row, and their new scale."""
    residuals, logs, product, squares = fit.residuals, 0.0, 1.0, 1e-30
    for row in range(len(residuals)):
        spread = min(max(fit.lines[0, row], LEAST_SPREAD), 1 / LEAST_SPREAD)
        residuals[row] /= spread
        squares, product = squares + residuals[row] ** 2, product * spread
        if row % 128 == 0:  # one logarithm serves many rows
            logs, product = logs + math.log(product), 1.0
    even = math.sqrt(len(residuals) / squares)
    return math.log(even / scale) - (logs + math.log(product)) / len(residuals), even


@bare_kernel
def _negentropy(fit: Fit, scale: float) -> float:
    """How far the scaled residuals are from Gaussian, in nats a row, less what chance would give."""
    scale /= BIN_WIDTH
    residuals, histogram, rows = fit.residuals, fit.histogram, len(fit.residuals)
    histogram[:] = 0
    for row in range(rows):  # each residual is shared between two bins, which smooths the estimate
        place = min(max(residuals[row] * scale + BINS / 2, 0.0), BINS - 1.001)
        below = np.uint32(place)
        histogram[below] += 1 - (place - below)
        histogram[below + np.uint32(1)] += place - below
    excess = math.log(2 * math.pi * math.e * (1 + BIN_WIDTH**2 / 6)) / 2
    for count in histogram:
        if count > 0:
            excess += count / rows * math.log(count / rows / BIN_WIDTH)
    return max(0.0, excess - SHAPE_NOISE / rows)


@bare_kernel
def logistic_information(
    data: Observations, fit: Fit, own: int, size: int, child: int, trust: float
) -> float:
    """What logistic regression learns of a category, in nats a row.

    The fit's first `own` features are the category's indicators, and the rest, up to `size`, its parents'.
    The slopes are those of linear discriminant analysis, which need no iteration, and one Newton step says
    what they leave. Far from the best slopes it promises too much, so it may claim only the share `trust` of
    the loss.
    """
    rows, states = len(fit.residuals), data.categories.states[child]
    codes = data.categories.codes[child][:: -(-data.rows // rows)]
    counts, means = fit.moments[:states], fit.moments[states : 2 * states]
    logits, inputs = fit.lines[:states], fit.lines[states : states + size - own + 1]
    counts[:], inputs[0, :], total = 0, 1, 0.0
    for code in codes:
        counts[code] += 1
    for state in range(states):
        logits[state, :] = math.log(max(counts[state], 1e-30) / rows)
        total -= counts[state] * logits[state, 0]
    for at in range(own, size):
        scale, line = _fill_residuals(data.features, fit, own, at, fit.chosen[at]), inputs[at - own + 1]
        unexplained(data.features, fit, at, fit.chosen[at])  # mends the factor's row
        means[:] = 0
        for row in range(rows):
            line[row] = fit.residuals[row]
            means[codes[row]] += line[row]
        for state in range(states):
            mean, logit = means[state] / max(counts[state], 1.0), logits[state]
            slope, middle = np.float32(mean * scale * scale), np.float32(mean / 2)
            for row in range(rows):
                logit[row] += slope * (line[row] - middle)
    loss = _to_errors(logits, codes)
    return (total - loss + min(_newton_gain(logits, inputs), trust * loss)) / rows


@bare_kernel
def _to_errors(logits: NDArray[np.float32], codes: NDArray[np.uint8]) -> float:
    """Turn logits into each state's probability less its outcome, and give the log loss."""
    loss, product = 0.0, 1.0  # one logarithm serves many rows
    for row in range(len(codes)):
        odds, observed = np.float32(1), logits[codes[row], row]
        for skipping in range(len(logits) - 1):
            other = skipping + (skipping >= codes[row])
            logits[other, row] = math.exp(
                min(max(logits[other, row] - observed, np.float32(-20)), np.float32(20))
            )
            odds += logits[other, row]
        logits[codes[row], row], share = 1 - odds, np.float32(1) / odds
        for state in range(len(logits)):
            logits[state, row] *= share
        product *= float(odds)
        if product > 1e200:
            loss, product = loss + math.log(product), 1.0
    return loss + math.log(product)


@summing_kernel
def _newton_gain(errors: NDArray[np.float32], inputs: NDArray[np.float32]) -> float:
    """The gain that a Newton step expects, taking the slopes one at a time."""
    gain = 0.0
    for state in range(len(errors)):
        for feature in range(len(inputs)):
            error, line, gradient, curvature = errors[state], inputs[feature], np.float32(0), np.float32(1)
            for row in range(len(line)):
                gradient += error[row] * line[row]
                curvature += abs(error[row]) * (np.float32(1) - abs(error[row])) * line[row] * line[row]
            gain += float(gradient * gradient / curvature) / 2
    return gain * (len(errors) - 1) / len(errors)


@bare_kernel
def _fill_residuals(features: Features, fit: Fit, skipped: int, size: int, feature: int) -> float:
    """Regress on the first `size` chosen features, and take away the effects of all but the first `skipped`.

    Returns 1 over the noise's standard deviation. Row `size` of the factor is spoilt.
    """
    variance, residuals = unexplained(features, fit, size, feature), fit.residuals
    for row in range(len(residuals)):
        residuals[row] = features.sample[feature, row]
    _add_effects(features, fit, skipped, size, -1.0, residuals)
    return 1 / math.sqrt(variance)


@bare_kernel
def _add_effects(
    features: Features, fit: Fit, skipped: int, size: int, times: float, line: NDArray[np.float32]
) -> None:
    """Turn row `size` of the factor into slopes, and add the features' effects to `line`."""
    slopes = fit.factor[size]
    for at in range(size - 1, skipped - 1, -1):
        for later in range(at + 1, size):
            slopes[at] -= fit.factor[later, at] * slopes[later]
        slopes[at] /= fit.factor[at, at]
        slope, values = np.float32(times * slopes[at]), features.sample[fit.chosen[at]]
        for row in range(len(line)):
            line[row] += slope * values[row]
