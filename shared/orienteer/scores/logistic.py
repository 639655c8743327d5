"""A category whose log odds are a sum of its parents' effects."""

import math

from orienteer.arrays import Nodes
from orienteer.compiled import bare_kernel, summing_kernel
from orienteer.scores.bench import MAX_INPUTS, Bench, Cases
from orienteer.scores.cases import (
    CHANGE,
    CURVATURE,
    GRADIENT,
    OWN,
    all_categories,
    fill_change,
    fill_inputs,
    fill_products,
    list_cases,
    needless_curves,
)
from orienteer.scores.least_squares import gain_in_sample, over_all_rows, regress, slopes_per_feature
from orienteer.scores.tuning import EFFECT_SIZES, LOGISTIC_HANDICAP, MOST_LOGISTIC_CLASSES
from orienteer.statistics.elementary import exp, log
from orienteer.statistics.features import MAX_OUTCOMES
from orienteer.statistics.regression import solve

TOTAL, CLASS = OWN, OWN + 1
RIDGE = 0.05
"""Keeps a slope finite where its parent decides the outcome."""
LONGEST_STEP = 3.0
"""In log odds."""
MOST_SWEEPS = 12
MOST_WORK_ON_ROWS, MOST_WORK_ON_CELLS = 3e6, 3e4
"""In products a sweep. A family that would need more is left to a table."""
MOST_GROWTH, MOST_REBATE = 1.3, 2.0
"""The fit is not tried if it would lose with this many times the gain of least squares, and slopes cheaper by
so many nats."""


@bare_kernel
def logistic_gain(bench: Bench, child: int, parents: Nodes, to_beat: float) -> float:
    data, cases, on_cells = bench.data, bench.cases, all_categories(bench, child, parents)
    states = data.categories.states[child]
    if (
        states < 2
        or not len(parents)
        or (on_cells and states > MOST_LOGISTIC_CLASSES and data.features.graded[child])
    ):
        return -math.inf
    size, overall, price = regress(bench, child, True, parents)
    slopes, to_beat = size * slopes_per_feature(bench, child, True), to_beat + LOGISTIC_HANDICAP
    whole_table = len(parents) == 1 and size == data.categories.states[parents[0]] - 1
    if whole_table or size >= MAX_INPUTS or MOST_GROWTH * overall - price + MOST_REBATE * slopes < to_beat:
        return -math.inf
    count = list_cases(bench, child, parents)
    if not count or slopes * size * count > (MOST_WORK_ON_CELLS if on_cells else MOST_WORK_ON_ROWS):
        return -math.inf
    classes, shares = fill_classes(bench, child, count), cases.slopes[:, 0]
    for state in range(classes):
        cases.odds[state, :count] = shares[state]
    chosen, seen = bench.scratch.fit.chosen[:size], 1.0 if on_cells else count / data.rows
    fill_inputs(bench, chosen, count)
    gain = fit_softmax(cases, classes, size + 1, count, to_beat + slopes if seen == 1 else 0.0)
    if seen < 1:
        gain = over_all_rows(gain, gain_in_sample(bench, child, True, size), overall)
    surcharge = price - slopes * math.log(data.rows) / 2
    return (
        gain
        - price_of_slopes(bench, chosen, classes, seen)
        - surcharge
        + needless_curves(bench, chosen, classes, seen)
        - LOGISTIC_HANDICAP
    )


@bare_kernel
def fill_classes(bench: Bench, child: int, count: int) -> int:
    """Give each case its CLASS, the commonest first, and put the classes' shares in the intercepts' place."""
    data, cases = bench.data, bench.cases
    classes, shares = min(data.categories.states[child], MAX_OUTCOMES), cases.slopes[:, 0]
    shares[:] = 1e-3
    total, commonness = classes * 1e-3, data.features.commonness[child]
    for case in range(count):
        place = min(commonness[cases.outcomes[case]], classes - 1)
        cases.lines[CLASS, case] = place
        shares[place] += cases.weights[case]
        total += cases.weights[case]
    for state in range(classes):
        shares[state] /= total
    return classes


