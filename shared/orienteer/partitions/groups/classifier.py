"""Learns each group's chance for a row from labels of which some are wrong, and how many are.

The views' scores are pooled. The pool's weights and the share of wrong labels are those that make the labels
likeliest. The share shows where the table leaves no doubt of the group: what differs there is a mistake.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import chdtrc, softmax

from orienteer.arrays import Floats
from orienteer.partitions.groups.association import associations, beats_shuffles, coarse_codes, is_foretold
from orienteer.partitions.groups.encoding import Encoding, Rows
from orienteer.partitions.groups.views import View, views
from orienteer.partitions.notation import Labels
from orienteer.tables.table import Column

MOST_ROWS = 8000
MOST_COLUMNS = 150
_LEAST_OF_A_GROUP = 30
_LEAST_WRONG = 0.002
_WORTH_RELEARNING = 0.02
_DISTINCT = 0.9
_MURKY_KAPPA, _CLEAR_KAPPA = 0.22, 0.42
"""Cohen's kappa between the views and the labels: a table is murky below one, and clear above the other."""
_DOUBT_NATS = 3
_CREDIBLE_WRONG = 0.18
"""In a murky table, a larger share of mistakes must fit better by `_DOUBT_NATS` to be believed."""
_PRIOR_MISTAKES = 2
"""The prior on that share is worth so many wrong labels, and four times as many right ones."""


