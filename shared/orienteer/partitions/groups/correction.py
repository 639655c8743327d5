"""Corrects a guess: moves the rows that belong elsewhere, and joins or splits the groups that call for it.

The prior is the centered one, p(c) proportional to p0(c) exp(-psi d(c, guess)), where d counts moved rows.
Under that distance the rows are independent and the normaliser is known, so psi can be learned: it is the log
odds of a row's own block against another. The likelihood is the classifier's.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from orienteer.arrays import Floats, Mask
from orienteer.partitions.groups.association import foretold
from orienteer.partitions.groups.classifier import Classifier
from orienteer.partitions.groups.encoding import Rows, in_batches
from orienteer.partitions.groups.splits import Split, cells_of, find_split
from orienteer.partitions.notation import Labels
from orienteer.partitions.sampler.moves import UNPLACED
from orienteer.progress import Progress, portion
from orienteer.tables.table import Column

_INERTIA = 1.25
"""A row leaves its block only for a group that is this much likelier: a close call is no reason to move."""
_LEAST_TO_JOIN = 40
_APART, _FAR_APART = 0.8, 0.9
"""Some rows stand apart if their own groups hold this share of the rows that are like them."""
_KINDS_APART, _FURTHER_KINDS_APART = 4.5, 8
"""In standard deviations. After two splits, only a glaring gap overrules the guess's number of groups."""
_DRAWS, _STORED_LABELS = 400, 4_000_000


@dataclass(frozen=True)
class Correction:
    labels: Labels
    certainty: Floats
    draws: Labels
    """[draw, row], independent of each other."""
    psi: float
    wrong: float
    """The share of the guess that is estimated to be wrong."""


def corrected(
    columns: Sequence[Column],
    guess: Labels,
    trust: float | None,
    most_clusters: int,
    seed: int,
    progress: Progress,
) -> Correction | None:
    """None if the trust is to be learned, and the guess fits the table no better than chance would."""
    progress(0)
    used, blocks = np.unique(guess[guess != UNPLACED], return_inverse=True)
    guess, groups = guess.copy(), len(used)
    guess[guess != UNPLACED] = blocks
    classifier = Classifier(columns, guess, groups, seed)
    if trust is None and not classifier.beats_chance():
        return None
    progress(0.3)
    if trust is None:
        confusion = classifier.confusion()
        psi = float(np.log((1 - classifier.wrong) * (groups - 1) / classifier.wrong))
    else:
        psi = 4 * trust
        confusion = np.exp(psi * (np.eye(groups) - 1))

    chances = np.empty((len(guess), groups))
    chances[classifier.rows] = classifier.held_out
    unseen = np.setdiff1d(np.arange(len(guess)), classifier.rows)
    for rows, found in in_batches(
        lambda rows: classifier.chances(columns, rows), unseen, portion(progress, 0.3, 0.8)
    ):
        chances[rows] = found
    by_table = chances[classifier.rows]
    placed = guess != UNPLACED
    chances[placed] = _normalised((chances[placed] + 1e-12) * confusion.T[guess[placed]])

    random = np.random.default_rng(seed)
    joins = np.eye(groups)
    if trust is None:
        joins = _joins(by_table, classifier.labels)
    chances, homes = chances @ joins, joins.argmax(axis=1)
    favoured = chances.copy()
    favoured[placed, homes[guess[placed]]] *= _INERTIA
    labels = favoured.argmax(axis=1).astype(np.int32)
    if psi < np.log(len(guess)) + 4:  # beyond that, the guess is meant to stand
        by_group = np.full(chances.shape, np.nan)
        by_group[classifier.rows] = by_table @ joins
        labels, chances = _with_splits(columns, labels, chances, by_group, most_clusters, random)
    progress(0.95)
    certainty = chances[np.arange(len(labels)), labels].astype(float).clip(max=1)
    return Correction(labels, certainty, _draws(chances, labels, random), psi, classifier.wrong)


def _normalised(weights: Floats) -> Floats:
    return weights / weights.sum(axis=1, keepdims=True)


def _told_apart(chances: Floats, second: Mask) -> float:
    """How well the held-out chances of two groups tell their rows apart, as a normal score."""
    return foretold(_normalised(chances + 1e-12), second.astype(np.int32))


