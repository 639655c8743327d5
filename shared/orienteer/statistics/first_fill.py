"""A first value for each missing cell, before there is a network to draw it from."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats
from orienteer.statistics.normal import in_order, is_tied
from orienteer.statistics.sampling import sampled_rows
from orienteer.tables import Column

NEIGHBOURS, SWEEPS = 10, 12
FEWEST_ROWS, MOST_ROWS, ROWS_FOR_A_GAP = 5000, 50_000, 10
"""For the correlations, which need be no more precise than the gaps are many."""


def first_fill(
    columns: Sequence[Column], gaps: Sequence[NDArray[np.intp]], random: np.random.Generator
) -> list[NDArray[Any]]:
    """Each column's values. A category's gaps are drawn from its other cells, and a number's from a Gaussian
    regression on the numbers that go with it most."""
    values = [
        column.values.copy() if len(rows) else column.values
        for column, rows in zip(columns, gaps, strict=True)
    ]
    for column, rows in zip(values, gaps, strict=True):
        if len(rows):
            column[rows] = random.choice(np.delete(column, rows), len(rows)) if len(rows) < len(column) else 0
    numbers = [
        at for at, column in enumerate(columns) if not column.states and len(gaps[at]) < len(column.values)
    ]
    holed = [place for place, at in enumerate(numbers) if len(gaps[at])]
    if not holed or len(numbers) < 2:
        return values
    most_gaps = max(map(len, gaps))
    picked = sampled_rows(len(values[0]), min(max(ROWS_FOR_A_GAP * most_gaps, FEWEST_ROWS), MOST_ROWS))
    seen = np.array([columns[at].values[picked] for at in numbers])
    filled = np.array([values[at][picked] for at in numbers])
    means, scales = filled.mean(1), filled.std(1) + 1e-300
    correlations = _pairwise_correlations((seen - means[:, None]) / scales[:, None])
    lines = {place: _line(correlations, place) for place in holed}
    for _ in range(SWEEPS if most_gaps > 0.05 * len(values[0]) else 2):
        for place, (others, slopes, noise) in lines.items():
            rows = gaps[numbers[place]]
            inputs = (
                np.array([values[numbers[other]][rows] for other in others]).T - means[others]
            ) / scales[others]
            drawn = inputs @ slopes + noise * random.normal(size=len(rows))
            values[numbers[place]][rows] = means[place] + scales[place] * drawn
    for place in holed:
        known, rows = in_order(seen[place]), gaps[numbers[place]]
        if len(known) and is_tied(known):  # by rank, so that a heap gets its share
            ranks = values[numbers[place]][rows].argsort().argsort() + random.random(len(rows))
            values[numbers[place]][rows] = known[(ranks / len(rows) * len(known)).astype(int)]
    return values


def _pairwise_correlations(standard: Floats) -> Floats:
    """Each from the rows in which both are seen."""
    seen, zeroed = (~np.isnan(standard)).astype(np.float64), np.nan_to_num(standard)
    squares = (zeroed * zeroed) @ seen.T + 1
    correlations = zeroed @ zeroed.T / np.sqrt(squares * squares.T)
    np.fill_diagonal(correlations, 1)
    return correlations


def _line(correlations: Floats, target: int) -> tuple[NDArray[np.intp], Floats, float]:
    """The target's neighbours, their slopes, and the noise's size."""
    order = np.argsort(-np.abs(correlations[target]), kind="stable")
    block = np.append(order[order != target][:NEIGHBOURS], target)
    # Correlations from different rows need not fit together, and their least eigenvalue says by how much.
    spreads, axes = np.linalg.eigh(correlations[np.ix_(block, block)])
    precision = (axes / np.maximum(spreads, max(1e-3, -2 * spreads[0]))) @ axes[-1]
    return block[:-1], -precision[:-1] / precision[-1], precision[-1] ** -0.5
