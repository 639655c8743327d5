"""The score that the search climbs: how much better a variable is predicted with its parents than without.

A family of categories gets its marginal likelihood (`dirichlet`) or, if its table is wide, perhaps a logistic
regression's BIC. A number gets the BIC of the better of two regressions: a sum in which each parent may bend,
or a line for each combination of categories (`interactions`). A category with numeric parents gets the BIC of
regressing its indicators on them.
"""

import math

import numpy as np
from numpy.typing import NDArray

from orienteer.compiled import bare_kernel, inlined_kernel
from orienteer.statistics.counting import stratify
from orienteer.statistics.dirichlet import Priors, table_gain
from orienteer.statistics.interactions import interaction_gain
from orienteer.statistics.observations import Observations, Scratch
from orienteer.statistics.regression import include, information
from orienteer.statistics.residuals import logistic_information, noise_gain

Nodes = NDArray[np.int64]

ADDITIVE_REBATE = 1.5
"""In nats a slope. The BIC charges more than a marginal likelihood, such as a table's, would."""


@inlined_kernel
def prepare_family(data: Observations, scratch: Scratch, child: int, parents: Nodes) -> None:
    """Do the counting that `score_with` shares between all extra parents."""
    if data.categories.states[child]:
        stratify(data.categories, scratch.strata, parents, child)


@inlined_kernel
def score_with(
    data: Observations, scratch: Scratch, priors: Priors, child: int, parents: Nodes, extra: int
) -> float:
    """The gain in nats of giving `child` these parents. All but `extra` were given to `prepare_family`.

    `parents` is sorted, and `extra` is one of them or NO_VARIABLE.
    """
    states, numbers = data.categories.states, 0
    for parent in parents:
        numbers += states[parent] == 0
    if not states[child]:
        return max(
            _regress(data, scratch, child, parents)[1], interaction_gain(data, scratch, child, parents)
        )
    table = table_gain(data, scratch, priors, child, extra)
    if not numbers:
        return table
    # Counting what the table sees in the categories beyond the regression would reward false parents.
    _, gain, from_categories = _regress(data, scratch, child, parents)
    return gain + min(0.0, table - from_categories)


@bare_kernel
def close_score(data: Observations, scratch: Scratch, child: int, parents: Nodes) -> float:
    """The gain of a family with numbers, from a look at each row.

    `score_with` chooses parents, and this compares orders. It is a true likelihood, which regressing
    indicators is not, and it lets noise be other than Gaussian. That is what tells a cause from its effect.
    """
    if data.categories.states[child]:
        return _logistic_gain(data, scratch, child, parents, 0.0, 0.08)
    size, gain, _ = _regress(data, scratch, child, parents)
    gain += noise_gain(data, scratch.fit, size, child)
    return max(gain, interaction_gain(data, scratch, child, parents))


@bare_kernel
def additive_score(data: Observations, scratch: Scratch, child: int, parents: Nodes, table: float) -> float:
    """The gain of categories whose effects add up, or -inf if that cannot beat the `table`."""
    size, flattered, _ = _regress(data, scratch, child, parents)
    if flattered + size * data.features.plain[child] * ADDITIVE_REBATE < table:
        return -math.inf
    return _logistic_gain(data, scratch, child, parents, ADDITIVE_REBATE, 0.01)


@bare_kernel
def _logistic_gain(
    data: Observations, scratch: Scratch, child: int, parents: Nodes, rebate: float, trust: float
) -> float:
    features, fit, slopes = data.features, scratch.fit, 0
    size = own = include(features, fit, 0, features.first[child], features.plain[child])
    for parent in parents:
        size = include(features, fit, size, features.first[parent], features.plain[parent])
        slopes += features.plain[parent] * features.plain[child]
    gain = data.rows * logistic_information(data, fit, own, size, child, trust)
    return gain - slopes * (math.log(data.rows) / 2 - rebate)


@bare_kernel
def _regress(data: Observations, scratch: Scratch, child: int, parents: Nodes) -> tuple[int, float, float]:
    """The number of features kept, their gain, and the gain of the categorical parents alone."""
    features, fit, states = data.features, scratch.fit, data.categories.states
    price, start = features.plain[child] * math.log(data.rows) / 2, information(features, fit, 0, child)

    def gain_at(size: int) -> float:
        crowding = (
            max(3 * size - data.rows, 0) * data.rows
        )  # the BIC fails as features near the rows in number
        return data.rows * (information(features, fit, size, child) - start) - price * size - crowding

    size = 0
    for parent in parents:
        if states[parent]:
            size = include(features, fit, size, features.first[parent], features.plain[parent])
    from_categories = gain_at(size)
    for parent in parents:
        if not states[parent]:
            size = include(features, fit, size, features.first[parent], 1)
    gain = gain_at(size)
    for parent in parents:
        curves = features.first[parent + 1] - features.first[parent] - features.plain[parent]
        if curves and not states[child]:
            bent = include(features, fit, size, features.first[parent] + 1, curves)
            bent_gain = gain_at(bent)
            if bent_gain > gain:
                size, gain = bent, bent_gain
    return size, gain, from_categories
