"""What one thread needs to score families."""

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats, Nodes
from orienteer.compiled import Record
from orienteer.scores.models import Model
from orienteer.scores.table import Priors
from orienteer.statistics.features import MAX_OUTCOMES
from orienteer.statistics.observations import Observations, Scratch

MAX_CASES = 8200
MAX_INPUTS = 48
"""The most slopes, with the intercept, that an iterative fit takes."""


class Cases(Record):
    """Weighted rows for an iterative fit: the cells of a family's table, or the sampled rows."""

    listed: Nodes
    """First, the number of cases: negative until the present family's are listed."""
    weights: Floats
    rows: Nodes
    """A row of the table that falls in each cell."""
    outcomes: Nodes
    inputs: Floats
    odds: Floats
    lines: Floats
    """Room for numbers that each case has during a fit."""
    slopes: Floats
    variances: Floats
    products: Floats


class Bench(Record):
    data: Observations
    scratch: Scratch
    priors: Priors
    exact: int
    """Whether families with numbers get their own likelihoods, row by row, or only that of least squares."""
    least_bend: float
    marked_bend: float
    """As in `Model`, but in nats."""
    shadows: Floats
    """For each target of a regression, its row of the factor in `scratch.fit`."""
    explained: Floats
    """By the number of features so far, and by target: the share of its variance that they explain."""
    partial: Floats
    """The size, gain and price of the last regression before its numeric parents came in."""
    cases: Cases
    residuals: NDArray[np.float32]
    """Room for those of the sampled rows."""
    gains: Floats
    """What each kind of family gained, for the last parents that were scored in full."""
    lists: Nodes
    """Room for two lists of variables or features."""
    entries: Nodes
    """The addresses of the kernels that `dispatch` lists, or 0 for those that the table does not need."""


def new_bench(data: Observations, scratch: Scratch, priors: Priors, model: Model) -> Bench:
    room = len(scratch.fit.chosen) + 1
    shadows, explained = np.empty((MAX_OUTCOMES, room)), np.zeros((room, MAX_OUTCOMES))
    rows, outcomes = np.empty((2, MAX_CASES), np.int64)
    inputs, odds, lines = (np.empty((count, MAX_CASES)) for count in (MAX_INPUTS, MAX_OUTCOMES, 12))
    slopes, variances = np.empty((2, MAX_OUTCOMES, MAX_INPUTS + 1))
    products, count = np.empty((MAX_INPUTS + 2,) * 2), np.zeros(16, np.int64)
    cases = Cases(
        count, np.empty(MAX_CASES), rows, outcomes, inputs, odds, lines, slopes, variances, products
    )
    residuals = np.empty(data.features.sample.shape[1], np.float32)
    return Bench(
        data,
        scratch,
        priors,
        int(model.exact),
        model.least_bend * data.rows,
        model.marked_bend * data.rows,
        shadows,
        explained,
        np.empty(16),
        cases,
        residuals,
        np.empty(16),
        np.empty((2, room), np.int64),
        np.zeros(16, np.int64),
    )
