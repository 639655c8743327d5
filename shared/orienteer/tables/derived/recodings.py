"""Columns that one other column settles: bands of a number, groups of states, and near copies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from orienteer.tables.derived.samples import Floats, is_code, off_mode
from orienteer.tables.limits import MAX_STATES
from orienteer.tables.table import MISSING, Column

Codes = NDArray[np.uint8]

_GLANCE = 128
"""The rows that rule out almost every pair."""
_WILD_SHARE = 0.01
_MANY_STATES = 6
_BEYOND_CHANCE = 30
"""In nats: how unlikely the agreement must be between unrelated columns."""


@dataclass(frozen=True)
class Recoding:
    source: Column
    result: Column
    kind: str
    """"bands", "groups", or "copy" where next to nothing is lost."""


def recodings(columns: Sequence[Column]) -> Iterator[Recoding]:
    numeric = [column for column in columns if column.kind == "numeric"]
    categorical = [column for column in columns if column.kind != "numeric"]
    yield from _near_copies(numeric)
    yield from _bands(numeric, categorical)
    # Among categories alone, a few states that settle another column are most often a strong cause.
    yield from _groups(columns, _WILD_SHARE, 3) if numeric else _groups(columns, 0, _MANY_STATES)


def _near_copies(numeric: Sequence[Column]) -> Iterator[Recoding]:
    """Numbers that rise or fall together in nearly every row, though one is rounded or has gaps."""
    if len(numeric) < 2:
        return
    start = np.stack([column.values[: _GLANCE // 2] for column in numeric], axis=1)
    orders, seen = np.argsort(start, axis=0), (~np.isnan(start)).sum(0)
    for at, source in enumerate(numeric):
        others = start[orders[: seen[at], at]]
        ups, downs = (others[1:] > others[:-1]).sum(0), (others[1:] < others[:-1]).sum(0)
        for other in np.flatnonzero(np.minimum(ups, downs) <= 0.15 * np.maximum(ups, downs)).tolist():
            if other != at and _follows(source.values, numeric[other].values):
                yield Recoding(source, numeric[other], "copy")


def _follows(source: Floats, result: Floats) -> bool:
    both = ~np.isnan(source) & ~np.isnan(result)
    if both.sum() < 0.95 * np.count_nonzero(~np.isnan(result)) or both.sum() < 30:
        return False
    order = np.argsort(source[both], kind="stable")
    source, result = source[both][order], result[both][order]
    apart = source[1:] > source[:-1]
    against, along = sorted(
        int((apart & step).sum()) for step in (result[1:] > result[:-1], result[1:] < result[:-1])
    )
    within_ties = np.count_nonzero(~apart & (result[1:] != result[:-1]))
    wild = 2 * _WILD_SHARE * off_mode(result).sum()
    # A result that stands still over much of the range, such as an amount above a threshold, is no copy.
    heap = np.mean(~off_mode(result)) - np.mean(~off_mode(source))
    return bool(
        along - against >= 12 and against <= min(wild, along / 4) and within_ties <= 2 * wild and heap < 0.15
    )


def _bands(numeric: Sequence[Column], categorical: Sequence[Column]) -> Iterator[Recoding]:
    if not numeric or not categorical:
        return
    start = np.stack([column.values[:_GLANCE] for column in categorical], axis=1)
    states = np.array([len(column.states) for column in categorical])
    for source in numeric:
        head = source.values[:_GLANCE]
        codes = start[np.argsort(head)[: np.count_nonzero(~np.isnan(head))]]
        changes = ((codes[1:] != codes[:-1]) & (codes[1:] != MISSING) & (codes[:-1] != MISSING)).sum(0)
        for at in np.flatnonzero(changes <= states + 7).tolist():
            if _is_banded(source.values, categorical[at].values):
                yield Recoding(source, categorical[at], "bands")


def _is_banded(numbers: Floats, codes: Codes) -> bool:
    both = ~np.isnan(numbers) & (codes != MISSING)
    if both.sum() < max(30, 0.9 * np.count_nonzero(codes != MISSING)):
        return False
    order = np.argsort(numbers[both], kind="stable")
    numbers, codes = numbers[both][order], codes[both][order]
    counts = np.bincount(codes)
    if np.count_nonzero(counts) < 2 or _information(counts, counts) < _BEYOND_CHANCE + 3 * np.count_nonzero(
        counts
    ):
        return False
    # Were they bands, they would follow each other in the order of their medians.
    used = sorted(np.flatnonzero(counts).tolist(), key=lambda code: np.median(np.flatnonzero(codes == code)))
    expected = np.repeat(used, counts[used])
    edges = np.cumsum(counts[used])[:-1]
    wrong = np.flatnonzero(codes != expected)
    if len(wrong) > 2 * _WILD_SHARE * len(codes) or len(wrong) > 0.1 * (len(codes) - counts.max()):
        return False
    distinct = np.unique(numbers)
    for edge in edges.tolist():
        # Noise blurs a threshold, whereas wild cells lie anywhere.
        near = slice(max(0, edge - len(wrong) - 2), edge + len(wrong) + 2)
        low, high = (
            numbers[near][codes[near] == expected[edge - 1]],
            numbers[near][codes[near] == expected[edge]],
        )
        if (
            not len(low)
            or not len(high)
            or min((low >= high[0]).sum(), (high <= low[-1]).sum()) > bool(len(wrong))
        ):
            return False
    # A gulf between two states shows kinds of thing that differ in size, and not a cut.
    reach, step = int(len(numbers) ** 0.5 / 2), np.median(np.diff(distinct)) if len(distinct) > 1 else 0

    def sparseness(rows: NDArray[np.intp]) -> Floats:
        return numbers.take(rows + reach, mode="clip") - numbers.take(rows - reach, mode="clip") + step

    within = sparseness(np.cumsum(counts[used]) - counts[used] // 2 - 1)
    if (sparseness(edges) > 5 * np.maximum(within[1:], within[:-1])).any():
        return False
    # "Open" comes before "customers: none, or some", though the second settles the first.
    gate = len(used) == 2 and (numbers[0] == numbers[edges[0] - 1] or numbers[edges[0]] == numbers[-1])
    return len(distinct) >= 3 * len(used) and not gate


def _information(rows: NDArray[np.intp], counts: NDArray[np.intp]) -> float:
    """The nats in guessing the state of `rows` rows of each state, by the states' `counts` alone."""
    return float(-rows[counts > 0] @ np.log(counts[counts > 0] / counts.sum()))