@bare_kernel
def fit_softmax(cases: Cases, classes: int, size: int, count: int, to_beat: float) -> float:
    """What the inputs gain over the starting `odds`, by Newton's method on one class at a time.

    It gives up once `to_beat` is out of reach.
    """
    before = _log_likelihood(cases, classes, count)
    cases.slopes[:classes, :size] = 0
    step, enough = cases.products[size], 1.0 if classes == 2 else 0.3 * classes
    gain = 0.0
    for sweep in range(MOST_SWEEPS):
        promised = 0.0
        for state in range(classes - 1, -1 if classes > 2 else 0, -1):
            _fill_derivatives(cases, state, count)
            fill_products(cases, size, count, size)
            for at in range(1, size):
                cases.products[at, at] += RIDGE
                step[at] -= RIDGE * cases.slopes[state, at]
            promised += solve(cases.products, size) / 2
            fill_change(cases, step, size, count)
            share = _move_odds(cases, state, classes, count)
            for at in range(size):
                cases.slopes[state, at] += share * step[at]
                cases.variances[state, at] = cases.products[at, at] ** 2
        before_sweep, gain = gain, _log_likelihood(cases, classes, count) - before
        if promised < enough + 0.001 * gain or (sweep and gain + 2 * (gain - before_sweep) < to_beat):
            break
    return gain


@bare_kernel
def price_of_slopes(bench: Bench, chosen: Nodes, classes: int, seen: float) -> float:
    """Occam's factor by Laplace's method, under a mixture of Gaussian priors. `seen` is the sample's
    share."""
    data, cases, total = bench.data, bench.cases, -math.inf
    for spread in EFFECT_SIZES:
        evidence, factor = 0.0, 1.0
        for at in range(len(chosen)):
            unit = 0.5  # a yes or no has its effect whole, however rare it is
            if data.categories.states[data.features.owner[chosen[at]]] == 2:
                unit = 1 / abs(data.features.of_state[chosen[at], 1] - data.features.of_state[chosen[at], 0])
            for state in range(1, classes):
                slope, variance = (
                    cases.slopes[state, at + 1] - cases.slopes[0, at + 1],
                    seen * cases.variances[state, at + 1],
                )
                variance += 1e-12
                wide = variance + (spread * unit) ** 2
                evidence, factor = evidence - slope * slope / (2 * wide), factor * variance / wide
            if factor < 1e-100:
                evidence, factor = evidence + math.log(factor) / 2, 1.0
        evidence += math.log(factor) / 2
        total = max(total, evidence) + math.log1p(math.exp(-abs(total - evidence)))
    return math.log(len(EFFECT_SIZES)) - total


@summing_kernel
def _log_likelihood(cases: Cases, classes: int, count: int) -> float:
    total, own, class_of, sum_of_logs = cases.lines[TOTAL], cases.lines[CHANGE], cases.lines[CLASS], 0.0
    total[:count], own[:count] = 0, 0
    for state in range(classes):
        odds = cases.odds[state]
        for case in range(count):
            total[case] += odds[case]
            own[case] += odds[case] * (class_of[case] == state)
    for case in range(count):
        sum_of_logs += cases.weights[case] * log(own[case] / total[case] + 1e-30)
    return sum_of_logs


@bare_kernel
def _fill_derivatives(cases: Cases, state: int, count: int) -> None:
    odds, total, class_of = cases.odds[state], cases.lines[TOTAL], cases.lines[CLASS]
    gradient, curvature = cases.lines[GRADIENT], cases.lines[CURVATURE]
    for case in range(count):
        chance = odds[case] / total[case]
        gradient[case] = cases.weights[case] * ((class_of[case] == state) - chance)
        curvature[case] = cases.weights[case] * chance * (1 - chance)


@summing_kernel
def _move_odds(cases: Cases, state: int, classes: int, count: int) -> float:
    """Take the share of the step in CHANGE that is safe, and give that share."""
    odds, total, change = cases.odds[state], cases.lines[TOTAL], cases.lines[CHANGE]
    class_of, squares, weight = cases.lines[CLASS], 0.0, 1e-9
    for case in range(count):  # a step is too long if it is so for the cases that it most affects
        affected = cases.weights[case] * (class_of[case] == state) * change[case] ** 2
        squares, weight = squares + affected * change[case] ** 2, weight + affected
    share = min(1.0, LONGEST_STEP / math.sqrt(squares / weight + 1e-9))
    for case in range(count):
        odds[case] *= exp(share * change[case])
    total[:count] = 0
    for other in range(classes):
        line = cases.odds[other]
        for case in range(count):
            total[case] += line[case]
    return share
