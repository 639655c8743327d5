"""Measures how rows depend on their past: through which lags, trends and seasons."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from orienteer.arrays import Floats, Integers, Mask
from orienteer.tables.rows.signals import group_means, signals
from orienteer.tables.rows.timeline import PERIOD_EFFECTS, Rows
from orienteer.tables.rows.within import MANY_UNITS, borrowed_means
from orienteer.tables.table import Column

LONGEST_LAG = 14
_MEASURED_ROWS = 4000
_MOST_FEATURES = 1200
_MOST_SIGNALS = 300
_LEAST_SHARE = 0.025
"""Of what is left unexplained. A long lag that explains less is not worth a copy of every column."""


@dataclass(frozen=True)
class Dependence:
    lags: tuple[int, ...]
    patterns: tuple[str, ...]
    strength: tuple[float, float]
    """What the lags and what the patterns explain, in nats."""
    aloof: frozenset[str] = frozenset()
    """Series that wander freely, and whose past does not clearly predict another. Ordinary tests would too
    often find that it does."""


def measure(columns: Sequence[Column], rows: Rows) -> Dependence:
    """Each finding has to be beyond chance among all that were tried, so that independent rows give none."""
    assert rows.steps is not None
    chosen = rows.order
    if len(chosen) > _MEASURED_ROWS:  # runs from all over the table, since seasons are long
        run = 250
        starts = np.linspace(0, len(chosen) - run, _MEASURED_ROWS // run).astype(np.intp)
        chosen = chosen[(starts[:, None] + np.arange(run)).ravel()]
    if len(chosen) < 20 or not columns:
        return Dependence((), (), (0.0, 0.0))
    are_series = rows.are_series
    units, days = (None if rows.units is None else rows.units[chosen]), rows.days
    part = Rows(None, rows.steps[chosen], None if days is None else days[chosen])
    if units is not None:
        part = replace(part, units=np.unique(units, return_inverse=True)[1])
    cells, owners = signals([column.with_values(column.values[chosen]) for column in columns])
    cells, owners = cells[:_MOST_SIGNALS], owners[:_MOST_SIGNALS]
    if part.units is not None:
        cells = np.stack([each - group_means(each, part.units)[part.units] for each in cells])
    patterns, cells, strength = _without_patterns(cells, part, rows, chosen, are_series)
    if not are_series:
        return Dependence((), patterns, (0.0, strength))
    if part.units is not None:
        cells = cells + borrowed_means(cells, part)
    numbers = np.array([not columns[owner].states for owner in owners])
    picks, gain = _telling_past(cells, np.concatenate([cells, cells[numbers] ** 2]), part)
    sources = np.concatenate([owners, owners[numbers]])
    heard = {sources[source] for source, _, target in picks if sources[source] != owners[target]}
    previous = part.before(1)
    wandering = owners[_wander(cells[:, previous >= 0], cells[:, previous[previous >= 0]])]
    aloof = frozenset(columns[owner].name for owner in wandering.tolist() if owner not in heard)
    return Dependence(tuple(sorted({lag for _, lag, _ in picks})), patterns, (gain, strength), aloof)


def _wander(now: Floats, before: Floats) -> Mask:
    """Which signals are hardly drawn back to their mean."""
    return np.asarray((now * before).sum(1) > 0.9 * (before * before).sum(1) + 1e-9)


def _beyond_chance(tests: int, terms: int = 1) -> float:
    """A chi-square value that one of `tests` passes about once in a thousand tables (Laurent and Massart)."""
    surprise = np.log(tests) + 4.5
    return float(terms + 2 * surprise + (2 * np.sqrt(terms * surprise) if terms > 1 else 0))


def _without_patterns(
    cells: Floats, part: Rows, whole: Rows, chosen: Integers, are_series: bool
) -> tuple[tuple[str, ...], Floats, float]:
    assert whole.steps is not None and part.steps is not None
    rows_each = len(whole.steps) / len(np.unique(whole.steps))
    if rows_each >= MANY_UNITS:
        periods = np.unique(part.steps, return_inverse=True)[1]
        fitted = np.stack([group_means(each, periods)[periods] for each in cells])
        gains = (fitted**2).sum(1) / np.maximum((cells - fitted).var(1), 1e-9)
        if gains.max() > _beyond_chance(len(cells), int(periods.max())):
            return (PERIOD_EFFECTS,), cells - fitted, float(gains.max() / 2)
    possible = {name: terms[:, chosen] for name, terms in whole.possible_patterns().items()}
    if not possible:
        return (), cells, 0.0
    terms = np.concatenate(list(possible.values()))
    terms -= terms.mean(1, keepdims=True)
    ends = np.cumsum([0, *map(len, possible.values())])
    previous = part.before(1) if are_series else np.full(len(chosen), -1)
    usable = previous >= 0 if np.mean(previous >= 0) > 0.5 else np.ones(len(chosen), bool)
    own_past = np.where(previous >= 0, cells[:, previous], 0)[:, usable]
    design, now = terms[:, usable], cells[:, usable]
    gram, with_now, with_past = (
        design @ design.T + 1e-7 * np.eye(len(design)),
        design @ now.T,
        design @ own_past.T,
    )

    products = [
        (np.vecdot(now, now), with_now, with_now),
        (np.vecdot(now, own_past), with_now, with_past),
        (np.vecdot(own_past, own_past), with_past, with_past),
    ]

    def left(groups: list[int]) -> Floats:
        """What each signal's last value and these patterns leave unexplained."""
        at = [index for group in groups for index in range(ends[group], ends[group + 1])]
        inverse = np.linalg.inv(gram[np.ix_(at, at)])
        yy, xy, xx = (total - (p[at] * (inverse @ q[at])).sum(0) for total, p, q in products)
        return np.asarray(np.maximum(yy - xy**2 / (xx + 1e-6), 1e-4 * len(now.T)))

    # A series that wanders freely seems to have trends and seasons about twice as strong as chance allows.
    wanders = _wander(now, own_past)
    taken: list[int] = []
    strength = 0.0
    while rest := [group for group in range(len(possible)) if group not in taken]:
        before, excess = left(taken), []
        for group in rest:
            size = int(ends[group + 1] - ends[group])
            gain = (usable.sum() - len(design)) * (
                np.log(before / left([*taken, group])) / (1 + wanders)
            ).max()
            excess.append(gain - _beyond_chance(len(cells) * len(possible), size))
        if max(excess) <= 0:
            break
        taken.append(rest[int(np.argmax(excess))])
        strength += max(excess) / 2
    if taken:
        basis = np.concatenate([terms[ends[group] : ends[group + 1]] for group in taken]).T
        cells = cells - (basis @ np.linalg.lstsq(basis, cells.T, rcond=1e-6)[0]).T
    return tuple(name for group, name in enumerate(possible) if group in taken), cells, strength


