"""A rating, a count, an amount with a heap, or any ordered category: a Gaussian regression seen through cuts.

The cuts are where a standard Gaussian gives the values their overall shares, so they cost no parameter. All
that a value says is which interval the hidden number fell in.
"""

import math

from orienteer.arrays import Nodes
from orienteer.compiled import bare_kernel, summing_kernel, vector_kernel
from orienteer.scores.bench import MAX_INPUTS, Bench, Cases
from orienteer.scores.cases import (
    CHANGE,
    CURVATURE,
    GRADIENT,
    OWN,
    fill_change,
    fill_inputs,
    fill_products,
    list_cases,
    needless_curves,
)
from orienteer.scores.least_squares import gain_in_sample, over_all_rows, regress
from orienteer.scores.tuning import FINE_ROUNDING, ORDINAL_REBATE
from orienteer.statistics.elementary import dot, log, normal_tail
from orienteer.statistics.regression import solve, solve_back, unexplained

LOW, HIGH, SHARE, MIXED = range(OWN, OWN + 4)
STRAY = 3e-4
"""The share of rows that may have nothing to do with the parents."""
NARROWEST = 0.01
MOST_STEPS = 8


@bare_kernel
def ordinal_gain(bench: Bench, child: int, parents: Nodes, to_beat: float) -> float:
    data, fit, cases = bench.data, bench.scratch.fit, bench.cases
    if not data.features.graded[child]:
        return -math.inf
    if not len(parents):
        return 0.0
    size, overall, price = regress(bench, child, False, parents)
    price -= ORDINAL_REBATE * size if data.categories.states[child] else 0.0
    if data.features.rounding[child] < FINE_ROUNDING or size >= MAX_INPUTS:
        return overall - price  # with so many cuts, least squares is near enough
    # The fit can add to least squares about what the cuts hide from it.
    if (1.05 + data.features.rounding[child]) * overall - price < to_beat:
        return -math.inf
    count = list_cases(bench, child, parents)
    if not count:
        return overall - price
    fill_inputs(bench, fit.chosen[:size], count)
    _fill_intervals(bench, child, count)
    sharpness = 1 / math.sqrt(unexplained(data.features.gram, fit, size, data.features.first[child]) + 0.01)
    slopes, seen = cases.slopes[1], count / data.rows if cases.rows[0] < 0 else 1.0
    solve_back(fit.factor, size, fit.factor[size])
    for at in range(size):
        slopes[at + 1] = sharpness * fit.factor[size, at]
    slopes[0], slopes[size + 1] = 0, sharpness
    gain = _fit(cases, size + 1, count)
    for at in range(size + 1):
        cases.slopes[0, at], cases.variances[1, at] = 0, cases.products[at, at] ** 2
    price -= needless_curves(bench, fit.chosen[:size], 2, seen)
    if seen < 1:
        gain = over_all_rows(gain, gain_in_sample(bench, child, False, size), overall)
    return gain - price - 0.5  # what fitting the sharpness gains by chance


@bare_kernel
def _fill_intervals(bench: Bench, child: int, count: int) -> None:
    data, cases = bench.data, bench.cases
    bounds, low, high, share = (
        data.features.bounds[child],
        cases.lines[LOW],
        cases.lines[HIGH],
        cases.lines[SHARE],
    )
    for case in range(count):
        at = cases.outcomes[case] if data.categories.states[child] else case
        low[case], high[case] = bounds[0, at], max(bounds[1, at], bounds[0, at] + NARROWEST)
    for case in range(count):
        share[case] = _between(low[case], high[case])[0]


@vector_kernel
def _between(low: float, high: float) -> tuple[float, float, float]:
    """A standard Gaussian's chance of the interval, and its density at each end."""
    (at_low, past_low), (at_high, past_high) = normal_tail(low), normal_tail(high)
    return (
        (1 - past_low - past_high if low * high < 0 else abs(past_low - past_high)) + 1e-30,
        at_low,
        at_high,
    )


@bare_kernel
def _fit(cases: Cases, size: int, count: int) -> float:
    """Newton's method on the slopes and, after them, the sharpness: 1 over the noise's size."""
    slopes, products, best = cases.slopes[1], cases.products, -math.inf
    for _ in range(MOST_STEPS):
        fill_change(cases, slopes, size, count)
        gain, rise, bend = _differentiate(cases, slopes[size], count)
        if not gain > best:
            return best
        fill_products(cases, size, count, size + 1)
        for at in range(size):
            products[size, at] = dot(cases.lines[MIXED], cases.inputs[at], count)
        products[size, size], products[size + 1, size] = bend, rise
        best, promised = gain, solve(products, size + 1) / 2
        if promised < 0.5 + 0.003 * gain:  # so near the top, the parabola is as good as the likelihood
            return gain + promised
        for at in range(size + 1):
            slopes[at] += products[size + 1, at]
        slopes[size] = max(slopes[size], 0.2)
    return best


@summing_kernel
def _differentiate(cases: Cases, sharpness: float, count: int) -> tuple[float, float, float]:
    """The gain, and its slope and curvature in the sharpness. Each case gets those in its mean, and the MIXED
    one."""
    lines, gain, rise, bend = cases.lines, 0.0, 0.0, 0.0
    lows, highs, shares, means = lines[LOW], lines[HIGH], lines[SHARE], lines[CHANGE]
    gradient, curvature, mixed = lines[GRADIENT], lines[CURVATURE], lines[MIXED]
    for case in range(count):
        low, high = lows[case], highs[case]
        below, above = sharpness * low - means[case], sharpness * high - means[case]
        chance, at_low, at_high = _between(below, above)
        total, inverse = chance + STRAY * shares[case], 1 / chance
        weight, at_low, at_high = cases.weights[case] * chance / total, at_low * inverse, at_high * inverse
        by_mean, by_sharpness = at_low - at_high, high * at_high - low * at_low
        gain += cases.weights[case] * log(total / ((1 + STRAY) * shares[case]))
        rise += weight * by_sharpness
        bend += weight * (by_sharpness**2 + high * high * above * at_high - low * low * below * at_low)
        gradient[case] = weight * by_mean
        curvature[case] = weight * (by_mean**2 + above * at_high - below * at_low)
        mixed[case] = weight * (by_mean * by_sharpness - high * above * at_high + low * below * at_low)
    return gain, rise, bend
