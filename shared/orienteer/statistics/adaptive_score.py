"""The score that the search climbs: how much better a variable is predicted with its parents than without.

A table of categories gets its exact marginal likelihood under a mixture of Dirichlet priors, which range from
"each row is nearly certain" to "each row is close to the variable's overall shares". So a family is judged by the
prior that suits it, and pays only for the rows that occur. A family with numbers gets the BIC of a regression in
which each parent may bend.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from orienteer.compiled import bare_kernel
from orienteer.statistics.bitsets import count_common
from orienteer.statistics.counting import GROUP, SIZE, STATE, pool_last, stratify, take_pooled, tally
from orienteer.statistics.features import Floats
from orienteer.statistics.observations import HALF_INVERSE, LOG, LOG_GAMMA, Observations, Scratch
from orienteer.statistics.regression import include, information, negentropy

Nodes = NDArray[np.int64]

PRIORS = 8
EVEN_COUNTS = np.array([0.01, 0.04, 0.15, 0.4, 0.4, 0.4, 0.4, 0.4])
"""For each prior: the count that every state starts with..."""
SHARED_COUNTS = np.array([0.0, 0.0, 0.05, 0.3, 1.5, 6.0, 24.0, 96.0])
"""...and a further count for each state, on average, dealt out by the variable's overall shares."""
LOG_WEIGHTS = np.zeros(8)

SMALL = 16
UNIT = 2.0**20
"""Terms are rounded to whole multiples of 1 / UNIT, so that their sum does not depend on their order."""


class Priors(NamedTuple):
    """The prior counts of each state in turn, and then of each variable's whole row."""

    counts: Floats
    offsets: Floats
    """ln Gamma of each prior count."""
    small_terms: Floats
    """ln Gamma(prior + n) - ln Gamma(prior) for each small n, in units."""
    alone: Floats
    """Each variable's log likelihood with no parents."""
    log_weights: Floats


def priors_for(data: Observations, scratch: Scratch) -> Priors:
    variables = len(data.categories.codes)
    counts, offsets = np.zeros((2, len(data.categories.bits) + variables, PRIORS))
    priors = Priors(counts, offsets, np.zeros((len(counts), SMALL, PRIORS)), np.zeros(variables), LOG_WEIGHTS)
    _fill_priors(data, scratch, priors, EVEN_COUNTS, SHARED_COUNTS)
    return priors


@bare_kernel
def prepare_family(data: Observations, scratch: Scratch, child: int, parents: Nodes) -> None:
    """Do the counting that `score_with` shares between all extra parents."""
    if data.categories.states[child]:
        stratify(data.categories, scratch.strata, parents, child)


@bare_kernel
def score_with(
    data: Observations, scratch: Scratch, priors: Priors, child: int, parents: Nodes, extra: int
) -> float:
    """The gain in nats of giving `child` these parents. All but `extra` were given to `prepare_family`.

    `parents` is sorted, and `extra` is one of them or NO_VARIABLE.
    """
    states, numbers = data.categories.states, 0
    if not states[child]:
        return _regress(data, scratch, child, parents)[1]
    for parent in parents:
        numbers += states[parent] == 0
    found = tally(data.categories, scratch.strata, extra)
    table = (
        _table_likelihood(data, scratch, priors, child, found, max(states[extra], 1)) - priors.alone[child]
    )
    if not numbers:
        return table
    # The table may see more in the categories than the regression does; counting that would reward false parents.
    _, gain, from_categories = _regress(data, scratch, child, parents)
    return gain + min(0.0, table - from_categories)


@bare_kernel
def shape_gain(data: Observations, scratch: Scratch, child: int, parents: Nodes) -> float:
    """What the family gains if its noise need not be Gaussian. This is what tells a cause from its effect."""
    features, fit, states = data.features, scratch.fit, data.categories.states
    if not len(features.gram):
        return 0.0
    if not states[child]:
        return data.rows * negentropy(features, fit, _regress(data, scratch, child, parents)[0], child)
    gain = 0.0
    for sign in (-1, 1):  # by Bayes' rule: the numbers' shape with the category known, less that without
        size = include(features, fit, 0, features.first[child], features.plain[child]) if sign > 0 else 0
        size = _include_categories(data, scratch, size, parents)
        for parent in parents:
            if not states[parent]:
                gain += sign * data.rows * negentropy(features, fit, size, parent)
                size = include(features, fit, size, features.first[parent], 1)
    return gain


