"""Columns as regression features, and their Gram matrix, from which any regression follows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from orienteer.tables import Column

Floats = NDArray[np.float64]

KNOT_QUANTILES = (0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99)
MAX_WIDTH, MAX_TOTAL_WIDTH = 30, 6000
"""Past these, a category's rarer states share the baseline, and a number loses its curves."""
SAMPLE_ROWS = 10_000
BLOCK_CELLS = 1 << 22


class Features(NamedTuple):
    gram: Floats
    """Correlations between the features."""
    first: NDArray[np.int64]
    """Where each variable's features start. A number has itself and then its curves; a category, indicators.
    """
    plain: NDArray[np.int64]
    """How many of each variable's features are not curves."""
    sample: NDArray[np.float32]
    """The standardised features of evenly spaced rows, for looking at residuals."""
    steps: Floats
    """The usual gap between a number's distinct values, in standard deviations."""


def no_features(variables: int) -> Features:
    counts = np.zeros(variables + 1, np.int64)
    return Features(np.zeros((0, 0)), counts, counts[1:], np.zeros((0, 0), np.float32), np.zeros(0))


def features_of(columns: Sequence[Column], rows: int) -> Features:
    stride = -(-rows // SAMPLE_ROWS)
    expansions = [
        Expansion(column, max(1, min(MAX_WIDTH, MAX_TOTAL_WIDTH // len(columns)))) for column in columns
    ]
    first = np.cumsum([0, *(expansion.width for expansion in expansions)])

    def expand(span: slice) -> Floats:
        parts = [
            expansion(column.values[span]) for expansion, column in zip(expansions, columns, strict=True)
        ]
        return np.concatenate(parts, dtype=np.float64)

    products, sums, step = np.zeros((first[-1],) * 2), np.zeros(first[-1]), 1 + BLOCK_CELLS // first[-1]
    for start in range(0, rows, step):
        block = expand(slice(start, start + step))
        products += block @ block.T
        sums += block.sum(1)
    means = sums / rows
    covariance = products / rows - np.outer(means, means)
    scales = np.sqrt(np.maximum(covariance.diagonal(), 1e-12))
    sample = block if stride == 1 and step >= rows else expand(slice(None, None, stride))
    sample -= means[:, None]
    standard = np.multiply(sample, 1 / scales[:, None], dtype=np.float32)
    steps = np.array([expansion.step for expansion in expansions])
    plain = np.array([expansion.plain for expansion in expansions])
    return Features(covariance / np.outer(scales, scales), first, plain, standard, steps)


class Expansion:
    """Turns a column's values into its features: indicators, or a number and its natural cubic spline."""

    def __init__(self, column: Column, widest: int = MAX_WIDTH) -> None:
        self.numeric, self.step = column.kind == "numeric", 0.0
        if self.numeric:
            self.mean, self.scale = column.values.mean(), column.values.std() or 1.0
            ordered = np.sort(column.values[:: -(-len(column.values) // SAMPLE_ROWS)])
            knots = np.unique(ordered[(np.array(KNOT_QUANTILES) * len(ordered)).astype(int)])
            self.knots = (knots[:, None] - self.mean) / self.scale
            gaps = np.diff(ordered)
            self.step = (
                np.median(gaps[gaps > 0]) / self.scale if 0 < np.count_nonzero(gaps) < len(gaps) / 2 else 0.0
            )
            self.plain, self.width = 1, len(knots) - 1 if 2 < len(knots) <= widest + 1 else 1
        else:
            by_frequency = np.argsort(-np.bincount(column.values), kind="stable")
            self.indicated = by_frequency[1 : widest + 1, None].astype(np.uint8)
            self.plain = self.width = len(self.indicated)

    def __call__(self, values: NDArray[Any]) -> NDArray[Any]:
        if not self.numeric:
            return values == self.indicated
        standard = (values - self.mean) / self.scale
        if self.width == 1:
            return standard[None]
        past = np.maximum(standard - self.knots, 0)
        cubes = past * past * past
        bends = (cubes[:-1] - cubes[-1]) / (self.knots[-1] - self.knots[:-1])
        return np.concatenate([standard[None], bends[:-1] - bends[-1]])
