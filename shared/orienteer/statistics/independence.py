"""Tests of conditional independence, which compare a statistic with a critical value."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from orienteer.compiled import bare_kernel
from orienteer.statistics.counting import CELLS, GROUP, SIZE, STATE, pool_last, stratify, take_pooled, tally
from orienteer.statistics.features import Floats
from orienteer.statistics.observations import LOG, Observations, Scratch
from orienteer.statistics.regression import include, information

TABULATED_DEGREES = 4096


class Criterion(NamedTuple):
    critical: Floats
    """The chi-square critical value for each number of degrees of freedom."""
    normal_critical: float
    pearson: bool
    """Pearson's chi-square, in place of G squared."""
    adjusted: bool
    """Count degrees of freedom only for the rows and columns of each stratum that are not empty."""


@lru_cache(maxsize=8)
def criterion_for(test: str, alpha: float) -> Criterion:
    from scipy.special import chdtri, ndtri  # slow to import, and only one method tests

    critical = chdtri(np.maximum(np.arange(TABULATED_DEGREES), 1), alpha)
    return Criterion(critical, float(-ndtri(alpha)), test.startswith("chi2"), test.endswith("adjusted"))


@bare_kernel
def independent(
    data: Observations, scratch: Scratch, criterion: Criterion, x: int, y: int, given: NDArray[np.int64]
) -> bool:
    states = data.categories.states
    categorical = states[x] > 0 and states[y] > 0
    for variable in given:
        categorical &= states[variable] > 0
    if categorical:
        statistic, degrees = table_statistic(data, scratch, criterion, x, y, given)
    else:
        statistic, degrees = regression_statistic(data, scratch, x, y, given)
    if degrees < TABULATED_DEGREES:
        return degrees == 0 or statistic < criterion.critical[int(degrees)]
    spread = 2 / (9 * degrees)  # Wilson and Hilferty's cube is exact to seven digits from here on
    return statistic < degrees * (1 - spread + criterion.normal_critical * math.sqrt(spread)) ** 3


@bare_kernel
def table_statistic(
    data: Observations, scratch: Scratch, criterion: Criterion, x: int, y: int, given: NDArray[np.int64]
) -> tuple[float, float]:
    """G squared or chi-square, and its degrees of freedom as a float, which cannot overflow."""
    strata, states, logs = scratch.strata, data.categories.states, data.logs
    stratify(data.categories, strata, given, x)
    found, cells, entries = tally(data.categories, strata, y), strata.cells, strata.entries
    groups = strata.groups
    for cell in range(strata.status[CELLS]):
        groups[cells[cell, GROUP], 0] = groups[cells[cell, GROUP], 1] = 0
    for cell in range(strata.status[CELLS]):
        groups[cells[cell, GROUP], 0] += cells[cell, SIZE]
        groups[cells[cell, GROUP], 1] += 1
    pool_last(strata, found, states[y])
    statistic = 0.0
    for entry in range(found):
        cell, count = entries[entry, GROUP], entries[entry, SIZE]
        with_x, total = cells[cell, SIZE], groups[cells[cell, GROUP], 0]
        with_y = strata.table[cells[cell, GROUP] * states[y] + entries[entry, STATE]]
        if criterion.pearson:
            statistic += count * (count / with_x * total / with_y - 1)
        else:
            statistic += (
                2 * count * (logs[count, LOG] + logs[total, LOG] - logs[with_x, LOG] - logs[with_y, LOG])
            )
    adjusted = 0
    for entry in range(found):
        if take_pooled(strata, entry, states[y]):
            group = cells[entries[entry, GROUP], GROUP]
            adjusted += (groups[group, 1] - 1) * (
                groups[group, 0] == 0
            )  # a stratum's first column is not free
            groups[group, 0] = 0
    classical = (states[x] - 1.0) * (states[y] - 1.0)
    for variable in given:
        classical = min(classical * states[variable], 1e18)
    return statistic, float(adjusted) if criterion.adjusted else classical


@bare_kernel
def regression_statistic(
    data: Observations, scratch: Scratch, x: int, y: int, given: NDArray[np.int64]
) -> tuple[float, float]:
    """The Gaussian likelihood ratio, with categories as indicators and Bartlett's correction."""
    features, fit, size = data.features, scratch.fit, 0
    for variable in given:
        size = include(features, fit, size, features.first[variable], features.plain[variable])
    before = information(features, fit, size, y)
    wider = include(features, fit, size, features.first[x], features.plain[x])
    rows = max(data.rows - 1 - (size + wider + features.plain[y] + 1) / 2, 0.0)
    return 2 * rows * (information(features, fit, wider, y) - before), float(
        (wider - size) * features.plain[y]
    )
