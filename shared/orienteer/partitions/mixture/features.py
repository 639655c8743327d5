"""Turns a table's columns into what the mixture models.

Real columns are skewed, rounded, piled on one value or hold a wild outlier. A mixture of normals would spend
its clusters on each such habit, so they are taken out first.
"""

from collections.abc import Sequence

import numpy as np

from orienteer.arrays import Floats, Integers, Mask
from orienteer.partitions.sampler.likelihood import Rows, make_rows
from orienteer.tables.table import MISSING, Column

GROUP_WIDTH = 12
"""The most numeric columns whose correlations are modelled together."""
_PILE_SHARE = 0.2
_SAMPLE = 5000


def model_rows(columns: Sequence[Column], order: Integers, random: np.random.Generator) -> Rows:
    """The rows of prepared columns, in this order."""
    numbers, codes = [], []
    for column in columns:
        values = column.values[order]
        if column.kind == "categorical":
            codes.append(values)
            continue
        piled = _pile(values)
        if (
            piled.any()
        ):  # whether a cell is, say, zero becomes a column; the amount is modelled where it is not
            codes.append(np.where(np.isnan(values), MISSING, piled))
            values[piled] = np.nan
        numbers.append(_standardised(values, random))
    matrix = np.array(numbers).reshape(-1, len(order)).T
    groups = _correlated_groups(np.nan_to_num(matrix[:_SAMPLE]))
    grouped = matrix[:, [column for group in groups for column in group]]
    return make_rows(grouped, list(map(len, groups)), np.array(codes, np.uint8).reshape(-1, len(order)).T)


def _pile(values: Floats) -> Mask:
    """The cells that hold the commonest value, if it is far commoner than the next."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) < 3 or counts.max() < max(_PILE_SHARE * counts.sum(), 3 * np.sort(counts)[-2]):
        return np.zeros(len(values), bool)
    return values == distinct[counts.argmax()]


def _standardised(values: Floats, random: np.random.Generator) -> Floats:
    present = ~np.isnan(values)
    cells = values[present] / (np.abs(values[present]).max(initial=0) or 1)
    distinct = np.unique(cells)
    if len(distinct) < 2:
        return np.full(len(values), np.nan)
    positive = distinct[0] >= 0
    if len(distinct) < len(cells) / 2:  # rounded: spread each value over its step, or each would be a cluster
        cells += np.median(np.diff(distinct)) * random.uniform(-0.5, 0.5, len(cells))
    cells = _tamed(cells)
    if positive and _skewness(cells) > 1:
        logged = np.arcsinh(cells / np.quantile(cells[cells > 0], 0.05))
        if abs(_skewness(logged)) < _skewness(cells) / 2:
            cells = logged
    scores = np.full(len(values), np.nan)
    scores[present] = _scores(cells)
    return scores


def _tamed(cells: Floats) -> Floats:
    """Wild values brought to a distance where they stand out but do not flatten the rest."""
    low, high = np.quantile(cells, 0.01, method="higher"), np.quantile(cells, 0.99, method="lower")
    if low >= high:
        return cells
    return (np.clip(cells, low - 3 * (high - low), high + 3 * (high - low))) / (high - low)


def _scores(cells: Floats) -> Floats:
    return (cells - cells.mean()) / cells.std()


def _skewness(cells: Floats) -> float:
    return float(np.mean(_scores(cells) ** 3))


def _correlated_groups(scores: Floats) -> list[list[int]]:
    """Each group grows by the column that is most correlated with one of its members."""
    strength = np.abs(scores.T @ scores)
    free, groups = list(range(scores.shape[1])), []
    while free:
        group = [free.pop(0)]
        while free and len(group) < GROUP_WIDTH:
            group.append(free.pop(int(strength[np.ix_(group, free)].max(axis=0).argmax())))
        groups.append(group)
    return groups
