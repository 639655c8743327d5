"""Several ways to tell groups apart, each good at a different shape of group.

A view scores each group for a row, roughly as a log probability. For the rows that it learned from, it gives
the scores that they would have had without their own labels, so that a wrong label cannot vouch for itself.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import softmax

from orienteer.arrays import Floats
from orienteer.partitions.notation import Labels

Scorer = Callable[[Floats], Floats]
_Shape = Literal["independent", "straight", "curved"]
"""Of normal groups: with no covariances, with shared ones, or with each group's own."""

_FOLDS, _FOLDS_OF_FEW, _FEW_ROWS = 5, 15, 600
_EM_STEPS = 5
_ASSUMED_WRONG = 0.15
_TAIL_FREEDOM = 8
_LANDMARKS = 300
_TREES = 80
_MOST_CURVED_CELLS = 40_000
"""Groups times features squared, beyond which a covariance for each group costs more than it tells."""


class View(NamedTuple):
    held_out: Floats
    """[row, group]"""
    score: Scorer


def views(features: Floats, labels: Labels, groups: int, seed: int) -> list[View]:
    """The rows must be in random order."""
    members = np.eye(groups)[labels]
    found = [
        _normals(features, members, "straight"),
        _normals(features, members, "independent"),
        _kernel_ridge(features, members),
        _forest(features, labels, groups, seed),
    ]
    if groups * features.shape[1] ** 2 <= _MOST_CURVED_CELLS:
        found.append(_normals(features, members, "curved"))
    return found


def _normals(features: Floats, members: Floats, shape: _Shape) -> View:
    """Discriminant analysis. A few EM steps let it set the wrongly labelled rows aside."""
    odds = np.log((1 - _ASSUMED_WRONG) * (members.shape[1] - 1) / _ASSUMED_WRONG)

    floor = 1e-3 * min(1, 4 / members.shape[1]) ** 2  # among many groups, moving a row takes longer odds

    def fitted(cells: Floats, labelled: Floats) -> Scorer:
        score = _discriminant(cells, labelled, shape)
        for _ in range(_EM_STEPS - 1):
            score = _discriminant(cells, softmax(score(cells) + odds * labelled, axis=1), shape)
        return lambda others: np.log(softmax(score(others), axis=1) + floor)

    held_out = np.empty_like(members)
    folds = np.arange(len(members)) % (_FOLDS_OF_FEW if len(members) <= _FEW_ROWS else _FOLDS)
    for fold in np.unique(folds):
        inside = folds == fold
        held_out[inside] = fitted(features[~inside], members[~inside])(features[inside])
    return View(held_out, fitted(features, members))


def _discriminant(cells: Floats, members: Floats, shape: _Shape) -> Scorer:
    (n, width), sizes = cells.shape, members.sum(axis=0)
    means = members.T @ cells / (sizes + 1)[:, None]
    scatter = cells.T @ cells - (means.T * (sizes + 2)) @ means
    # An indicator has no spread in a group that is one of its states, and that would draw EM to such groups.
    is_indicator = ((cells == cells.min(axis=0)) | (cells == cells.max(axis=0))).all(axis=0)
    ridge = np.diag(scatter) * width / n + (cells.var(axis=0) + 1e-3) * (1 + (0.01 + is_indicator) * n)
    pooled = ((np.diag(np.diag(scatter)) if shape == "independent" else scatter) + np.diag(ridge)) / n
    if shape != "curved":
        slopes = np.linalg.solve(pooled, means.T)
        return lambda others: others @ slopes + np.log(sizes + 1) - (means.T * slopes).sum(axis=0) / 2

    whiteners = []
    for size, mean, weights in zip(sizes, means, members.T, strict=True):
        deviations, borrowed = (cells - mean) * np.sqrt(weights)[:, None], width + 0.1 * size
        covariance = (deviations.T @ deviations + borrowed * pooled) / (size + borrowed)
        whiteners.append(np.linalg.inv(np.linalg.cholesky(covariance)))
    levels = np.log(sizes + 1) + [np.log(np.diag(whitener)).sum() for whitener in whiteners]

    def score(others: Floats) -> Floats:
        squares = [(((others - m) @ w.T) ** 2).sum(axis=1) for m, w in zip(means, whiteners, strict=True)]
        return levels - (width + _TAIL_FREEDOM) / 2 * np.log1p(np.column_stack(squares) / _TAIL_FREEDOM)

    return score


def _kernel_ridge(features: Floats, members: Floats) -> View:
    """Smooth boundaries. The kernel and the ridge are those with the least leave-one-out error."""
    shares = members.mean(axis=0)
    targets = members - shares
    between = ((members.T @ features) ** 2 / (members.sum(axis=0)[:, None] + 1)).sum(axis=0)
    relevance = (between / ((features**2).sum(axis=0) + 1e-9)) ** 0.25
    tried = [
        _ridge(features, targets, weights * np.sqrt(reach / (((features * weights) ** 2).sum(1).mean() or 1)))
        for weights in (np.ones_like(relevance), relevance)
        for reach in (0.25, 1.5)
    ]
    best = min(tried, key=lambda view: ((view.held_out - targets) ** 2).sum())
    gain = 7  # from a share to about a log probability
    return View(gain * (best.held_out + shares), lambda others: gain * (best.score(others) + shares))


def _ridge(features: Floats, targets: Floats, scales: Floats) -> View:
    """Nyström's approximation: each row is described by its likeness to the first few."""
    landmarks = features[:_LANDMARKS] * scales

    def likeness(cells: Floats) -> Floats:
        cells = cells * scales
        return np.exp(2 * cells @ landmarks.T - (cells**2).sum(1)[:, None] - (landmarks**2).sum(1))

    alike = likeness(features)
    values, vectors = np.linalg.eigh(alike[:_LANDMARKS])
    kept = values > 1e-6 * values[-1]
    basis, centre = vectors[:, kept] / np.sqrt(values[kept]), alike.mean(axis=0)
    design = (alike - centre) @ basis
    spreads, turn = np.linalg.eigh(design.T @ design)
    design = design @ turn
    pulls, squares = design.T @ targets, design**2

    def errors(ridge: float) -> Floats:
        leverage = squares @ (1 / (spreads + ridge)) + 1 / len(design)
        return (targets - design @ (pulls / (spreads + ridge)[:, None])) / (1 - leverage)[:, None]

    ridge = min((0.03, 0.1, 0.3, 1, 3, 10, 30), key=lambda ridge: (errors(ridge) ** 2).sum())
    slopes = basis @ turn @ (pulls / (spreads + ridge)[:, None])
    return View(targets - errors(ridge), lambda others: (likeness(others) - centre) @ slopes)


def _forest(features: Floats, labels: Labels, groups: int, seed: int) -> View:
    """Thresholds and interactions, among columns of which most may say nothing."""
    from sklearn.ensemble import ExtraTreesClassifier

    forest = ExtraTreesClassifier(
        _TREES,
        min_samples_leaf=int(np.clip(len(labels) // (5 * groups), 1, 3)),
        max_features=0.33,
        bootstrap=True,
        oob_score=True,
        random_state=seed,
    ).fit(features, labels)

    def scores(shares: Floats) -> Floats:
        return 2 * np.log(shares @ np.eye(groups)[forest.classes_] + 0.1 / groups + 0.01)

    return View(scores(forest.oob_decision_function_), lambda others: scores(forest.predict_proba(others)))
