"""The sign and strength of a graph's links: a partial correlation, given the effect's other causes."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from orienteer.tables.table import MISSING, Column

MOST_ROWS = 3000
_MOST_STATES = 12
_YES = ("yes", "y", "true", "t")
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
    yes_or_no = len(column.states) == 2 and column.states[1].casefold() in _YES
    return column.kind == "numeric" or column.ordered or yes_or_no


def _features(column: Column) -> Floats:
    """Rows that describe the column, the first of which rises with it. A missing cell gets the mean."""
    values = column.values[:: -(-len(column.values) // MOST_ROWS)]
    if column.kind == "numeric":
        missing = np.isnan(values)
        few = np.sort(values[~missing][:: len(values) // 500 + 1]) if not missing.all() else np.zeros(1)
        low, high = few[len(few) // 200], few[-1 - len(few) // 200]
        values = values.clip(low, high) if low < high else values
        rows = np.array([values, np.abs(values - few[len(few) // 2])])
    else:
        missing, others = values == MISSING, np.arange(2, len(column.states))
        if len(column.states) > _MOST_STATES:
            others = np.argsort(-np.bincount(values)[:MISSING], kind="stable")[2:_MOST_STATES]
        rows = np.empty((1 + len(others), len(values)))
        rows[0], rows[1:] = values, values == others.astype(np.uint8)[:, None]
    if missing.any():
        rows[:, missing] = rows[:, ~missing].sum(axis=1, keepdims=True) / max((~missing).sum(), 1)
    rows -= rows.sum(axis=1, keepdims=True) / len(values)
    return rows


def _family(causes: list[Floats], effect: Floats) -> list[tuple[int | None, float]]:
    stacked = np.concatenate([*causes, effect])
    gram = stacked @ stacked.T
    scale = (gram.diagonal() + 1e-300) ** -0.5
    precision = np.linalg.inv(gram * scale * scale[:, None] + 1e-8 * np.eye(len(gram)))
    found, start, last = [], 0, list(range(len(gram) - len(effect), len(gram)))
    for cause in causes:
        pair, width = [*range(start, start + len(cause)), *last], len(cause)
        start += width
        block = precision[pair][:, pair]
        if len(pair) == 2:
            share = straight = block[0, 1] ** 2 / (block[0, 0] * block[1, 1])
            along = -block[0, 1]
        else:
            # The block's inverse is the covariance given the other causes. The two give Hotelling's trace.
            given = np.linalg.inv(block)
            share = float((given[:width, :width] * block[:width, :width]).sum()) - width
            share, along = share / (1 + share), given[0, width]
            straight = along**2 / (given[0, 0] * given[width, width])
        clear = straight * stacked.shape[1] >= _CLEAR and straight >= _STRAIGHT * share
        found.append(((1 if along > 0 else -1) if clear else None, min(max(float(share), 0.0), 1.0) ** 0.5))
    return found
