"""Normal scores: a column's ranks, spread as a Gaussian's values would be."""

from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orienteer.statistics.elementary import Floats

EDGE = 7.0
"""Stands for infinity."""
TIED = 0.03
"""A number is tied if two of its cells are equal at least this often, as in a count, a rating or a heap."""

_GRID = np.linspace(-EDGE, EDGE, 561)
_SHARES = np.array([NormalDist().cdf(score) for score in _GRID])
_KNOTS = slice(80, -80, 5)


def intervals(counts: NDArray[Any]) -> tuple[Floats, Floats]:
    """Where a standard Gaussian must be cut to give ordered states these counts (the last axis)."""
    total, through = counts.sum(-1, keepdims=True), counts.cumsum(-1)
    return np.interp((through - counts) / total, _SHARES, _GRID), np.interp(through / total, _SHARES, _GRID)


def state_scores(counts: NDArray[Any]) -> Floats:
    """The Gaussian's mean within each of those intervals."""
    low, high = intervals(counts)
    mass = (np.exp(-low * low / 2) - np.exp(-high * high / 2)) / np.sqrt(2 * np.pi)
    return np.clip(mass * counts.sum(-1, keepdims=True) / np.maximum(counts, 1e-9), low, high)


def rounding(counts: NDArray[Any]) -> Floats:
    """The share of the Gaussian's variance that those means leave out."""
    return 1 - (counts * state_scores(counts) ** 2).sum(-1) / counts.sum(-1)


def is_tied(ordered: Floats) -> bool:
    """The values must be sorted."""
    runs = np.diff(np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]])))
    return bool(runs @ (runs - 1) >= TIED * len(ordered) ** 2)


def normal_scores(values: Floats) -> Floats:
    """Equal values get equal scores, and missing ones stay missing."""
    ordered = np.sort(values[~np.isnan(values)])
    if not len(ordered):
        return values
    if is_tied(ordered):
        knots, counts = np.unique(ordered, return_counts=True)
        scores = state_scores(counts)
    else:  # a few quantiles give a smoother curve than all the ranks, and sooner
        shares = _SHARES[_KNOTS]
        inside = np.minimum(shares, 1 - shares) >= 0.25 / len(ordered)
        knots, knot_of = np.unique(ordered[(shares[inside] * len(ordered)).astype(int)], return_inverse=True)
        scores = np.bincount(knot_of, _GRID[_KNOTS][inside]) / np.bincount(knot_of)
    return np.where(np.isnan(values), np.nan, np.interp(values, knots, scores))
