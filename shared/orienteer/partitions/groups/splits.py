"""Finds the groups that hold two kinds of row.

A better fit proves nothing, since any real group is fitted better by two normals than by one. Two kinds must
have a near-empty gap between them. A gap that other groups have too, as sex divides each species, is a trait.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtr, expit

from orienteer.arrays import Floats
from orienteer.partitions.groups.encoding import Rows
from orienteer.partitions.mixture.features import model_rows
from orienteer.partitions.sampler.likelihood import Rows as Cells
from orienteer.tables.table import MISSING, Column

_SAMPLE = 1500
_LEAST_ROWS, _LEAST_SHARE = 12, 0.05
_DEEPEST_GAP = 0.25
"""The most that the density in the gap may be, as a share of that at the lower peak."""
_LEAST_CATEGORIES = 3
"""Any one categorical column has a gap, so several must agree."""
_MOST_FEATURES = 300
_STARTS = 3
_FEW_VALUES = 8


@dataclass(frozen=True)
class Split:
    position: Callable[[Rows], Floats]
    """Where rows lie on the line from one kind, at about -1/2, to the other. The gap is at 0."""
    apart: float
    """The distance between the kinds, in their own standard deviations."""

    def chances(self, rows: Rows) -> Floats:
        """Of being of the second kind."""
        return expit(self.apart**2 * self.position(rows))


def cells_of(columns: Sequence[Column], random: np.random.Generator) -> Cells:
    """A number with few values has a gap beside each, so it counts as categorical here."""
    shown = []
    for column in columns:
        values = column.values
        if column.kind == "numeric" and pd.Series(values).nunique() <= _FEW_VALUES:
            shown.append(Column(column.name, "categorical", pd.factorize(values)[0].astype(np.uint8)))
        else:
            shown.append(column)
    return model_rows(shown, np.arange(len(columns[0].values)), random)


def find_split(cells: Cells, rows: Rows, other_groups: list[Rows], apart: float) -> Split | None:
    """Two kinds among `rows`, at least so far `apart`. The rows of each group must be in random order."""
    rows = rows[:_SAMPLE]
    if len(rows) < 2 * _LEAST_ROWS:
        return None
    for features, owners, needed, least in (_numbers(cells, rows), _indicators(cells, rows)):
        own = features(rows)
        for line in _lines(own):
            gap = _gap(own @ line)
            if gap is None:
                continue
            second = own @ line > gap
            contrast = own[second].mean(axis=0) - own[~second].mean(axis=0)
            if len(np.unique(owners[np.abs(contrast) >= least])) < needed:
                continue
            split = _split(features, line / (contrast @ line), gap / (contrast @ line), rows)
            if split.apart >= apart and not any(
                _divides(split.position(other[:_SAMPLE])) for other in other_groups
            ):
                return split
    return None


_Space = tuple[Callable[[Rows], Floats], Rows, int, float]
"""Gives rows' features; the column of each; how many columns must differ between kinds, and by how much."""


def _numbers(cells: Cells, rows: Rows) -> _Space:
    seen = ~cells.absent[rows]
    means = (cells.numbers[rows] * seen).sum(axis=0) / np.maximum(1, seen.sum(axis=0))
    spreads = (((cells.numbers[rows] - means) * seen) ** 2).sum(axis=0)
    kept = np.argsort(-spreads, kind="stable")[:_MOST_FEATURES]

    def features(some: Rows) -> Floats:
        return np.where(cells.absent[some], 0, cells.numbers[some] - means)[:, kept]

    return features, kept, 1, 1.0


def _indicators(cells: Cells, rows: Rows) -> _Space:
    counts = np.array([np.bincount(each, minlength=MISSING + 1)[:MISSING] for each in cells.codes[rows].T])
    shares = counts.reshape(-1, MISSING) / len(rows)
    columns, states = np.nonzero((shares >= _LEAST_SHARE) & (shares <= 1 - _LEAST_SHARE))
    columns, states = columns[:_MOST_FEATURES], states[:_MOST_FEATURES]

    def features(some: Rows) -> Floats:
        codes = cells.codes[some][:, columns]
        return np.where(codes == MISSING, 0, (codes == states) - shares[columns, states])

    return features, columns, _LEAST_CATEGORIES, 0.6


