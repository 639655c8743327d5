"""A complete table in the forms that tests and scores read."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats, Integers
from orienteer.compiled import Record, bare_kernel
from orienteer.statistics.counting import Categories, Strata, categories_of, new_strata
from orienteer.statistics.describing import MAX_PAIRED_STATES, features_of
from orienteer.statistics.features import Features, no_features
from orienteer.statistics.regression import Fit, new_fit
from orienteer.tables import Column

LOG, LOG_GAMMA, HALF_INVERSE = range(3)


class Observations(Record):
    rows: int
    categories: Categories
    features: Features
    """Empty unless some column is numeric, or `observe` was asked for them."""
    logs: Floats
    """For each whole number n up to the rows plus the largest prior count: ln n, ln Gamma(n) and 1 / 2n."""


class Scratch(Record):
    """One thread's working space."""

    strata: Strata
    fit: Fit
    sums: Floats
    units: Integers
    terms: NDArray[np.uint32]


def observe(columns: Sequence[Column], rows: int, additive: bool = False) -> Observations:
    """The columns must have no missing cell. `additive` asks for the features of categories alone too, which
    is granted unless their states are too many."""
    states = np.array([len(column.states) for column in columns], np.int64)
    codes = np.zeros((len(columns), rows), np.uint8)
    for variable in np.flatnonzero(states).tolist():
        codes[variable] = columns[variable].values
    categories = categories_of(codes, states)
    wanted = not states.all() or (additive and states.sum() <= MAX_PAIRED_STATES)
    features = features_of(columns, categories) if wanted else no_features(len(columns))
    return Observations(rows, categories, features, _logs(1 << (rows + 70_000).bit_length()))


def new_scratch(data: Observations) -> Scratch:
    terms = np.empty((3, 2 * data.rows + 2), np.uint32)
    return Scratch(
        new_strata(data.categories), new_fit(data.features), np.zeros(16), np.zeros(16, np.int64), terms
    )


@lru_cache(maxsize=2)
def _logs(size: int) -> Floats:
    logs = np.zeros((size, 3))
    _fill_logs(logs)
    return logs


@bare_kernel
def _fill_logs(logs: Floats) -> None:
    for n in range(1, len(logs)):
        logs[n, LOG], logs[n, LOG_GAMMA], logs[n, HALF_INVERSE] = math.log(n), math.lgamma(n), 0.5 / n
