"""A sum of the parents' effects, by least squares. It needs no pass over the rows, so it proposes parents for
all.

A number, or the normal score of an ordered category, gets its Gaussian likelihood. A category can also be
regressed `by_class`: the share of each class's indicator that is explained becomes the information that
chances with so much spread would give, if they followed a beta distribution. For weak effects that is
Pearson's test, and unlike a Gaussian's gain it never exceeds the category's entropy.
"""

import math

import numpy as np

from orienteer.arrays import Floats, Nodes
from orienteer.compiled import bare_kernel, borrowing_kernel
from orienteer.scores.bench import Bench
from orienteer.scores.tuning import GRAIN, MARKED_SHARE
from orienteer.statistics.elementary import log
from orienteer.statistics.observations import LOG
from orienteer.statistics.regression import DETERMINED, MAX_FEATURES, TINY_VARIANCE, solve_back, unexplained

BEND_ALLOWANCE = 1.6
"""A curve gains more than its correlation with the residuals says, as far as the other features explain
it."""
PATIENCE = 4
"""An ordered parent's further features are tried until this many in a row have not paid."""


@borrowing_kernel
def slopes_per_feature(bench: Bench, child: int, by_class: bool) -> int:
    first_class = bench.data.features.first_class
    return max(first_class[child + 1] - first_class[child] - 1, 1) if by_class else 1


@bare_kernel
def regress(bench: Bench, child: int, by_class: bool, parents: Nodes) -> tuple[int, float, float]:
    """The number of features kept, which stand in `scratch.fit`; their gain; and their price.

    A category takes its categorical parents first. `Bench.partial` gets the gain and price of those alone.
    """
    states, size, gain, price = bench.data.categories.states, 0, 0.0, 0.0
    solved = -1
    for stage in range(4):
        further, numbers = (stage & 1, stage >> 1) if states[child] else (stage >> 1, stage & 1)
        before = size
        for parent in parents:
            if numbers != (not states[parent]):
                continue
            if not further:
                size, paid = take_first(bench, child, by_class, size, parent)
                price += paid
                continue
            if numbers and not by_class and solved != size:
                solved = size
                fill_slopes(bench, size)
            if not numbers or by_class or may_bend(bench, child, size, parent, size):
                size, gain, paid = extend(bench, child, by_class, size, gain, parent)
                price += paid
        if not further and size > before:
            gain = gain_of(bench, child, by_class, size)
        if stage == 1:
            bench.partial[0], bench.partial[1], bench.partial[2] = size, gain, price
    return size, gain, price


@borrowing_kernel
def fill_slopes(bench: Bench, size: int) -> None:
    """Of a lone target, into the second line of `shadows`."""
    for at in range(size):
        bench.shadows[1, at] = bench.shadows[0, at]
    solve_back(bench.scratch.fit.factor, size, bench.shadows[1])


@borrowing_kernel
def may_bend(bench: Bench, child: int, size: int, parent: int, known: int) -> bool:
    """Whether a number's curves go with the residuals enough to be worth fitting, which takes far longer.

    The residuals are those of `size` features, and their variance that of the first `known`.
    """
    data, chosen, slopes = bench.data, bench.scratch.fit.chosen, bench.shadows[1]
    gram, first, merit = data.features.gram, data.features.first, 0.0
    scale = BEND_ALLOWANCE * data.rows / (2 * max(1 - bench.explained[known, 0], TINY_VARIANCE))
    for feature in range(first[parent] + 1, first[parent + 1]):
        shared = gram[np.uint64(first[child]), np.uint64(feature)]
        for at in range(size):
            shared -= slopes[at] * gram[np.uint64(chosen[at]), np.uint64(feature)]
        merit += scale * shared * shared - max(data.logs[data.rows, LOG] / 2, bench.least_bend)
        if merit > 0:
            return True
    return False


@borrowing_kernel
def take_first(bench: Bench, child: int, by_class: bool, size: int, parent: int) -> tuple[int, float]:
    """Add a parent's first feature. Gives the size and the added price."""
    features, slopes = bench.data.features, slopes_per_feature(bench, child, by_class)
    start = features.first[parent]
    if start == features.first[parent + 1] or size >= MAX_FEATURES:
        return size, 0.0
    if not _take(bench, features.gram, child, by_class, size, start):
        return size, 0.0
    return size + 1, slopes * bench.data.logs[bench.data.rows, LOG] / 2 + _surcharge(bench, size + 1, slopes)


