"""Tells a table whose rows follow each other in time, with no date to say so, from one that is sorted."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats, Integers, Mask, Singles
from orienteer.tables.table import Column
from orienteer.tables.values import middles

_GLANCE, _MOST_WITNESSES = 500, 40
_CLOSE = 0.62
"""Survey rows that were collected place by place are often somewhat alike, but seldom this much."""


def runs_in_time(columns: Sequence[Column], order: Integers | None = None) -> bool:
    """Whether neighbouring rows are more alike than rows a little further apart, in most columns.

    Sorting by a column makes both about equally alike.
    """
    columns = [column for column in columns if column.kind in ("numeric", "categorical")][:_MOST_WITNESSES]
    if len(columns) < 2 or len(columns[0].values) < 80:
        return False
    head = slice(_GLANCE) if order is None else order[:_GLANCE]
    cells = [column.values[head] for column in columns]
    if not _may_run(cells):
        return False
    is_number = np.array([not column.states for column in columns])
    places = np.array([_ranks(each) if each.dtype.kind == "f" else each for each in cells], np.float32)
    rows = places.shape[1]

    def unlikeness(lag: int) -> Floats:
        steps = places[:, lag:] - places[:, :-lag]
        return np.asarray(
            np.where(is_number, (steps * steps).mean(1), np.count_nonzero(steps, 1) / steps.shape[1])
        )

    far = np.maximum((unlikeness(9) + unlikeness(13)) / 2, 1e-9)
    ratios = unlikeness(1) / far
    if np.count_nonzero(ratios < _CLOSE) < 2:
        return False
    steps = np.diff(places)
    changes, against = np.count_nonzero(steps, 1), np.minimum((steps > 0).sum(1), (steps < 0).sum(1))
    few_runs = changes <= [2 * len(column.states) for column in columns]
    is_sorted = few_runs | (is_number & (against <= 0.12 * changes))
    blocked = 0
    for at in np.flatnonzero(is_number).tolist():
        # A second key of a sort falls back at each group. So does the day of the month, but it steps evenly.
        saws = is_sorted[at] and 0 < against[at] < rows / 12 and few_runs.any() and ratios[at] > 0.05
        if saws and np.mean(np.abs(np.diff(cells[at])) == 1) < 0.8:
            return False
        # Runs of one value, such as a town's tax in each of its houses, are not a heap such as dry days.
        repeated = cells[at][1:][steps[at] == 0]
        blocked += bool(len(repeated) > rows / 2 and len(np.unique(repeated)) >= 8 and not is_sorted[at])
    # In a sorted table the later keys come in runs too, and the jump between two groups looks like a step.
    witnesses = ~is_sorted & (is_number | ~is_sorted.any())
    limit = np.where(few_runs.any() | ~is_number, _CLOSE / 1.7, _CLOSE)
    close = witnesses & (ratios < limit) & (unlikeness(2) < 0.92 * far)
    if close.sum() < max(2, witnesses.sum() / 2) or blocked >= max(2, is_number.sum() / 4):
        return False
    changes_of = (each[1:] != each[:-1] for each in cells)
    if not all(_runs_within(places, is_number, ends) for ends in changes_of if _are_blocks(ends)):
        return False
    return bool((close & ~is_number).any() or _in_several_ways(places[close].astype(float)))


def _are_blocks(ends: Mask) -> bool:
    """Whether a column that changes at these steps stands still for several rows, as a group's label does."""
    sizes = np.diff(np.flatnonzero(ends), prepend=-1, append=len(ends))
    return bool(4 <= len(sizes) <= len(ends) / 6 and np.median(sizes) >= 3)


def _runs_within(places: Singles, is_number: Mask, ends: Mask) -> bool:
    """Whether, in two columns, neighbours are more alike than other rows of a block, without being sorted."""
    blocks = np.append(0, np.cumsum(ends))
    sizes = np.bincount(blocks)
    starts = np.cumsum(sizes) - sizes
    partners = starts[blocks] + (np.arange(len(blocks)) - starts[blocks] + sizes[blocks] // 2) % sizes[blocks]
    near, far = np.diff(places)[:, ~ends], (places - places[:, partners])[:, :-1][:, ~ends]
    unlike = [np.where(is_number, (each * each).mean(1), (each != 0).mean(1)) for each in (near, far)]
    ups, downs = (near > 0).sum(1), (near < 0).sum(1)
    is_sorted = np.minimum(ups, downs) <= 0.03 * (ups + downs)
    return bool(np.count_nonzero((unlike[0] < _CLOSE * unlike[1]) & ~is_sorted) >= 2)


def _may_run(cells: list[NDArray[Any]]) -> bool:
    """A quick and lenient form of the test, on whether each number is above its middle."""
    close, rows = 0, len(cells[0])
    for are_numbers, limit in ((False, _CLOSE), (True, 0.88)):
        sides = np.array([each for each in cells if (each.dtype.kind == "f") == are_numbers])
        if len(sides):
            if are_numbers:  # where the middle is also the top, it is the numbers below it that tell
                middle = middles(sides[:, ::3])[:, None]
                above = sides > middle
                sides = np.where(above.any(1, keepdims=True), above, sides < middle)
            near, *far = (
                (sides[:, lag:] != sides[:, :-lag]).sum(1, np.int16) / (rows - lag) for lag in (1, 9, 13)
            )
            close += int(np.count_nonzero(2 * near <= limit * (far[0] + far[1])))
    return close >= 2


def _in_several_ways(places: Floats) -> bool:
    """Batches of things of one size are alike in all columns too, but only along that one direction."""
    near, far = (np.cov(places[:, lag:] - places[:, :-lag]) for lag in (1, 11))
    ratios = np.linalg.eigvals(np.linalg.solve(far + np.eye(len(far)), near + np.eye(len(far)))).real
    return bool(np.sort(ratios)[1] < _CLOSE)


def _ranks(values: Floats) -> Integers:
    return np.searchsorted(np.sort(values), values)