def _groups(columns: Sequence[Column], wild_share: float, fewest_states: int) -> Iterator[Recoding]:
    """Each value of the source goes with one value of the result."""
    if not any(column.states for column in columns):
        return  # one number that settles another is a near copy, or both are facts about something else
    coded = [(column, *found) for column in columns if (found := _codes(column))]
    if len(coded) < 2 or all(size < fewest_states for *_, size in coded):
        return
    sizes = np.array([size for *_, size in coded])
    start = np.stack([codes[: 16 * _GLANCE] for _, codes, _ in coded], axis=1)
    for at, (source, codes, size) in enumerate(coded):
        if size < fewest_states or (source.kind == "numeric" and not is_code(source)):
            continue
        possible = np.flatnonzero(sizes <= size)
        for length in (_GLANCE // 2, 4 * _GLANCE, 16 * _GLANCE):
            order = np.argsort(start[:length, at], kind="stable")
            own, others = start[order, at], start[:length, possible][order]
            alike = ((own[1:] == own[:-1]) & (own[1:] != MISSING))[:, None]
            changes = alike & (others[1:] != others[:-1]) & (others[1:] != MISSING) & (others[:-1] != MISSING)
            possible = possible[
                (changes.sum(0) <= (4 + 3 * length * wild_share) * bool(wild_share)) & (possible != at)
            ]
            if not len(possible):
                break
        for other in possible.tolist():
            result, result_codes, result_size = coded[other]
            if kind := _grouping(result, codes, size, result_codes, result_size, wild_share):
                yield Recoding(source, result, kind)


def _codes(column: Column) -> tuple[Codes, int] | None:
    if column.kind != "numeric":
        return column.values, len(column.states)
    if len(set(column.values[:_GLANCE].tolist())) > 0.8 * min(_GLANCE, len(column.values)):
        return None
    distinct, codes = np.unique(column.values, return_inverse=True)
    if len(distinct) > MAX_STATES:
        return None
    return np.where(np.isnan(column.values), MISSING, codes).astype(np.uint8), int(
        (~np.isnan(distinct)).sum()
    )


def _grouping(
    result: Column, fine: Codes, size: int, coarse: Codes, groups: int, wild_share: float
) -> str | None:
    both = (fine != MISSING) & (coarse != MISSING)
    if both.sum() < 0.9 * np.count_nonzero(coarse != MISSING):
        return None
    counts = np.bincount(fine[both].astype(np.intp) * groups + coarse[both], minlength=size * groups)
    counts = counts.reshape(size, groups)
    counts = counts[counts.any(1)]
    totals, group_of = counts.sum(0), counts.argmax(1)
    if counts.sum() - counts.max(1).sum() > wild_share * (counts.sum() - totals.max()):
        return None
    # The first row of each state proves nothing.
    repeats = np.bincount(group_of, counts.max(1) - 1, groups).astype(np.intp)
    if _information(repeats, totals) < _BEYOND_CHANCE or repeats.sum() < 0.6 * counts.sum():
        return None
    members = np.bincount(group_of, minlength=groups)
    if members.max() == 1:
        return "copy" if result.kind != "numeric" or is_code(result) else "groups"
    gate = groups == 2 and members.min() == 1  # as for bands
    return None if gate else "groups"
