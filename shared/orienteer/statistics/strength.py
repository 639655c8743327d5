"""The sign and strength of a graph's links: a partial correlation, given the effect's other causes."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from orienteer.tables.table import MISSING, Column

MOST_ROWS = 10_000
_MOST_STATES = 12
_CLEAR = 4.0
"""The least chi-square of a slope whose sign is given."""
_STRAIGHT = 0.5
"""The least share of a link that a slope must carry to be called its sign. A U has none."""

Floats = NDArray[np.float64]


class Strength(NamedTuple):
    sign: int | None
    """1 if the effect rises with the cause, and -1 if it falls. None if neither, or states have no order."""
    size: float
    """From 0 to 1."""


def link_strengths(columns: Sequence[Column], links: Sequence[tuple[int, int]]) -> list[Strength]:
    """The strength of each link (cause, effect), given the other links into the same effect."""
    features = cache(lambda at: _features(columns[at]))
    causes_of = defaultdict(list)
    for cause, effect in links:
        causes_of[effect].append(cause)
    found = {}
    for effect, causes in causes_of.items():
        numeric = columns[effect].kind == "numeric"
        own = features(effect)[:1] if numeric else features(effect)
        family = _family([features(cause) for cause in causes], own)
        for cause, (sign, size) in zip(causes, family, strict=True):
            signed = _has_order(columns[cause]) and _has_order(columns[effect])
            found[cause, effect] = Strength(sign if signed else None, round(size, 3))
    return [found[link] for link in links]


def _has_order(column: Column) -> bool:
    return len(column.states) <= 2 or column.ordered


def _features(column: Column) -> Floats:
    """Rows that describe the column, the first of which rises with it. A missing cell is 0 in all."""
    values = column.values[:: -(-len(column.values) // MOST_ROWS)]
    present = ~np.isnan(values) if column.kind == "numeric" else values != MISSING
    seen = values[present].astype(np.float64)
    if not len(seen):
        return np.zeros((1, len(values)))
    if column.kind == "numeric":
        few = np.sort(seen[:: len(seen) // 500 + 1])
        low, high = few[len(few) // 200], few[-1 - len(few) // 200]
        seen = seen.clip(low, high) if low < high else seen
        rows = np.stack([seen, np.abs(seen - few[len(few) // 2])])
    else:
        common = np.argsort(-np.bincount(values[present]), kind="stable")[2:_MOST_STATES]
        rows = np.vstack([seen, seen == common[:, None]])
    rows -= rows.mean(axis=1, keepdims=True)
    rows /= np.sqrt((rows**2).sum(axis=1, keepdims=True)) + 1e-300
    features = np.zeros((len(rows), len(values)))
    features[:, present] = rows
    return features


def _family(causes: list[Floats], effect: Floats) -> list[tuple[int | None, float]]:
    stacked = np.vstack([*causes, effect])
    gram, width, rows = stacked @ stacked.T, len(stacked) - len(effect), stacked.shape[1]
    gram += 1e-8 * np.eye(len(gram))
    inverse = np.linalg.inv(gram[:width, :width])
    slopes = inverse @ gram[:width, width:]
    left = gram[width:, width:] - gram[width:, :width] @ slopes
    found, start = [], 0
    for cause in causes:
        own = slice(start, start := start + len(cause))
        precision = np.linalg.inv(inverse[own, own])
        explained = slopes[own].T @ precision @ slopes[own]
        share = np.linalg.eigvals(np.linalg.solve(left + explained, explained)).real.max()
        along = (precision @ slopes[own])[0, 0]
        straight = along**2 / precision[0, 0] / (left + explained)[0, 0]
        clear = straight * rows >= _CLEAR and straight >= _STRAIGHT * share
        found.append((int(np.sign(along)) if clear else None, float(np.sqrt(np.clip(share, 0, 1)))))
    return found