@bare_kernel
def _include_categories(data: Observations, scratch: Scratch, size: int, parents: Nodes) -> int:
    features = data.features
    for parent in parents:
        if data.categories.states[parent]:
            size = include(features, scratch.fit, size, features.first[parent], features.plain[parent])
    return size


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

    size = _include_categories(data, scratch, 0, parents)
    from_categories = gain_at(size)
    for parent in parents:
        if not states[parent]:
            size = include(features, fit, size, features.first[parent], 1)
    gain = gain_at(size)
    for parent in parents:
        curves = features.first[parent + 1] - features.first[parent] - features.plain[parent]
        if curves:
            bent = include(features, fit, size, features.first[parent] + 1, curves)
            bent_gain = gain_at(bent)
            if bent_gain > gain:
                size, gain = bent, bent_gain
    return size, gain, from_categories


@bare_kernel
def _table_likelihood(
    data: Observations, scratch: Scratch, priors: Priors, child: int, found: int, extra_states: int
) -> float:
    strata, sums, first = scratch.strata, scratch.sums, data.categories.first[child]
    sums[:PRIORS] = 0
    pool_last(strata, found, extra_states)
    for entry in range(found):
        state = strata.cells[strata.entries[entry, GROUP], STATE]
        _add_terms(sums, priors, data.logs, first + state, np.int64(strata.entries[entry, SIZE]), 1.0)
        total = np.int64(take_pooled(strata, entry, extra_states))
        _add_terms(sums, priors, data.logs, len(data.categories.bits) + child, total, -1.0)
    return _mix(sums, priors.log_weights)


@bare_kernel
def _add_terms(sums: Floats, priors: Priors, logs: Floats, slot: int, count: int, sign: float) -> None:
    if count < SMALL:
        for prior in range(PRIORS):
            sums[prior] += sign * priors.small_terms[slot, count, prior]
        return
    for prior in range(PRIORS):  # ln Gamma, by its second-order expansion at the whole number below
        value = priors.counts[slot, prior] + count
        whole = np.uint64(value)
        part = value - whole
        term = logs[whole, LOG_GAMMA] + part * (logs[whole, LOG] + (part - 1) * logs[whole, HALF_INVERSE])
        sums[prior] += sign * np.rint((term - priors.offsets[slot, prior]) * UNIT)


@bare_kernel
def _mix(sums: Floats, log_weights: Floats) -> float:
    best, total = -math.inf, 0.0
    for prior in range(PRIORS):
        sums[prior] = sums[prior] / UNIT + log_weights[prior]
        best = max(best, sums[prior])
    for prior in range(PRIORS):
        if sums[prior] > best - 8:
            total += math.exp(sums[prior] - best)
    return best + math.log(total)


@bare_kernel
def _fill_priors(data: Observations, scratch: Scratch, priors: Priors, even: Floats, shared: Floats) -> None:
    categories, sums = data.categories, scratch.sums
    for variable in range(len(categories.codes)):
        states, row = categories.states[variable], len(categories.bits) + variable
        sums[:PRIORS] = 0
        for step in range(states + (states > 0)):
            slot, count = row, data.rows
            if step < states:
                slot = categories.first[variable] + step
                count = count_common(categories.bits[slot], categories.bits[slot])
            for prior in range(PRIORS):
                if step < states:
                    priors.counts[slot, prior] = even[prior] + shared[prior] * states * count / data.rows
                    priors.counts[row, prior] += priors.counts[slot, prior]
                priors.offsets[slot, prior], term = math.lgamma(priors.counts[slot, prior]), 0.0
                for n in range(1, SMALL):
                    term += math.log(priors.counts[slot, prior] + n - 1)
                    priors.small_terms[slot, n, prior] = np.rint(term * UNIT)
            _add_terms(sums, priors, data.logs, slot, count, 1.0 if step < states else -1.0)
        priors.alone[variable] = _mix(sums, priors.log_weights)