def _lines(features: Floats) -> Iterator[Floats]:
    """Directions in which a gap may lie: discriminants, from the main axes and the most divided columns."""
    n, width = features.shape
    if not width or not features.any():
        return
    # With more axes than the rows bear, any two halves could be told apart.
    axes = np.linalg.eigh(features.T @ features)[1][:, ::-1][:, : max(1, n // 15)]
    turned = features @ axes
    divided = np.argsort([-_best_cut(column)[1] for column in features.T], kind="stable")[:_STARTS]
    for start in (*turned.T[:_STARTS], *features.T[divided]):
        position, line = start, None
        for _ in range(4):
            second = position > _best_cut(position)[0]
            if not 0 < second.sum() < n:
                break
            means = np.array([turned[~second].mean(axis=0), turned[second].mean(axis=0)])
            deviations = turned - means[second.astype(int)]
            covariance = deviations.T @ deviations / n + 0.02 * np.eye(turned.shape[1])
            line = np.linalg.solve(covariance, means[1] - means[0])
            position = turned @ line
        if line is not None:
            yield axes @ line
    yield from np.eye(width)[divided]


def _best_cut(positions: Floats) -> tuple[float, float]:
    """The cut that explains most of the variance, with enough rows on each side, and the share explained."""
    n, ordered = len(positions), np.sort(positions)
    below = np.arange(1, n)
    explained = np.cumsum(ordered - ordered.mean())[:-1] ** 2 / (below * (n - below))
    explained[np.minimum(below, n - below) < max(_LEAST_ROWS / 2, _LEAST_SHARE * n)] = 0
    at = int(explained.argmax())
    return float(ordered[at : at + 2].mean()), float(explained[at] / (ordered.var() or 1))


def _gap(positions: Floats) -> float | None:
    """The middle of a stretch that surely holds far fewer rows than one as long on either side."""
    ordered = np.sort(positions)
    below = int(ordered.searchsorted(_best_cut(ordered)[0], "right"))
    if not 0 < below < len(ordered):
        return None
    low, high = np.median(ordered[:below]), np.median(ordered[below:])
    reach = (high - low) / 8

    def near(places: Floats) -> Rows:
        return ordered.searchsorted(places + reach, "right") - ordered.searchsorted(places - reach)

    between = np.linspace(low, high, 25)
    counts = near(between)
    emptiest = between[counts == counts.min()]
    middle, crowds = emptiest[len(emptiest) // 2], near(ordered)
    sides = [crowds[ordered < middle], crowds[ordered > middle]]
    if min(map(len, sides)) < max(_LEAST_ROWS, _LEAST_SHARE * len(ordered)):
        return None
    valley, peak = counts.min(), min(side.max() for side in sides)
    sure = bdtr(valley, valley + peak, 1 / 3) < 0.005  # against a gap that is half as dense as the peak
    return float(middle) if sure and valley <= _DEEPEST_GAP * peak else None


def _split(features: Callable[[Rows], Floats], line: Floats, gap: float, rows: Rows) -> Split:
    def position(some: Rows) -> Floats:
        return features(some) @ line - gap

    own = position(rows)
    variance = sum(side.var() * len(side) for side in (own[own > 0], own[own <= 0])) / len(own)
    return Split(position, max(variance, 1e-3) ** -0.5)


def _divides(positions: Floats) -> bool:
    """Whether another group also falls into two parts along a split's line, about as far apart."""
    if len(positions) < _LEAST_ROWS:
        return False
    cut, explained = _best_cut(positions)
    second = positions > cut
    return bool(explained > 0.72 and positions[second].mean() - positions[~second].mean() > 0.5)
