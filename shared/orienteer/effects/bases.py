"""The functions of one column that a regression is built from: a line or indicators, then finer bends."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats
from orienteer.tables.table import Column

_GRID = 600
_KNOTS = 18
_HEAP = 0.1
"""The share of the rows on one number from which it gets an indicator, as the zeros of an income need."""


class Basis(Protocol):
    lines: int
    """How many of the first functions every model has."""
    bends: int
    """How many of the next ones are curves, smoothest first. Any after those are special cases."""
    width: int

    def __call__(self, values: NDArray[Any]) -> Floats:
        """A row for each function, of about unit spread."""


def basis_of(column: Column) -> Basis:
    return _Spline(column.values) if column.kind == "numeric" else _Indicators(column.values)


class Step:
    """Whether a number has reached a threshold, as in a rule of age. No spline can follow that."""

    lines, bends, width = 1, 0, 1

    def __init__(self, threshold: float) -> None:
        self._threshold = threshold

    def __call__(self, values: Floats) -> Floats:
        return np.where(values >= self._threshold, 2.0, 0.0)[None]


class _Indicators:
    """One for each state but the commonest. A missing cell counts as a state."""

    def __init__(self, values: NDArray[Any]) -> None:
        counts = np.bincount(values)
        self._states = np.argsort(-counts, kind="stable")[1 : np.count_nonzero(counts), None]
        self._shares = counts[self._states] / len(values)
        self.lines = self.width = len(self._states)
        self.bends = 0

    def __call__(self, values: NDArray[Any]) -> Floats:
        return 2 * ((values == self._states) - self._shares)


class _Spline:
    """A natural cubic spline with knots at quantiles, turned so that its functions are uncorrelated."""

    def __init__(self, values: Floats) -> None:
        present = values[~np.isnan(values)]
        self._has_gaps = len(present) < len(values)
        ordered = np.sort(present) if len(present) else np.zeros(1)
        grid = ordered[((np.arange(_GRID) + 0.5) * len(ordered) / _GRID).astype(np.intp)]
        low, high = grid[_GRID // 100], grid[-1 - _GRID // 100]
        # A wild cell must not set the slope for the others, so what lies beyond the fences has its own.
        reach = 2 * (high - low) if low < high else np.inf
        self._fences = (low - reach, high + reach)
        self._wild = bool(ordered[0] < low - reach or ordered[-1] > high + reach)
        inside = ordered.clip(*self._fences)
        self._middle, self._spread = inside.mean(), inside.std() or 1.0
        distinct, counts = np.unique(grid, return_counts=True)
        self._heap = (
            distinct[counts.argmax()] if len(distinct) > _KNOTS and counts.max() > _HEAP * _GRID else None
        )

        grid = (grid.clip(*self._fences) - self._middle) / self._spread
        steps = np.linspace(0, 1, int(np.clip(len(ordered) // 15, 3, _KNOTS)))
        levels = (steps + (1 - np.cos(np.pi * steps)) / 2) / 2  # a little closer together in the tails
        spots = grid if counts.max() <= _HEAP * _GRID else np.unique(grid)
        self._knots = np.unique(spots[np.rint(levels * (len(spots) - 1)).astype(np.intp)])[:, None]
        self._turn = self._orthogonal(grid) if len(self._knots) > 2 else np.zeros((0, len(self._knots) + 2))
        self.lines, self.bends = 1 + self._has_gaps + self._wild, len(self._turn)
        self.width = self.lines + self.bends + (self._heap is not None)

    def _raw(self, scaled: Floats) -> Floats:
        raw = np.empty((len(self._knots) + 2, len(scaled)))
        raw[0], raw[1] = 1, scaled
        distance = np.abs(np.subtract(scaled, self._knots, out=raw[2:]), out=raw[2:])
        distance *= distance * distance
        return raw

    def _orthogonal(self, grid: Floats) -> Floats:
        raw = self._raw(grid)
        natural = np.linalg.svd(np.hstack([np.ones_like(self._knots), self._knots]))[0][:, 2:].T
        curves = natural @ raw[2:]
        straight = np.linalg.solve(raw[:2] @ raw[:2].T, raw[:2] @ curves.T).T
        triangle = np.asarray(np.linalg.qr((curves - straight @ raw[:2]).T, mode="r"))
        turn, sizes, _ = np.linalg.svd(triangle.T)
        kept = sizes > 1e-7 * sizes[0]
        return (turn[:, kept] * np.sqrt(len(grid)) / sizes[kept]).T @ np.hstack([-straight, natural])

    def __call__(self, values: Floats) -> Floats:
        gaps = np.isnan(values)
        filled = np.where(gaps, self._middle, values)
        inside = filled.clip(*self._fences)
        scaled = (inside - self._middle) / self._spread
        rows = [scaled, *[2.0 * gaps] * self._has_gaps]
        if self._wild:
            rows.append(4 * np.arcsinh((filled - inside) / self._spread / 4))
        rows.append(self._turn @ self._raw(scaled) * ~gaps)
        if self._heap is not None:
            rows.append(2.0 * (values == self._heap))
        return np.vstack(rows)
