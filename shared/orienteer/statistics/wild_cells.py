"""Finds the cells of a number that are slips: far beyond its own tail, and with nothing else odd in their
rows."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats
from orienteer.statistics.normal import in_order
from orienteer.statistics.sampling import sampled_rows
from orienteer.tables import MISSING, Column

LEAST_ROWS, QUANTILE_ROWS = 30, 20_000
QUANTILES = (0.036, 0.184, 0.5, 0.816, 0.964)
"""A Gaussian's steps of 0.9 standard deviations."""
FURTHER_STEPS = range(1, 6)
EXPLAINED = 12.0
"""In nats: how much better another column must tell the far rows from the rest for them to be real."""


def fences(values: Floats) -> tuple[float, float]:
    """Where each tail would reach one row in billions, if it went on growing as it does from the middle.

    So a skewed amount keeps its long tail. A heap is left out, since it says nothing of the tails.
    """
    return _fences(in_order(values[sampled_rows(len(values), QUANTILE_ROWS)]))


def _fences(ordered: Floats) -> tuple[float, float]:
    if len(ordered) < LEAST_ROWS:
        return -np.inf, np.inf
    marks = [ordered.item(int(quantile * len(ordered))) for quantile in QUANTILES]
    if heaps := [low for low, high in pairwise(marks) if low == high]:
        for heap in set(heaps):
            ordered = ordered[ordered != heap]
        low, high = _fences(ordered)
        return min(low, heaps[0]), max(high, heaps[-1])
    steps = [high - low for low, high in pairwise(marks)]
    reach = [
        max(outer, inner, sum(steps) / 8)
        * sum([min(max(outer / inner, 1), 1e30) ** n for n in FURTHER_STEPS])
        for outer, inner in (steps[:2], steps[:1:-1])
    ]
    return marks[0] - reach[0], marks[-1] + reach[1]


def wild_rows(
    columns: Sequence[Column], limits: dict[int, tuple[float, float]], reaching: list[int]
) -> dict[int, NDArray[np.intp]]:
    """For each column that is `reaching`, the rows past its fences that no other column accounts for."""
    far = [
        (at, rows)
        for at in reaching
        for past in (columns[at].values < limits[at][0], columns[at].values > limits[at][1])
        if len(rows := np.flatnonzero(past))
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
            at: np.array([low, *ordered[np.arange(1, 10) * len(ordered) // 10], high])
            for at, (low, high) in limits.items()
            if len(ordered := in_order(columns[at].values[rows]))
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
