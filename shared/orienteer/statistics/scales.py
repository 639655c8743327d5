"""Chooses the scale on which numeric columns are modelled: as they are, or by rank."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orienteer.statistics.features import Floats, features_of
from orienteer.tables import Column
from orienteer.threads import serial_blas

TRIAL_ROWS, TRIAL_COLUMNS = 800, 20
CLEAR_ADVANTAGE = 0.04
"""In nats a row. Ranks win by a little even where the raw scale is right."""

_SCORES = np.linspace(-4, 4, 65)
_SHARES = np.array([NormalDist().cdf(score) for score in _SCORES])


def on_best_scale(columns: Sequence[Column]) -> list[Column]:
    """The columns with numbers turned into normal scores, if they then predict each other clearly better.

    Amounts that multiply, such as prices and concentrations, do. Sums of skewed terms are best left as they
    are.
    """
    numeric = [column for column in columns if column.kind == "numeric"][:TRIAL_COLUMNS]
    if len(numeric) < 2:
        return list(columns)
    trial = [column.values[:: -(-len(column.values) // TRIAL_ROWS)] for column in numeric]
    if all(map(_looks_normal, trial)):
        return list(columns)
    if _predictability(list(map(normal_scores, trial))) <= _predictability(trial) + CLEAR_ADVANTAGE:
        return list(columns)
    return [replace(c, values=normal_scores(c.values)) if c.kind == "numeric" else c for c in columns]


def normal_scores(values: Floats) -> Floats:
    ordered = np.sort(values[~np.isnan(values)])
    if not len(ordered):
        return values
    inside = np.minimum(_SHARES, 1 - _SHARES) >= 0.25 / len(ordered)
    knots, knot_of = np.unique(ordered[(_SHARES[inside] * len(ordered)).astype(int)], return_inverse=True)
    scores = np.bincount(knot_of, _SCORES[inside]) / np.bincount(knot_of)
    return np.where(np.isnan(values), np.nan, np.interp(values, knots, scores))


def _looks_normal(values: Floats) -> bool:
    """Whether its normal scores would be much the same as the column itself. One with gaps is not judged."""
    standard = (values - values.mean()) / (values.std() or 1.0)
    squares = standard * standard
    return bool(abs(squares @ standard) < 0.4 * len(values) and squares @ squares < 4 * len(values))


@serial_blas()
def _predictability(numbers: list[Floats]) -> float:
    """The mean information, in nats a row, between a column and its best partner, by a curve either way.

    It is an entropy less that of the residuals, which, unlike a correlation, compares fairly between scales.
    """
    filled = [np.where(np.isnan(x), np.nansum(x) / max(1, np.isfinite(x).sum()), x) for x in numbers]
    gram, first, _, sample, _ = features_of(
        [Column("", "numeric", values) for values in filled], len(filled[0])
    )
    slopes, explained = [], np.empty((len(numbers),) * 2)
    for at, (start, end) in enumerate(pairwise(first)):
        crossed = gram[start:end, first[:-1]]
        slopes.append(np.linalg.solve(gram[start:end, start:end] + 1e-6 * np.eye(end - start), crossed))
        explained[at] = (crossed * slopes[at]).sum(0)
    np.fill_diagonal(explained, -1)

    def information(effects: NDArray[Any], causes: NDArray[Any]) -> Floats:
        fitted = [
            slopes[c][:, e] @ sample[first[c] : first[c + 1]] for e, c in zip(effects, causes, strict=True)
        ]
        return _entropies(sample[first[effects]]) - _entropies(sample[first[effects]] - fitted)

    columns, partners = np.arange(len(numbers)), explained.argmax(0)
    return float(np.maximum(information(columns, partners), information(partners, columns)).mean())


def _entropies(rows: NDArray[Any]) -> Floats:
    """Each row's entropy up to a constant, from the spacings of its sorted values (Vasicek, 1976)."""
    ordered, window = np.sort(rows, axis=1), max(1, rows.shape[1] // 20)
    spacings = ordered[:, window:] - ordered[:, :-window]
    tied = 0.01 * spacings.mean(1, keepdims=True) + 1e-9
    return np.log(np.maximum(spacings, tied)).mean(1)
