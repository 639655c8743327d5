"""Tests of conditional independence, which compare a statistic with a critical value."""

import math
from functools import lru_cache

import numpy as np

from orienteer.arrays import Floats, Nodes
from orienteer.compiled import Record, bare_kernel, borrowing_kernel
from orienteer.statistics.counting import (
    CELLS,
    GROUP,
    SIZE,
    STATE,
    Strata,
    pool_last,
    stratify,
    take_pooled,
    tally,
)
from orienteer.statistics.observations import LOG, Observations, Scratch
from orienteer.statistics.regression import include, information

TABULATED_DEGREES = 4096


class Criterion(Record):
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
def prepare_tests(data: Observations, scratch: Scratch, x: int, given: Nodes) -> None:
    """Do the counting that tests of `x` against any other variable share."""
    if not all_categorical(data, x, given):
        return
    strata, logs = scratch.strata, data.logs
    stratify(data.categories, strata, given, x)
    cells, groups, shared = strata.cells, strata.groups, 0.0
    for cell in range(strata.status[CELLS]):
        groups[cells[cell, GROUP], SIZE] = groups[cells[cell, GROUP], STATE] = 0
    for cell in range(strata.status[CELLS]):
        groups[cells[cell, GROUP], SIZE] += cells[cell, SIZE]
        groups[cells[cell, GROUP], STATE] += 1
    for cell in range(strata.status[CELLS]):
        size = cells[cell, SIZE]
        shared += size * (logs[groups[cells[cell, GROUP], SIZE], LOG] - logs[size, LOG])
    scratch.sums[0] = shared


@borrowing_kernel
def all_categorical(data: Observations, x: int, given: Nodes) -> bool:
    categorical = data.categories.states[x] > 0
    for variable in given:
        categorical &= data.categories.states[variable] > 0
    return categorical


@bare_kernel
def independent(
    data: Observations, scratch: Scratch, criterion: Criterion, x: int, y: int, given: Nodes
) -> bool:
    """Call `prepare_tests` first."""
    if not (data.categories.states[y] > 0 and all_categorical(data, x, given)):
        statistic, degrees = regression_statistic(data, scratch, x, y, given)
    else:
        statistic, degrees = table_statistic(data, scratch, criterion, x, y, given)
    return degrees == 0 or statistic < critical_value(criterion, degrees)


@borrowing_kernel
def critical_value(criterion: Criterion, degrees: float) -> float:
    if degrees < TABULATED_DEGREES:
        return criterion.critical[np.int64(degrees)]
    spread = 2 / (9 * degrees)  # Wilson and Hilferty's cube is exact to seven digits from here on
    return degrees * (1 - spread + criterion.normal_critical * math.sqrt(spread)) ** 3


@borrowing_kernel
def classical_degrees(data: Observations, x: int, y: int, given: Nodes) -> float:
    states = data.categories.states
    degrees = (states[x] - 1.0) * (states[y] - 1.0)
    for variable in given:
        degrees = min(degrees * states[variable], 1e18)
    return degrees


@borrowing_kernel
def table_statistic(
    data: Observations, scratch: Scratch, criterion: Criterion, x: int, y: int, given: Nodes
) -> tuple[float, float]:
    """G squared or chi-square, and its degrees of freedom as a float, which cannot overflow."""
    strata, states, logs = scratch.strata, data.categories.states, data.logs
    found, entries = tally(data.categories, strata, y), strata.entries
    pool_last(strata, found, states[y])
    pearson = _pearson(strata, found, states[y]) if criterion.pearson else 0.0
    adjusted = _adjusted_degrees(strata, states[y]) if criterion.adjusted else 0
    ratio = scratch.sums[0]
    for entry in range(found):
        count, pooled = entries[entry, SIZE], take_pooled(strata, entry, states[y])
        ratio += count * logs[count, LOG] - pooled * logs[pooled, LOG]
    degrees = float(adjusted) if criterion.adjusted else classical_degrees(data, x, y, given)
    return pearson if criterion.pearson else 2 * ratio, degrees


@bare_kernel
def _pearson(strata: Strata, found: int, states: int) -> float:
    statistic = 0.0
    for entry in strata.entries[:found]:
        cell, count = strata.cells[entry[GROUP]], entry[SIZE]
        with_y, total = strata.table[cell[GROUP] * states + entry[STATE]], strata.groups[cell[GROUP], SIZE]
        statistic += count * (count / cell[SIZE] * total / with_y - 1)
    return statistic


@bare_kernel
def _adjusted_degrees(strata: Strata, states: int) -> int:
    """The sum over strata of (rows - 1)(columns - 1), counting only those that are not empty."""
    last, degrees = 0, 0
    for cell in strata.cells[: strata.status[CELLS]]:
        last = max(last, int(cell[GROUP]))
    for group in range(last + 1):
        columns = 0
        for state in range(states):
            columns += strata.table[group * states + state] > 0
        degrees += (int(strata.groups[group, STATE]) - 1) * (columns - 1)
    return degrees


@bare_kernel
def regression_statistic(
    data: Observations, scratch: Scratch, x: int, y: int, given: Nodes
) -> tuple[float, float]:
    """The Gaussian likelihood ratio, with categories as indicators and Bartlett's correction."""
    features, fit, size = data.features, scratch.fit, 0
    for variable in given:
        size = include(features.gram, fit, size, features.first[variable], features.plain[variable])
    before = information(features.gram, fit, size, features.first[y], features.plain[y])
    wider = include(features.gram, fit, size, features.first[x], features.plain[x])
    rows = max(data.rows - 1 - (size + wider + features.plain[y] + 1) / 2, 0.0)
    return 2 * rows * (
        information(features.gram, fit, wider, features.first[y], features.plain[y]) - before
    ), float((wider - size) * features.plain[y])
