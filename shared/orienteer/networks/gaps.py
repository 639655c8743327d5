"""Counts a network's tables where cells are missing, by stochastic EM (Celeux and Diebolt 1985).

Leaving out the rows with a gap is biased wherever gaps go with other columns. Here each missing cell is drawn
from what its row's other cells imply, the tables are counted again, and so on until they settle.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats
from orienteer.tables import MISSING, Column

_SWEEPS = (20, 20)
"""How many are thrown away while the tables settle, and how many are then averaged."""
_SWEEPS_IF_LARGE = (10, 2)
_LARGE = 300_000


def cell_index(codes: Sequence[NDArray[np.uint8]], shape: Sequence[int]) -> NDArray[np.int32]:
    index = np.zeros(len(codes[0]), np.int32)
    for values, size in zip(codes, shape, strict=True):
        index *= size
        index += values
    return index


def shares_of(column: Column) -> Floats:
    """Of each state, among the cells that are there. None is 0."""
    counts = np.bincount(column.values, minlength=MISSING)[: len(column.states)] + 1 / len(column.states)
    return counts / counts.sum()


def conditional(counts: Floats, shares: Sequence[Floats]) -> Floats:
    """P(variable | parents) from counts with an axis for each parent and then the variable, and their shares.

    One imaginary row is spread over the table as if the variables were unrelated. Nothing is then impossible,
    a combination of parents that no row has gets the variable's overall shares, and equivalent DAGs still
    give the same distribution (it is the BDe prior of Heckerman, Geiger and Chickering 1995).
    """
    smoothed = counts + math.prod(np.ix_(*shares))
    return smoothed / smoothed.sum(axis=-1, keepdims=True)


def expected_counts(
    columns: Mapping[str, Column], families: Mapping[str, Sequence[str]]
) -> tuple[dict[str, Floats], dict[str, NDArray[np.uint8]]]:
    """The counts of each family (parents, then child) that has gaps, and one filling of the columns."""
    random = np.random.default_rng(0)
    shares = {name: shares_of(column) for name, column in columns.items()}
    gaps = {
        name: at for name, column in columns.items() if len(at := np.flatnonzero(column.values == MISSING))
    }
    filled = {
        name: column.values.copy() if name in gaps else column.values for name, column in columns.items()
    }
    for name, rows in gaps.items():
        filled[name][rows] = random.choice(len(shares[name]), len(rows), p=shares[name])
    families = {child: family for child, family in families.items() if gaps.keys() & family}
    shapes = {child: [len(shares[name]) for name in family] for child, family in families.items()}
    cells = {
        child: cell_index([filled[name] for name in families[child]], shapes[child]) for child in families
    }
    strides: dict[str, dict[str, int]] = {name: {} for name in columns}
    for child, family in families.items():
        for axis, name in enumerate(family):
            strides[name][child] = math.prod(shapes[child][axis + 1 :])

    settling, averaged = _SWEEPS_IF_LARGE if sum(map(len, gaps.values())) > _LARGE else _SWEEPS
    totals = {child: np.zeros(shape) for child, shape in shapes.items()}
    for sweep in range(settling + averaged):
        logs = {}
        for child, shape in shapes.items():
            counts = np.bincount(cells[child], minlength=math.prod(shape)).reshape(shape).astype(np.float64)
            totals[child] += counts / averaged * (sweep >= settling)
            logs[child] = np.log(conditional(counts, [shares[name] for name in families[child]])).ravel()
        for name, rows in gaps.items():
            states, old = np.arange(len(shares[name]))[:, None], filled[name][rows].astype(np.int32)
            fit = np.zeros((len(states), len(rows)))
            for child, stride in strides[name].items():
                fit += logs[child][cells[child][rows] - old * stride + states * stride]
            below = np.exp(fit - fit.max(axis=0)).cumsum(axis=0)
            new = (below[:-1] < random.random(len(rows)) * below[-1]).sum(axis=0, dtype=np.int32)
            filled[name][rows] = new
            for child, stride in strides[name].items():
                cells[child][rows] += (new - old) * stride
    return totals, filled
