"""Cuts a numeric column into bins. A bin holds its lower edge and not its upper one."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import ROUND_FLOOR, Decimal
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats
from orienteer.errors import InputError
from orienteer.tables.limits import MAX_STATES
from orienteer.tables.numerals import decimal_mark, number_text, parse_numbers
from orienteer.tables.table import MISSING, Column


def binned(column: Column, bins: int | Sequence[float] = 3) -> Column:
    """The column as a categorical one: in `bins` equally full bins, or cut at the given values.

    Ties can leave fewer bins than were asked for, and a cut that would leave a bin empty is dropped.
    """
    values = numbers_of(column, "bins")
    missing = np.isnan(values)
    ordered = np.sort(values)[: len(values) - np.count_nonzero(missing)]
    count = bins if isinstance(bins, int) else len(bins) + 1
    if not 2 <= count <= MAX_STATES:
        raise InputError(f"Column {column.name!r} must have between 2 and {MAX_STATES} bins.", "bins")
    wanted = _quantile_cuts(ordered, bins) if isinstance(bins, int) else sorted(bins)
    by_rank = dict(zip(np.searchsorted(ordered, wanted).tolist(), wanted, strict=True))
    cuts = tuple(float(cut) for rank, cut in by_rank.items() if 0 < rank < len(ordered))
    if not cuts and not isinstance(bins, int):
        raise InputError(f"The cuts for column {column.name!r} leave all its values in one bin.", "bins")
    codes = cut_at(values, cuts)
    return replace(column, kind="categorical", values=codes, states=bin_names(cuts), cuts=cuts, ordered=True)


def cut_at(values: Floats, cuts: Sequence[float]) -> NDArray[np.uint8]:
    codes = np.zeros(len(values), np.uint8)
    for cut in cuts:
        codes += values >= cut
    codes[np.isnan(values)] = MISSING
    return codes


def bin_names(cuts: Sequence[float]) -> tuple[str, ...]:
    if not cuts:
        return ("any",)
    edges = [number_text(cut) for cut in cuts]
    return (f"<{edges[0]}", *(f"{low} to <{high}" for low, high in pairwise(edges)), f">={edges[-1]}")


def numbers_of(column: Column, field: str) -> Floats:
    """The column's cells as numbers, whatever its kind. Among more numbers than words, a word is missing."""
    if column.values.dtype == np.float64 and len(column.values):
        return column.values
    numbers = parse_numbers(column.name, column.states, decimal_mark(column.states) or ".")
    if 2 * numbers.count(None) >= len(numbers):
        example = f"holds {column.states[numbers.index(None)]!r}" if numbers else "holds no numbers"
        hint = " Write dates as 2031-12-31." if column.kind == "date" else ""
        raise InputError(f"Column {column.name!r} cannot be numeric: it {example}.{hint}", field)
    lookup = np.full(MISSING + 1, np.nan)
    lookup[: len(numbers)] = np.array(numbers, np.float64)
    return lookup[column.values]


def _quantile_cuts(ordered: Floats, bins: int) -> list[float]:
    """Round numbers in the gaps between values that lie nearest to the quantiles.

    A value that would fill a bin has one of its own. The runs between such heaps share the other bins.
    """
    gaps = np.flatnonzero(ordered[1:] != ordered[:-1]) + 1
    bounds = np.concatenate([[0], gaps, [len(ordered)]])
    sizes, edges = np.diff(bounds), {0, len(ordered)}
    heaps = np.flatnonzero(sizes * bins >= len(ordered))
    for heap in heaps[np.argsort(-sizes[heaps], kind="stable")].tolist():
        if len(parted := edges | set(bounds[heap : heap + 2].tolist())) <= bins + 1:
            edges = parted
    runs = list(pairwise(sorted(edges)))
    distinct, shares = np.diff(np.searchsorted(bounds, sorted(edges))), np.ones(len(runs), int)
    for _ in range(min(bins, len(sizes)) - len(runs)):
        shares[np.argmax(np.diff(sorted(edges)) / shares * (shares < distinct))] += 1
    for (start, end), share in zip(runs, shares.tolist(), strict=True):
        last = int(np.searchsorted(gaps, end))
        for remaining in range(share, 1, -1):
            inside = gaps[np.searchsorted(gaps, start, "right") : last - (remaining - 2)]
            target = start + (end - start) // remaining
            position = int(np.searchsorted(inside, target))
            start = min(inside[max(position - 1, 0) : position + 1].tolist(), key=lambda at: abs(at - target))
            edges.add(start)
    return [_roundest(float(ordered[edge - 1]), float(ordered[edge])) for edge in sorted(edges)[1:-1]]


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits that is above `low` and at most `high`."""
    if low < 0 <= high:
        return 0.0
    exact = Decimal(repr(high))
    for digits in range(17):
        cut = float(exact.quantize(Decimal(1).scaleb(exact.adjusted() - digits), ROUND_FLOOR))
        if cut > low:
            return cut
    return high
