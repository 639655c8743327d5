"""The sign and strength of a graph's links: a partial correlation, given the effect's other causes."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from orienteer.tables.table import MISSING, Column

MOST_ROWS = 2000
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
    # Links are many and their matrices tiny, so those of one shape are worked out together.
    by_shape: dict[tuple[int, int], dict[tuple[int, int], Floats]] = defaultdict(dict)
    for effect, causes in causes_of.items():
        own = features(effect)[:1] if columns[effect].kind == "numeric" else features(effect)
        for cause, block in zip(causes, _precisions([features(cause) for cause in causes], own), strict=True):
            by_shape[len(block) - len(own), len(own)][cause, effect] = block
    found = {}
    for (width, _), blocks in by_shape.items():
        signs, sizes = _measured(np.array(list(blocks.values())), width, own.shape[1])
        for link, sign, size in zip(blocks, signs, sizes, strict=True):
            signed = sign and _has_order(columns[link[0]]) and _has_order(columns[link[1]])
            found[link] = Strength(sign if signed else None, size)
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


def _precisions(causes: list[Floats], effect: Floats) -> list[Floats]:
    """For each cause, the inverse of its covariance with the effect, given the other causes."""
    stacked = np.concatenate([*causes, effect])
    gram = stacked @ stacked.T
    gram.flat[:: len(gram) + 1] = gram.diagonal() * (1 + 1e-8) + 1e-150
    precision = np.linalg.inv(gram)
    if len(causes) == 1:
        return [precision]
    blocks, start, last = [], 0, range(len(gram) - len(effect), len(gram))
    for cause in causes:
        pair = np.array([*range(start, start := start + len(cause)), *last])
        blocks.append(precision[pair[:, None], pair])
    return blocks


def _measured(precisions: Floats, width: int, rows: int) -> tuple[list[int], list[float]]:
    """Each link's sign, or 0, and its size, which comes from Hotelling's trace."""
    given = np.linalg.inv(precisions)
    trace = ((given * precisions)[:, :width, :width].sum(axis=(1, 2)) - width).clip(0)
    share, along = trace / (1 + trace), given[:, 0, width]
    straight = along**2 / (given[:, 0, 0] * given[:, width, width])
    clear = (straight * rows >= _CLEAR) & (straight >= _STRAIGHT * share)
    return (np.sign(along) * clear).astype(int).tolist(), np.sqrt(share).round(3).tolist()
