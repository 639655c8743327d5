"""A number as regression features: uncorrelated, of variance 1, and the most useful first.

A regression takes a parent's first feature, and as many of the next ones as pay their price.
"""

import math

import numpy as np

from orienteer.arrays import Floats
from orienteer.compiled import bare_kernel, read_only, summing_kernel
from orienteer.statistics.elementary import add_times, dot

KNOT_QUANTILES = np.array([0.01, 0.99, 0.5, 0.1, 0.9, 0.3, 0.7])
"""The two ends, and then the inner knots in the order in which they are tried."""
HEAP_SHARE, HEAP_HEIGHT = 0.05, 3.0
"""A heap is a value with this share of the rows, and this many times as common as those beside it."""

KNOTS = MOST_CURVES = len(KNOT_QUANTILES)
LINE, HEAP, CONSTANT = range(KNOTS, KNOTS + 3)
"""A feature is a weighted sum of terms: the cube of how far the number is past each knot, the number itself,
whether it is on its heap, and 1. The marks have the knots, and in those three places the number's scale, its
heap and its centre."""


class Curves:
    """A number's features: itself, whether it is on its heap, and a natural cubic spline."""

    def __init__(self, ordered: Floats, widest: int) -> None:
        """From a sorted sample."""
        self._marks, weights = np.zeros(CONSTANT + 1), np.zeros((min(widest, MOST_CURVES), CONSTANT + 1))
        room = np.empty((len(weights), len(ordered)))
        self.width, distinct = fit_curves(read_only(ordered), self._marks, weights, room)
        self._weights, self.step = weights[: self.width], 0.0
        """The usual gap between a rounded number's values, in standard deviations."""
        if 1 < distinct < len(ordered) / 2 + 1:
            gaps = ordered[1:] - ordered[:-1]
            gaps = np.sort(gaps[gaps > 0])
            self.step = (gaps[len(gaps) // 2] + gaps[(len(gaps) - 1) // 2]) / 2 / self._marks[LINE]

    def __call__(self, values: Floats) -> Floats:
        lines = np.empty((self.width, len(values)))
        fill_curves(read_only(values), self._marks, self._weights, lines)
        return lines


@summing_kernel
def fill_curves(values: Floats, marks: Floats, weights: Floats, lines: Floats) -> None:
    centre, inverse, heap = marks[CONSTANT], 1 / marks[LINE], marks[HEAP]
    line, slope, constant = lines[0], weights[0, LINE] * inverse, weights[0, CONSTANT]
    for row in range(len(values)):
        line[row] = constant + slope * (values[row] - centre)
    for at in range(1, len(weights)):
        line, own = lines[at], weights[at]
        for row in range(len(values)):
            standard = (values[row] - centre) * inverse
            total = own[CONSTANT] + own[LINE] * standard + own[HEAP] * (values[row] == heap)
            for knot in range(KNOTS):
                past = standard - marks[knot] if standard > marks[knot] else 0.0
                total += own[knot] * past * past * past
            line[row] = total


@summing_kernel
def fit_curves(ordered: Floats, marks: Floats, weights: Floats, lines: Floats) -> tuple[int, int]:
    """Fill in the marks and the weights. Gives the number of features, and of distinct values."""
    rows, total, squares = len(ordered), 0.0, 0.0
    for row in range(rows):
        total += ordered[row]
    for row in range(rows):
        squares += (ordered[row] - total / rows) * (ordered[row] - total / rows)
    marks[CONSTANT], marks[LINE] = total / rows, math.sqrt(squares / rows) if squares else 1.0
    start, heaped, distinct = _heap_of(ordered)
    marks[HEAP], weights[0, LINE], width = ordered[start] if heaped else np.nan, 1, 1
    if heaped and len(weights) > 1:
        weights[1, HEAP], width = 1, 2
    knots = 0
    for quantile in KNOT_QUANTILES:
        place = int(quantile * (rows - heaped))
        marks[knots], known = (
            (ordered[place + heaped * (place >= start)] - marks[CONSTANT]) / marks[LINE],
            False,
        )
        for earlier in range(knots):
            known |= marks[earlier] == marks[knots]
        if not known and knots >= 2 and width < len(weights):
            whole, part = 1 / (marks[1] - marks[0]), 1 / (marks[1] - marks[knots])
            weights[width, 0], weights[width, 1], weights[width, knots] = whole, part - whole, -part
            width += 1
        knots += not known
    fill_curves(ordered, marks, weights[:width], lines)
    return _uncorrelate(lines, weights, width), distinct


@bare_kernel
def _heap_of(ordered: Floats) -> tuple[int, int, int]:
    """Where the commonest value starts, its count if it is a heap or else 0, and the number of values."""
    start = top = beside = distinct = begun = last = 0
    for row in range(1, len(ordered) + 1):
        if row == len(ordered) or ordered[row] != ordered[begun]:
            count = row - begun
            if count > top:
                start, top, beside = begun, count, last
            elif begun == start + top:
                beside = max(beside, count)
            distinct, begun, last = distinct + 1, row, count
    heaped = top >= max(HEAP_SHARE * len(ordered), HEAP_HEIGHT * beside, 5.0) and distinct > 2
    return start, top * heaped, distinct


@summing_kernel
def _uncorrelate(lines: Floats, weights: Floats, width: int) -> int:
    """Gram and Schmidt's method, on the lines and their weights alike. Gives how many are not redundant."""
    rows, kept = lines.shape[1], 0
    for at in range(width):
        line, own, total = lines[at], weights[at], 0.0
        for row in range(rows):
            total += line[row]
        for row in range(rows):
            line[row] -= total / rows
        own[CONSTANT] -= total / rows
        before = dot(line, line, rows)
        for earlier in range(kept):
            slope = dot(line, lines[earlier], rows) / rows
            add_times(lines[earlier], -slope, line)
            add_times(weights[earlier], -slope, own)
        after = dot(line, line, rows)
        if not at or after > 1e-8 * before:
            scale, new_line, new_weights = (
                math.sqrt(rows / after) if after else 0.0,
                lines[kept],
                weights[kept],
            )
            for row in range(rows):
                new_line[row] = scale * line[row]
            for term in range(len(own)):
                new_weights[term] = scale * own[term]
            kept += 1
    return kept