def _joins(chances: Floats, labels: Labels) -> Floats:
    """[block, group]. Blocks are joined if nothing tells them apart, though the rest are far from both."""
    blocks = chances.shape[1]
    members = [np.flatnonzero(labels == block) for block in range(blocks)]
    likely = chances.T @ chances / chances.sum(axis=0)[:, None]  # [block, where its rows might be]
    alike = np.eye(blocks, dtype=bool)
    large = np.array([len(rows) >= _LEAST_TO_JOIN for rows in members])
    for a, b in np.argwhere(np.triu((likely + likely.T > 0.3) & large & large[:, None], 1)):
        rows = np.r_[members[a], members[b]]
        rows = rows[chances[rows][:, [a, b]].sum(axis=1) > 0.25]
        if len(rows) >= 2 * _LEAST_TO_JOIN:
            alike[a, b] = alike[b, a] = _told_apart(chances[rows][:, [a, b]], labels[rows] == b) < 1
    count, group = connected_components(alike, directed=False)
    for each in range(count):
        inside = group == each
        pairs = np.ix_(inside, inside)
        if inside.all() or not alike[pairs].all() or likely[pairs].sum(axis=1).min() < _FAR_APART:
            group[inside] = count + np.flatnonzero(inside)
    group = np.unique(group, return_inverse=True)[1]
    return np.eye(group.max() + 1)[group]


def _with_splits(
    columns: Sequence[Column],
    labels: Labels,
    chances: Floats,
    by_table: Floats,
    most_clusters: int,
    random: np.random.Generator,
) -> tuple[Labels, Floats]:
    """`by_table` has the groups' chances without the guess, or NaN for the rows that were not sampled."""
    everyone, order = np.arange(len(labels)), random.permutation(len(labels))
    cells, groups = cells_of(columns, random), chances.shape[1]
    origins = list(range(groups))
    waiting = np.argsort(-np.bincount(labels, minlength=groups), kind="stable").tolist()
    members = {group: order[labels[order] == group] for group in waiting}

    def territory(kind: Rows) -> Floats:
        """Each group's share of the rows that are like these."""
        seen = by_table[kind][~np.isnan(by_table[kind, 0])]
        return seen.sum(axis=0) / max(1, len(seen))

    def cut_off_from(kind: Rows, origin: int) -> int | None:
        """The other group whose rows these cannot be told from, if there is one."""
        shares = territory(kind)
        rival = int(np.argmax(np.where(np.arange(groups) == origin, -1, shares)))
        if rival == origin or shares[rival] < 0.35 or shares[rival] + shares[origin] < _APART:
            return None
        rows = np.r_[kind, members[rival]]
        rows = rows[~np.isnan(by_table[rows, 0])]
        return rival if _told_apart(by_table[rows][:, [origin, rival]], labels[rows] == rival) < 2.5 else None

    def second_kind(split: Split) -> Floats:
        return np.concatenate([found for _, found in in_batches(split.chances, everyone)])

    for _ in range(4 * most_clusters):
        if not waiting:
            break
        cluster = waiting.pop(0)
        others = [rows for group, rows in members.items() if group != origins[cluster]]
        rows = order[labels[order] == cluster]
        apart = _KINDS_APART if len(origins) < groups + 2 else _FURTHER_KINDS_APART
        if not (split := find_split(cells, rows, others, apart)):
            continue
        leaving = second_kind(split)
        if np.mean(leaving[rows] > 0.5) > 0.5:
            leaving = 1 - leaving
        kind, rest, origin = rows[leaving[rows] > 0.5], rows[leaving[rows] <= 0.5], origins[cluster]
        target = cut_off_from(kind, origin)
        if target is None:
            # A kind that lies among other groups' rows shows the table's own structure, and not the group's.
            if (
                len(origins) >= most_clusters
                or min(territory(kind)[origin], territory(rest)[origin]) < _APART
            ):
                continue
            target = len(origins)
            origins.append(origins[cluster])
            waiting.append(target)
            chances = np.column_stack([chances, np.zeros(len(labels))])
        labels[kind] = target
        chances[:, target] += chances[:, cluster] * leaving
        chances[:, cluster] *= 1 - leaving
        waiting.append(cluster)
    return labels, chances


def _draws(chances: Floats, labels: Labels, random: np.random.Generator) -> Labels:
    """A group that is left with no row of its own is in no draw."""
    bounds = np.cumsum(chances * (np.bincount(labels, minlength=chances.shape[1]) > 0), axis=1)
    count = int(np.clip(_STORED_LABELS // len(labels), 8, _DRAWS))
    return np.array(
        [(bounds < random.random((len(labels), 1)) * bounds[:, -1:]).sum(axis=1) for _ in range(count)],
        np.int32,
    )