def _telling_past(targets: Floats, sources: Floats, rows: Rows) -> tuple[list[tuple[int, int, int]], float]:
    """Each source, lag and target that forward selection picks from the past of all, and their gain."""
    before: list[Integers] = []
    length = targets.shape[1] / (1 if rows.units is None else rows.units.max() + 1)
    longest = LONGEST_LAG if length > 100 else 3
    for lag in range(1, max(1, min(longest, _MOST_FEATURES // len(sources))) + 1):
        earlier = rows.before(lag)
        if np.mean(earlier >= 0) < (0.3 if lag == 1 else 0.6) or (lag > 1 and lag > length / 4):
            break
        before.append(earlier)
    if not before:
        return [], 0.0
    whole = before[0] >= 0
    sources = sources - sources.mean(1, keepdims=True)
    # A missing row, -1, takes the last column, which is 0.
    sources = np.concatenate([sources, np.zeros((len(sources), 1))], axis=1)
    past = np.empty((len(before) * len(sources), np.count_nonzero(whole)))
    for earlier, block in zip(before, np.split(past, len(before)), strict=True):
        sources.take(earlier[whole], axis=1, out=block, mode="wrap")
    now = targets[:, whole] - targets[:, whole].mean(1, keepdims=True)
    past -= past.mean(1, keepdims=True)
    norms, crossed = np.vecdot(past, past), now @ past.T
    count, enough = int(whole.sum()), _beyond_chance(len(past) * len(now))
    picks, total = [], 0.0
    for at, (target, covariances) in enumerate(zip(now, crossed, strict=True)):
        residual, spreads, basis = target, norms, np.empty((0, count))
        for _ in range(8):
            gains = covariances**2 / np.maximum(spreads, 1e-6 * norms + 1e-9)
            best, left = int(np.argmax(gains)), float(residual @ residual)
            if left < 1e-4 * count or gains[best] < left * enough / (count + enough):
                break
            direction = past[best] - (basis @ past[best]) @ basis
            direction /= np.linalg.norm(direction)
            slope = direction @ residual
            after = residual - slope * direction
            # A few large cells that happen to meet must not count as much as a steady relation.
            if slope**2 < 0.7 * enough * float((direction * after) @ (direction * after)):
                break
            if best >= 2 * len(sources) and slope**2 < _LEAST_SHARE * left:
                break
            shared = past @ direction
            residual, basis = after, np.vstack([basis, direction])
            covariances, spreads = covariances - slope * shared, spreads - shared**2
            picks.append((best % len(sources), best // len(sources) + 1, at))
            total += count / 2 * np.log(left / max(float(after @ after), 1e-4 * count))
    return picks, total
