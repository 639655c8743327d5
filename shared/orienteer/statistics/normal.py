"""Normal scores: a column's ranks, spread as a Gaussian's values would be."""

import math
from statistics import NormalDist

import numpy as np

from orienteer.arrays import Floats, Nodes, Singles
from orienteer.compiled import bare_kernel, read_only

EDGE = 7.0
"""Stands for infinity."""
TIED = 0.03
"""A number is tied if two of its cells are equal at least this often, as in a count, a rating or a heap."""
LOW, HIGH, MEAN, COUNT, KNOT = range(5)
"""The lines of a table of intervals, which has a column for each state or distinct value."""

_GRID = np.linspace(-EDGE, EDGE, 561)
_SHARES = np.array([NormalDist().cdf(score) for score in _GRID])
FIRST_KNOT, KNOT_STEP = 80, 5


@bare_kernel
def _locate(knots: Floats, values: Floats, places: Nodes) -> None:
    """For each value, the last of the sorted knots that is not above it, or else the first.

    All the searches take each step together, so that none waits on its last.
    """
    places[: len(values)], span = 0, len(knots)
    while span > 1:
        half = span >> 1
        for row in range(len(values)):
            places[row] += half * (knots[np.uint64(places[row] + half)] <= values[row])
        span -= half


@bare_kernel
def _score_of(share: float) -> float:
    """The standard Gaussian's quantile."""
    low, high = 0, len(_GRID) - 1
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if _SHARES[middle] <= share else (low, middle)
    along = min(max((share - _SHARES[low]) / (_SHARES[high] - _SHARES[low]), 0.0), 1.0)
    return _GRID[low] + along * (_GRID[high] - _GRID[low])


@bare_kernel
def fill_intervals(table: Floats, size: int) -> float:
    """From the COUNT of each ordered state: the LOW and HIGH ends at which a standard Gaussian must be cut to
    give it, and the Gaussian's MEAN between them. Gives the share of the variance that the means leave
    out."""
    total, through, low, kept = 0.0, 0.0, -EDGE, 0.0
    for at in range(size):
        total += table[COUNT, at]
    for at in range(size):
        count = table[COUNT, at]
        through += count
        high = _score_of(through / total)
        mass = (math.exp(-low * low / 2) - math.exp(-high * high / 2)) / math.sqrt(2 * math.pi)
        mean = min(max(mass * total / max(count, 1e-9), low), high)
        table[LOW, at], table[HIGH, at], table[MEAN, at] = low, high, mean
        low, kept = high, kept + count * mean * mean
    return 1 - kept / total


@bare_kernel
def fill_runs(ordered: Floats, table: Floats) -> int:
    """Put each distinct value in KNOT, with its COUNT, and give their number."""
    size = 0
    for at in range(len(ordered)):
        if not at or ordered[at] != ordered[at - 1]:
            table[KNOT, size], table[COUNT, size] = ordered[at], 0
            size += 1
        table[COUNT, size - 1] += 1
    return size


@bare_kernel
def is_tied(ordered: Floats) -> bool:
    """The values must be sorted."""
    run = pairs = 0
    for at in range(1, len(ordered)):
        run = (run + 1) * (ordered[at] == ordered[at - 1])
        pairs += 2 * run
    return pairs >= TIED * len(ordered) * len(ordered)


def in_order(values: Floats) -> Floats:
    """Those that are not missing, sorted."""
    ordered = np.sort(values)
    return ordered[: ordered.searchsorted(np.nan)]


def room_for(values: Floats) -> tuple[Floats, Nodes]:
    """The `table` and `places` that a kernel needs for these values."""
    return np.empty((KNOT + 1, max(len(values), len(_GRID)))), np.empty(len(values), np.int64)


def normal_scores(values: Floats) -> Floats:
    """Equal values get equal scores, and missing ones stay missing."""
    ordered = in_order(values)
    if not len(ordered):
        return values
    scores = np.empty(len(values))
    fill_scores(read_only(values), ordered, *room_for(values), scores)
    return scores


@bare_kernel
def fill_scores(values: Floats, ordered: Floats, table: Floats, places: Nodes, scores: Floats) -> None:
    size = 0
    if is_tied(ordered):
        size = fill_runs(ordered, table)
        fill_intervals(table, size)
    else:  # a few quantiles give a smoother curve than all the ranks, and sooner
        for at in range(FIRST_KNOT, len(_GRID) - FIRST_KNOT, KNOT_STEP):
            if min(_SHARES[at], 1 - _SHARES[at]) >= 0.25 / len(ordered):
                knot = ordered[int(_SHARES[at] * len(ordered))]
                if not size or knot != table[KNOT, size - 1]:
                    table[KNOT, size], table[COUNT, size], table[MEAN, size] = knot, 0, 0
                    size += 1
                table[COUNT, size - 1] += 1
                table[MEAN, size - 1] += (_GRID[at] - table[MEAN, size - 1]) / table[COUNT, size - 1]
    knots, means, slopes = table[KNOT, :size], table[MEAN], table[HIGH]
    for at in range(size):
        slopes[at] = (means[at + 1] - means[at]) / (knots[at + 1] - knots[at]) if at + 1 < size else 0.0
    _locate(knots, values, places)
    for row in range(len(values)):
        place = np.uint64(places[row])
        past = values[row] - knots[place]
        scores[row] = means[place] + slopes[place] * (0.0 if past < 0 else past)  # NaN stays NaN


@bare_kernel
def fill_bounds(values: Floats, ordered: Floats, table: Floats, places: Nodes, bounds: Singles) -> float:
    """The two ends of each value's interval. Gives what `fill_intervals` does."""
    size = fill_runs(ordered, table)
    rounding = fill_intervals(table, size)
    _locate(table[KNOT, :size], values, places)
    for row in range(len(values)):
        bounds[0, row], bounds[1, row] = table[LOW, places[row]], table[HIGH, places[row]]
    return rounding