@borrowing_kernel
def extend(
    bench: Bench, child: int, by_class: bool, size: int, gain: float, parent: int
) -> tuple[int, float, float]:
    """Add as many of a parent's further features as do best. Gives the size, the gain and the added price."""
    data, features, slopes = bench.data, bench.data.features, slopes_per_feature(bench, child, by_class)
    start, end = features.first[parent], features.first[parent + 1]
    each, smooth = (
        slopes * data.logs[data.rows, LOG] / 2,
        features.graded[parent] or not data.categories.states[parent],
    )
    if smooth and end > start:
        straight = features.gram[features.first[child], start] ** 2 / 2
        marked = min(MARKED_SHARE * gain, data.rows * (straight + 0.004), bench.marked_bend)
        each = max(each, bench.least_bend, marked)
    best, price = (size, gain, 0.0), 0.0
    for feature in range(start + 1, end):
        if size >= MAX_FEATURES or (smooth and size >= best[0] + PATIENCE):
            break
        if _take(bench, features.gram, child, by_class, size, feature):
            size += 1
            gain, price = (
                gain_of(bench, child, by_class, size),
                price + each + _surcharge(bench, size, slopes),
            )
            if gain - price > best[1] - best[2]:
                best = (size, gain, price)
    return best


@borrowing_kernel
def _surcharge(bench: Bench, size: int, slopes: int) -> float:
    """The BIC fails as the features near the rows in number, which the small-sample AIC's term mends."""
    spare = bench.data.rows - 3 * size - slopes - 2
    return slopes * 2 * (size + slopes + 1) / spare if spare > 0 else 30.0 * bench.data.rows


@borrowing_kernel
def gain_of(bench: Bench, child: int, by_class: bool, size: int) -> float:
    """Of the first `size` features, over all the rows."""
    return bench.data.rows * _information(bench, child, by_class, size)


@borrowing_kernel
def _take(bench: Bench, gram: Floats, child: int, by_class: bool, size: int, feature: int) -> bool:
    """Add a feature to the fit unless the others determine it, and note how much of each target is
    explained."""
    fit, features = bench.scratch.fit, bench.data.features
    if unexplained(gram, fit, size, feature) <= DETERMINED:
        return False
    first = features.first_class[child] if by_class else features.first[child]
    row, before, after = fit.factor[size], bench.explained[size], bench.explained[size + 1]
    for target in range(features.first_class[child + 1] - first if by_class else 1):
        value, shadows = gram[np.uint64(first + target), np.uint64(feature)], bench.shadows[target]
        for earlier in range(size):
            value -= row[earlier] * shadows[earlier]
        shadows[size] = value * row[size]
        after[target] = before[target] + shadows[size] ** 2
    return True


@borrowing_kernel
def _information(bench: Bench, child: int, by_class: bool, size: int) -> float:
    """In nats a row."""
    features, explained, total = bench.data.features, bench.explained[size], 0.0
    if by_class:
        shares = features.class_shares[features.first_class[child] : features.first_class[child + 1]]
        for at in range(len(shares)):
            mass = max(1 / (explained[at] + 1e-12) - 1, 0.0)
            total += shares[at] * log(_exp_digamma(shares[at] * mass) / (shares[at] * _exp_digamma(mass)))
        return total
    left = max(1 - explained[0], TINY_VARIANCE)
    if not features.graded[child]:
        return -log(left) / 2
    grain = (GRAIN * features.rounding[child]) ** 2  # noise finer than the cuts cannot be seen
    total = log((1 + grain) / (left * left + grain)) / 4
    return total / math.sqrt(math.sqrt(1 + (total / features.entropy[child]) ** 4))


@borrowing_kernel
def _exp_digamma(x: float) -> float:
    """Of x + 1, to a part in a thousand."""
    return x + 0.5 + 1 / (24 * x + 16.27)


@bare_kernel
def gain_in_sample(bench: Bench, child: int, by_class: bool, size: int) -> float:
    """What the first `size` features of the last regression gain on the sampled rows alone. It spoils the
    factor."""
    features, chosen, kept = bench.data.features, bench.scratch.fit.chosen, 0
    features_in_order = bench.lists[1, :size]
    for at in range(size):
        features_in_order[at] = chosen[at]
    for feature in features_in_order:
        kept += _take(bench, features.sample_gram, child, by_class, kept, feature)
    for at in range(size):
        chosen[at] = features_in_order[at]
    return features.sample.shape[1] * _information(bench, child, by_class, kept)


@borrowing_kernel
def over_all_rows(fitted: float, in_sample: float, overall: float) -> float:
    """A fit's gain on the sample, carried to all rows by how least squares did on both.

    Multiplying by the ratio of the rows would multiply the sample's luck too.
    """
    return overall * (fitted + 10) / (max(in_sample, 0.0) + 10)
