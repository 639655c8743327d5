"""Finds small sets of columns that a linear equation ties together, but for a few wild or missing cells.

On logarithms the same search finds products, ratios and powers. One matrix inverse shows which columns the
others predict almost exactly, and only those are looked at further.
"""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from orienteer.arrays import Floats, Integers, Mask
from orienteer.tables.values import middles

TRIAL_ROWS = 1000
_BLOCK = 200
"""A wider table is searched in overlapping blocks of neighbouring columns, so the cost is linear in width."""
_MOST_INPUTS = 60
_MOST_IN_VAIN = 24
"""Suspects in a row that give no equation. Where one cause drives every column closely, all are suspects."""
_RIDGE = 1e-9

Found = TypeVar("Found")


def equations(cells: Floats, check: Callable[[list[int], Floats], Found | None]) -> list[Found]:
    """What `check` makes of sets of rows of `cells`, and weights under which their sum is nearly constant."""
    standard = cells - middles(cells)[:, None]
    distances = np.abs(standard)
    spreads = middles(distances, 0.9)
    varying = np.arange(len(cells))
    if not (spreads > 0).all():
        spreads = np.where(spreads > 0, spreads, np.fmax.reduce(distances, axis=1))
        varying = np.flatnonzero(spreads > 0)
        standard = standard[varying]
    standard /= spreads[varying, None]
    width = max(4, min(_BLOCK, cells.shape[1] // 3))
    checked: dict[frozenset[int], Found | None] = {}
    for start in range(0, max(1, len(varying) - width // 2), width // 2):
        block, explained, in_vain = standard[start : start + width], set(), 0
        for suspects in _suspects(block):
            if frozenset(suspects.tolist()) in explained:
                continue
            in_vain += 1
            if smallest := _smallest(block[suspects]):
                explained.add(frozenset(suspects[smallest[0]].tolist()))
                members = varying[start + suspects[smallest[0]]]
                if (key := frozenset(members.tolist())) not in checked:
                    checked[key] = check(members.tolist(), smallest[1] / spreads[members])
                in_vain *= checked[key] is None
            if in_vain > _MOST_IN_VAIN and len(suspects) > 2:
                break
    return [found for found in checked.values() if found is not None]


def _suspects(standard: Floats) -> Iterator[Integers]:
    """Each row that others predict almost exactly, and then those others. The best predicted come first."""
    if len(standard) < 2:
        return
    filled = _tamed(standard)
    gram = filled @ filled.T / filled.shape[1]
    spreads = np.maximum(np.sqrt(gram.diagonal()), 1e-12)
    correlations = gram / spreads / spreads[:, None]
    distinct = correlations.diagonal() > 0
    # A second column in other units would hide every other equation of the first.
    if np.count_nonzero(repeats := np.abs(correlations) > 0.9999) > np.count_nonzero(repeats.diagonal()):
        repeats = np.triu(repeats, 1)
        yield from np.argwhere(repeats & (repeats.cumsum(0) == 1))
        distinct &= ~repeats.any(0)
    places = np.flatnonzero(distinct)
    if len(places) < len(filled):
        correlations, filled, spreads = correlations[np.ix_(places, places)], filled[places], spreads[places]
    precision = np.linalg.inv(correlations + 1e-6 * np.eye(len(places)))
    slopes = precision / precision.diagonal()[:, None]
    overall = np.sqrt(np.maximum((slopes @ correlations * slopes).sum(1), 0))
    # Either the others predict it very well, or they do in most rows and a few spoil the fit.
    suspects = _mostly_within(slopes / spreads @ filled, np.maximum(0.08, 0.45 * overall * (overall < 0.55)))
    for at in np.flatnonzero(suspects)[np.argsort(overall[suspects], kind="stable")].tolist():
        sizes = np.abs(slopes[at])
        sizes[at] = 0
        inputs = np.argsort(-sizes, kind="stable")[
            : min(_MOST_INPUTS, (sizes > min(0.04, overall[at] / 4)).sum())
        ]
        if len(inputs):
            yield places[[at, *inputs]]


def _tamed(standard: Floats) -> Floats:
    """Centred. The table's rows with a wild or missing cell go if enough are left, or else that cell is 0."""
    tame = np.abs(standard) < 6
    whole = tame.all(0)
    if np.count_nonzero(whole) >= max(3 * len(tame), tame.shape[1] / 4):
        rest = standard.compress(whole, axis=1)
        rest -= rest.mean(1, keepdims=True)
        return rest
    means = np.where(tame, standard, 0).sum(1) / np.maximum(tame.sum(1), 1)
    return np.where(tame, standard - means[:, None], 0)


def _mostly_within(misses: Floats, reaches: Floats) -> Mask:
    """For each row, whether half of its cells are nearer to their median than its reach."""
    cells = misses.astype(np.float32)
    middle = (cells.shape[1] - 1) // 2
    cells.partition(middle, axis=1)
    cells -= cells[:, middle, None].copy()
    return np.asarray((np.abs(cells) < reaches.astype(np.float32)[:, None]).sum(1) > middle)


def _smallest(standard: Floats) -> tuple[list[int], Floats] | None:
    """The fewest rows that predict the first as well as all do, if that is almost exactly."""
    cells = standard[:, (np.abs(standard) < 30).all(0)]
    if cells.shape[1] < max(15, 3 * len(cells)):
        return None
    kept: Mask = np.ones(cells.shape[1], bool)
    inputs = list(range(1, len(cells)))
    for trial in range(4):
        part = cells.compress(kept, axis=1)
        means = part.mean(1)
        part -= means[:, None]
        gram = part @ part.T / part.shape[1]
        weights, left = _regress(gram, inputs)
        if left > gram[0, 0] * (1, 0.05, 0.01, 0.01)[trial]:
            return None
        misses = np.abs(weights @ cells - weights @ means)
        kept = misses <= 1.5 * np.partition(misses, at := int(0.85 * len(misses)), axis=0)[at] + 1e-6
    enough = 1.5 * left + 1e3 * _RIDGE
    chosen: list[int] = []
    rest = gram
    while rest[0, 0] > enough and len(chosen) < len(inputs):
        best = 1 + int(np.argmax(rest[0, 1:] ** 2 / (rest.diagonal()[1:] + _RIDGE)))
        chosen.append(best)
        rest = rest - np.outer(rest[best], rest[best]) / (rest[best, best] + _RIDGE)
    chosen = list(dict.fromkeys(chosen))
    for member in chosen[:-1]:
        if _regress(gram, fewer := [at for at in chosen if at != member])[1] <= enough:
            chosen = fewer
    return ([0, *chosen], _regress(gram, chosen)[0][[0, *chosen]]) if chosen else None


def _regress(gram: Floats, inputs: list[int]) -> tuple[Floats, float]:
    """Weights that leave the first row's residual, and its variance."""
    weights = np.zeros(len(gram))
    weights[0] = 1
    weights[inputs] = -np.linalg.solve(
        gram[inputs][:, inputs] + _RIDGE * np.eye(len(inputs)), gram[0, inputs]
    )
    return weights, max(0.0, float(weights @ gram @ weights))
