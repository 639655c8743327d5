"""Finds the cells of a number that are slips: far beyond its own tail, and with nothing else odd in their
rows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from orienteer.statistics.elementary import Floats
from orienteer.statistics.features import sampled_rows
from orienteer.tables import MISSING, Column

LEAST_ROWS, QUANTILE_ROWS = 30, 20_000
QUANTILES = np.array([0.036, 0.184, 0.5, 0.816, 0.964])
"""A Gaussian's steps of 0.9 standard deviations."""
FURTHER_STEPS = np.arange(1, 6)
EXPLAINED = 12.0
"""In nats: how much better another column must tell the far rows from the rest for them to be real."""


def fences(values: Floats) -> tuple[float, float]:
    """Where each tail would reach one row in billions, if it went on growing as it does from the middle.

    So a skewed amount keeps its long tail. A heap is left out, since it says nothing of the tails.
    """
    sample = values[sampled_rows(len(values), QUANTILE_ROWS)]
    ordered = np.sort(sample[~np.isnan(sample)])
    if len(ordered) < LEAST_ROWS:
        return -np.inf, np.inf
    marks = ordered[(QUANTILES * len(ordered)).astype(int)]
    heaps = marks[1:][marks[1:] == marks[:-1]]
    if len(heaps):
        low, high = fences(np.where(np.isin(values, heaps), np.nan, values))
        return min(low, heaps[0]), max(high, heaps[-1])
    steps = np.diff(marks)
    reach = [
        max(outer, inner, steps.mean() / 2) * (max(outer / inner, 1.0) ** FURTHER_STEPS).sum()
        for outer, inner in (steps[:2], steps[:1:-1])
    ]
    return marks[0] - reach[0], marks[-1] + reach[1]


def wild_rows(
    columns: Sequence[Column], limits: dict[int, tuple[float, float]]
) -> dict[int, NDArray[np.intp]]:
    """By column, the rows past its fences that no other column accounts for."""
    far = [
        (at, rows)
        for at, (low, high) in limits.items()
        for rows in (np.flatnonzero(columns[at].values < low), np.flatnonzero(columns[at].values > high))
        if len(rows)
    ]
    wild: dict[int, NDArray[np.intp]] = {}
    if any(len(rows) > 1 for _, rows in far):
        witnesses = _Witnesses(columns, limits)
        far = [(at, rows) for at, rows in far if not witnesses.explain(at, rows)]
    for at, rows in far:
        wild[at] = np.concatenate([wild.get(at, rows[:0]), rows])
    return wild


class _Witnesses:
    """The columns as states, numbers by their tenths. Cells past a fence bear no witness."""

    def __init__(self, columns: Sequence[Column], limits: dict[int, tuple[float, float]]) -> None:
        self._columns, rows = columns, sampled_rows(len(columns[0].values), QUANTILE_ROWS // 4)
        self._cuts = {
            at: np.array([low, *np.nanquantile(columns[at].values[rows], np.arange(1, 10) / 10), high])
            for at, (low, high) in limits.items()
            if not np.isnan(columns[at].values[rows]).all()
        }
        counts = self._counts(rows) + 0.05
        self._shares = counts / counts.sum(1, keepdims=True)

    def explain(self, column: int, rows: NDArray[np.intp]) -> bool:
        counts = self._counts(rows[:1000])
        seen = np.maximum(counts.sum(1, keepdims=True), 1)
        gains = (counts * np.log(np.maximum(counts, 1) / seen / self._shares)).sum(1) - 1.5 * (
            counts > 0
        ).sum(1)
        return bool(np.delete(gains, column).max(initial=0) > EXPLAINED)

    def _counts(self, rows: NDArray[np.intp] | slice) -> Floats:
        counts = np.zeros((len(self._columns), MISSING))
        for at, column in enumerate(self._columns):
            if at in self._cuts:
                counts[at, :10] = np.bincount(self._cuts[at].searchsorted(column.values[rows]), minlength=12)[
                    1:11
                ]
            elif column.states:
                counts[at] = np.bincount(column.values[rows], minlength=MISSING + 1)[:MISSING]
        return counts
