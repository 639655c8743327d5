"""A table's columns as the matrix that the classifiers read, in a way that new rows can follow."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from orienteer.arrays import Floats, Integers
from orienteer.progress import Progress, unwatched
from orienteer.tables.table import MISSING, Column
from orienteer.threads import parallel_map

Rows = Integers

_KNOTS = 200
_MOST_STATES = 30
_MOST_INDICATORS = 400
_WILD = 4.0
_BATCH, _BATCHES_AT_ONCE = 5000, 8


def in_batches(
    compute: Callable[[Rows], Floats], rows: Rows, progress: Progress = unwatched
) -> Iterator[tuple[Rows, Floats]]:
    """Some rows at a time with what is computed of them, so that no matrix grows with the table."""
    batches = [rows[first : first + _BATCH] for first in range(0, len(rows), _BATCH)]
    for first in range(0, len(batches), _BATCHES_AT_ONCE):
        progress(first / len(batches))
        some = batches[first : first + _BATCHES_AT_ONCE]
        yield from zip(some, parallel_map(compute, some), strict=True)


@dataclass(frozen=True)
class _Number:
    """Halfway between the standardised value, which keeps gaps, and its normal score, which tames tails."""

    knots: Floats
    scores: Floats
    flags_gaps: bool

    @classmethod
    def fitted(cls, cells: Floats) -> Self:
        present = np.sort(cells[~np.isnan(cells)])
        if not len(present):
            return cls(np.zeros(1), np.zeros(1), False)
        knots = np.unique(present[np.linspace(0, len(present) - 1, _KNOTS).round().astype(int)])
        ranks = (present.searchsorted(knots) + present.searchsorted(knots, "right")) / (2 * len(present))
        scores = ndtri(ranks)
        low, middle, high = present[(np.array([0.1, 0.5, 0.9]) * len(present)).astype(int)]
        if high > low:
            with np.errstate(over="ignore"):
                scores = (scores + np.clip(2.56 * (knots - middle) / (high - low), -_WILD, _WILD)) / 2
        seen = scores[knots.searchsorted(present).clip(max=len(knots) - 1)]
        return cls(knots, (scores - seen.mean()) / (seen.std() or 1), len(cells) - len(present) >= 5)

    def __call__(self, cells: Floats) -> Floats:
        unit = np.abs(self.knots).max() or 1
        scores = np.interp(cells / unit, self.knots / unit, self.scores)
        return np.column_stack([scores, np.isnan(cells)]) if self.flags_gaps else scores[:, None]


@dataclass(frozen=True)
class _Category:
    codes: NDArray[np.uint8]
    """The commonest ones. Each has an indicator."""

    @classmethod
    def fitted(cls, cells: NDArray[np.uint8], most: int) -> Self:
        counts = np.bincount(cells, minlength=MISSING + 1)
        kept = min(most, np.count_nonzero(counts))
        return cls(np.argsort(-counts, kind="stable")[: 1 if kept == 2 else kept].astype(np.uint8))

    def __call__(self, cells: NDArray[np.uint8]) -> Floats:
        return (cells[:, None] == self.codes).astype(float)


class Encoding:
    """Learned from some rows of some columns. A missing number is filled in from the row's other cells."""

    def __init__(self, columns: Sequence[Column], rows: Rows) -> None:
        most = min(_MOST_STATES, max(3, _MOST_INDICATORS // len(columns)))
        self._coders = [
            _Number.fitted(column.values[rows])
            if column.kind == "numeric"
            else _Category.fitted(column.values[rows], most)
            for column in columns
        ]
        features = np.nan_to_num(self._coded(columns, rows))
        self._means = features.mean(axis=0)
        features -= self._means
        self._precision = np.linalg.inv(features.T @ features / len(rows) + 0.05 * np.eye(len(self._means)))

    def __call__(self, columns: Sequence[Column], rows: Rows) -> Floats:
        features = self._coded(columns, rows) - self._means
        gaps = np.isnan(features)
        features[gaps] = 0
        holed = np.flatnonzero(gaps.any(axis=1))
        filled, gaps = features[holed], gaps[holed]
        for _ in range(3):  # Gauss-Seidel steps towards the conditional mean
            for at in np.flatnonzero(gaps.any(axis=0)):
                lacking = gaps[:, at]
                filled[lacking, at] -= filled[lacking] @ self._precision[at] / self._precision[at, at]
        features[holed] = filled
        return features

    def _coded(self, columns: Sequence[Column], rows: Rows) -> Floats:
        return np.hstack(
            [code(column.values[rows]) for code, column in zip(self._coders, columns, strict=True)]
        )