class Classifier:
    """`labels` run from 0 to `groups` - 1, or are negative for the rows that have none."""

    def __init__(self, columns: Sequence[Column], labels: Labels, groups: int, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self.rows = _sample(labels, self._random)
        self.labels = labels[self.rows]
        self._codes = coarse_codes(columns, self.rows)
        telling = np.argsort(-associations(self._codes, self.labels), kind="stable")
        self._used = np.sort(telling[:MOST_COLUMNS])
        used = [columns[at] for at in self._used]
        self._encoding = Encoding(used, self.rows)
        features = self._encoding(used, self.rows)
        self._views = views(features, self.labels, groups, seed)
        self._first_scores = _held_out(self._views).mean(axis=2)
        tried = [self._first_scores, *(view.held_out for view in self._views)]
        clarity = max(_clarity(scores, self.labels) for scores in tried)
        self._pool = _best_pool(_held_out(self._views), self.labels, clarity)
        # Views that learn again from the corrected labels are sharper, but where groups overlap they would
        # only confirm themselves.
        relabelled = (self.held_out * self.confusion().T[self.labels]).argmax(axis=1).astype(np.int32)
        distinct = self.held_out.max(axis=1).mean() > _DISTINCT
        if distinct and np.mean(relabelled != self.labels) > _WORTH_RELEARNING:
            again = views(features, relabelled, groups, seed)
            pool = _best_pool(_held_out(again), self.labels, clarity)
            if pool.loss < self._pool.loss + _DOUBT_NATS:
                self._views, self._pool = again, pool
        self.wrong = self._pool.wrong

    @property
    def held_out(self) -> Floats:
        """[row, group]: the chances for `rows`, each without sight of its own label."""
        return softmax(_held_out(self._views) @ self._pool.weights + self._pool.levels, axis=1)

    def chances(self, columns: Sequence[Column], rows: Rows) -> Floats:
        """[row, group], for rows that it did not learn from."""
        features = self._encoding([columns[at] for at in self._used], rows)
        scores = np.stack([view.score(features) for view in self._views], axis=2)
        return softmax(scores @ self._pool.weights + self._pool.levels, axis=1)

    def confusion(self) -> Floats:
        """[true group, label]: the chance of each label."""
        wrong, mistakes = self._pool.wrong, self._pool.mistakes
        return (1 - wrong) * np.eye(len(mistakes)) + wrong * mistakes

    def beats_chance(self) -> bool:
        """Labels given at random pass about 3 times in 1,000."""
        unchosen = len(self._used) == len(self._codes)  # columns chosen for fitting the labels foretell them
        return (unchosen and is_foretold(self._first_scores, self.labels)) or beats_shuffles(
            self._codes, self.labels, self._random
        )


def _sample(labels: Labels, random: np.random.Generator) -> Rows:
    """Labelled rows in random order, with enough of each small group."""
    order = random.permutation(np.flatnonzero(labels >= 0))
    kept = np.arange(len(order)) < MOST_ROWS
    shuffled = labels[order]
    for group in np.unique(shuffled):
        kept[np.flatnonzero(shuffled == group)[:_LEAST_OF_A_GROUP]] = True
    return order[kept]


class _Pool(NamedTuple):
    weights: Floats
    """Of each view."""
    levels: Floats
    """Of each group."""
    wrong: float
    mistakes: Floats
    """[true group, wrong label]: the chance of each, given a mistake."""
    loss: float


def _held_out(found: list[View]) -> Floats:
    """[row, group, view]"""
    return np.stack([view.held_out for view in found], axis=2)


def _clarity(scores: Floats, labels: Labels) -> float:
    """From 0, where the table says little of the labels, to 1."""
    foreseen = scores.argmax(axis=1)
    by_luck = (np.bincount(labels, minlength=scores.shape[1]) / len(labels))[foreseen].mean()
    kappa = (np.mean(foreseen == labels) - by_luck) / (1 - by_luck)
    return float(np.clip((kappa - _MURKY_KAPPA) / (_CLEAR_KAPPA - _MURKY_KAPPA), 0, 1))


def _best_pool(scores: Floats, labels: Labels, clarity: float) -> _Pool:
    """Mistakes are taken to be spread evenly, unless a pattern in them shows many more."""
    groups, mean = scores.shape[1], scores.mean(axis=2)
    least = clarity * min(_plain_mistakes(mean, labels), _CREDIBLE_WRONG)
    pool = _fitted(scores, labels, (1 - np.eye(groups)) / (groups - 1), clarity, (least, 1))
    if (pattern := _pattern_of_mistakes(mean, labels)) is not None:
        patterned = _fitted(scores, labels, pattern, clarity, (least, 1))
        pool = patterned if patterned.wrong > pool.wrong + 0.05 else pool
    # Where groups overlap everywhere, overlap and mistakes look alike: give the guess the benefit of doubt.
    limit = pool.loss + _DOUBT_NATS * (1 - clarity)
    while clarity < 1 and pool.wrong > _CREDIBLE_WRONG:
        fewer = _fitted(scores, labels, pool.mistakes, clarity, (0, pool.wrong - 0.02))
        if fewer.loss > limit:
            break
        pool = fewer
    return pool


def _plain_mistakes(scores: Floats, labels: Labels) -> float:
    """The share of labels that are surely wrong, judging by the clearest rows.

    Timid chances explain such mistakes as well as a larger share does, so the likelihood alone may miss them.
    """
    wrong = (scores.argmax(axis=1) != labels)[np.argsort(-_margins(scores), kind="stable")]
    clearest = [wrong[: max(30, len(wrong) // part)] for part in (4, 10)]
    return min(float(each.mean() - each.std() / np.sqrt(len(each))) for each in clearest)


def _margins(scores: Floats) -> Floats:
    """Each row's best score less its second best."""
    return np.diff(np.sort(scores, axis=1)[:, -2:])[:, 0]


def _pattern_of_mistakes(scores: Floats, labels: Labels) -> Floats | None:
    """As each group's clearest rows show it, if they show one."""
    groups = scores.shape[1]
    others = 1 - np.eye(groups)
    likeliest, margins = scores.argmax(axis=1), _margins(scores)
    counts = np.zeros((groups, groups))
    for group in range(groups):
        rows = np.flatnonzero(likeliest == group)
        clearest = rows[np.argsort(-margins[rows], kind="stable")[: len(rows) * 2 // 3]]
        counts[group] = np.bincount(labels[clearest], minlength=groups) * others[group]
    even = counts.sum(axis=1, keepdims=True) / (groups - 1) * others
    if (
        groups == 2
        or chdtrc(groups * (groups - 2), ((counts - even) ** 2 / np.maximum(even, 0.5)).sum()) > 1e-3
    ):
        return None
    weights = counts + others * min(1, 4 / groups)
    return weights / weights.sum(axis=1, keepdims=True)


def _fitted(
    scores: Floats, labels: Labels, mistakes: Floats, clarity: float, wrong_between: tuple[float, float]
) -> _Pool:
    _, groups, count = scores.shape
    right, mistaken = np.eye(groups)[labels], mistakes[:, labels].T
    # Views that learned from wrong labels are too timid, so in a clear table their weights add up to over 1.
    total, firmness = 1 + clarity / 2, 8 * clarity
    evenness = 1 + 12 * clarity  # or a view would gain weight by fitting the mistakes

    def loss(point: Floats) -> tuple[float, Floats]:
        weights, levels, wrong = point[:count], point[count:-1], point[-1]
        chances = softmax(scores @ weights + levels, axis=1)
        joint = chances * ((1 - wrong) * right + wrong * mistaken)
        likelihoods = joint.sum(axis=1) + 1e-300
        surprises = joint / likelihoods[:, None] - chances
        # Weak priors: the views count alike, the levels are 0, and one label in five is wrong.
        off = weights - total / count
        log_prior = _PRIOR_MISTAKES * (np.log(wrong) + 4 * np.log1p(-wrong))
        log_prior -= (evenness * off @ off + firmness * off.sum() ** 2 + levels @ levels) / 2
        slopes = np.r_[
            np.einsum("rg,rgv->v", surprises, scores) - evenness * off - firmness * off.sum(),
            surprises.sum(axis=0) - levels,
            ((chances * (mistaken - right)).sum(axis=1) / likelihoods).sum()
            + _PRIOR_MISTAKES * (1 / wrong - 4 / (1 - wrong)),
        ]
        return -np.log(likelihoods).sum() - log_prior, -slopes

    least, most = np.clip(wrong_between, _LEAST_WRONG, 0.85 * (1 - 1 / groups))
    start = np.r_[np.full(count, 1 / count), np.zeros(groups), np.clip(0.2, least, most)]
    bounds = [(0, None)] * count + [(None, None)] * groups + [(least, most)]
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds)
    return _Pool(best.x[:count], best.x[count:-1], float(best.x[-1]), mistakes, best.fun)
