"""Tests whether one variable bears on another differently in two samples.

The effect is regressed on the cause in both at once, each sample with its own adjustment for its other
causes. A score test then asks whether the cause needs its own slopes too. Its variance is taken from the
rows' own terms, so it holds whatever the true shape of the link, provided both samples share it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc, chdtri, ndtri

from orienteer.arrays import Floats, Mask
from orienteer.tables import MISSING, Column

_MOST_STATES, _MOST_ADJUSTED_STATES = 6, 20
_LEAST_OF_A_STATE = 10
_LEAST_ROWS = 30
_RUNS = (6, 20)


class Shift(NamedTuple):
    p_value: float
    size: float
    """About the change in the partial correlation, less what chance would give."""


class Pooled:
    """One variable's cells in both samples, the earlier one first, coded alike."""

    def __init__(self, before: Column, after: Column) -> None:
        cells = np.concatenate([before.values, after.values])
        if after.kind == "numeric":
            self.present = ~np.isnan(cells)
            scores = np.nan_to_num(
                ndtri((pd.Series(cells).rank().to_numpy() - 0.5) / max(1, self.present.sum()))
            )
            self.as_effect = scores[:, None]
            self.as_cause = np.column_stack([scores, np.abs(scores)])
            bends = [np.maximum(scores - knot, 0) for knot in (-1, 0, 1)]
            self.as_adjustment = np.column_stack([scores, *bends, ~self.present])
        else:
            self.present = cells != MISSING
            counts = np.bincount(cells[self.present], minlength=1)
            commonest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= _LEAST_OF_A_STATE)]
            states = (cells[:, None] == commonest[:_MOST_ADJUSTED_STATES]).astype(float)
            self.as_cause = self.as_effect = states[:, :_MOST_STATES]
            self.as_adjustment = states


def shift(cause: Pooled, effect: Pooled, held_fixed: Sequence[Floats], later: Mask) -> Shift | None:
    """None if a sample has too little of the two to say. `later` marks the second sample's rows."""
    rows = cause.present & effect.present
    later = later[rows]
    if min(later.sum(), (~later).sum()) < _LEAST_ROWS:
        return None
    adjustment = np.hstack([np.ones((len(rows), 1)), *held_fixed])[rows]
    both = np.hstack([cause.as_cause, effect.as_effect])[rows]
    for sample in (later, ~later):
        both[sample] = _residuals(both[sample], adjustment[sample])
    causes, effects = np.hsplit(both, [cause.as_cause.shape[1]])
    causes = _whitened(causes)
    own_slopes = _whitened(_residuals(causes * later[:, None], causes))
    errors = _whitened(_residuals(effects, causes))
    terms = _whitened((own_slopes[:, :, None] * errors[:, None, :]).reshape(len(later), -1))
    freedom = terms.shape[1]
    if not freedom:
        return None
    statistic = float((terms.sum(axis=0) ** 2).sum() / len(terms))
    rows_worth = later.sum() * (~later).sum() / len(later)
    p_value = float(chdtrc(freedom, statistic / max(_clumping(terms, later, runs) for runs in _RUNS)))
    return Shift(p_value, float(np.sqrt(max(0, statistic - freedom) / rows_worth)))


def _residuals(targets: Floats, features: Floats) -> Floats:
    return targets - features @ np.linalg.lstsq(features.T @ features, features.T @ targets, rcond=1e-9)[0]


def _whitened(features: Floats) -> Floats:
    """With uncorrelated columns of mean square 1, and without those that are empty or repeat others."""
    values, vectors = np.linalg.eigh(features.T @ features / len(features))
    kept = values > 1e-7
    return features @ (vectors[:, kept] / np.sqrt(values[kept]))


def _clumping(terms: Floats, later: Mask, count: int) -> float:
    """How much more runs of neighbouring rows vary than independent rows would, if they surely do.

    A week's rows share each day's weather, so two weeks differ more than two random samples.
    """
    scatter = 0.0
    for sample in (terms[later], terms[~later]):
        runs = np.array_split(sample - sample.mean(axis=0), count)
        scatter += sum((run.sum(axis=0) ** 2).sum() for run in runs) / len(terms) * count / (count - 1)
    freedom = 2 * (count - 1) * terms.shape[1]
    ratio = scatter / terms.shape[1]
    return ratio if ratio * freedom > chdtri(freedom, 0.01) else 1.0
