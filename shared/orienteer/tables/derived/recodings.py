"""Columns that one other column settles: bands of a number, groups of states, and near copies."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats, Integers, Mask
from orienteer.tables.limits import MAX_STATES
from orienteer.tables.table import MISSING, Column
from orienteer.tables.values import has_at_most, is_code, numbered, off_mode

Codes = NDArray[np.uint8]
Item = TypeVar("Item")

_GLANCE = 128
"""The rows that rule out almost every pair."""
_BLOCK = 256
"""The columns that are compared with all the others at once."""
_MOST_COPIES = 12
"""Of one number, the likeliest that are checked in full."""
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
    start = np.array([column.values[:MAX_STATES] for column in numeric])
    sources = _moving_with_another(start[:, :_GLANCE])
    if len(sources) < 2:
        return
    start = start[sources]
    places = np.array([np.searchsorted(*each) for each in zip(np.sort(start), start, strict=True)], np.uint8)
    places = np.ascontiguousarray(np.where(np.isnan(start), MISSING, places).T)
    for at, own in enumerate(start):
        others = places.take(np.argsort(own)[: np.count_nonzero(~np.isnan(own))], axis=0)
        before, after = others[:-1], others[1:]
        ups = ((after > before) & (after != MISSING)).view(np.uint8).sum(0, np.uint8)
        downs = ((after < before) & (before != MISSING)).view(np.uint8).sum(0, np.uint8)
        against = np.minimum(ups, downs) / np.maximum(np.maximum(ups, downs), 1)
        against[at] = 1
        alike = np.flatnonzero(against <= 0.15)
        for other in alike[np.argsort(against[alike], kind="stable")[:_MOST_COPIES]].tolist():
            source, result = numeric[sources[at]], numeric[sources[other]]
            if _follows(source.values, result.values):
                yield Recoding(source, result, "copy")


def _moving_with_another(cells: Floats) -> Integers:
    """The rows of `cells` that move with another, or against it, in four steps of five."""
    steps = (cells[:, 1:] > cells[:, :-1]).astype(np.float32) - (cells[:, 1:] < cells[:, :-1])
    moves = np.abs(steps)
    blocks = [slice(first, first + _BLOCK) for first in range(0, len(cells), _BLOCK)]
    alike = [(np.abs(steps[each] @ steps.T) >= 0.6 * (moves[each] @ moves.T)).sum(1) for each in blocks]
    return np.flatnonzero(np.concatenate(alike) > 1)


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
    if along - against < 12 or against > min(2 * _WILD_SHARE * len(result), along / 4):
        return False
    within_ties = np.count_nonzero(~apart & (result[1:] != result[:-1]))
    telling = np.count_nonzero(off_mode(result))
    wild = 2 * _WILD_SHARE * telling
    # A result that stands still over much of the range, such as an amount above a threshold, is no copy.
    heap = (np.count_nonzero(off_mode(source)) - telling) / len(result)
    return bool(against <= wild and within_ties <= 2 * wild and heap < 0.15)


def _bands(numeric: Sequence[Column], categorical: Sequence[Column]) -> Iterator[Recoding]:
    if not numeric or not categorical:
        return
    codes = np.array([column.values for column in categorical])
    start, states = codes[:, :_GLANCE].T, np.array([len(column.states) for column in categorical])
    # Each band but the first begins with a change, and each wrong cell makes at most two more.
    most = states - 1 + 2 * (_outside_mode(codes) // 10)
    for sources in _in_blocks(numeric, len(categorical)):
        heads = np.array([source.values[:_GLANCE] for source in sources])
        hopeful = _changes(start, np.argsort(heads), ~np.isnan(np.sort(heads)[:, 1:])) <= states + 7
        for at in np.flatnonzero(hopeful.any(1)).tolist():
            source, possible = sources[at], np.flatnonzero(hopeful[at])
            order = np.argsort(source.values, kind="stable")[None]
            changes = _changes(codes[possible].T, order, ~np.isnan(source.values[order[:, 1:]]))[0]
            for result in (categorical[other] for other in possible[changes <= most[possible]].tolist()):
                if _is_banded(source.values, result.values):
                    yield Recoding(source, result, "bands")


def _outside_mode(codes: Iterable[Codes]) -> Integers:
    """For each column, how many cells hold another state than its commonest."""
    counts = np.array([np.bincount(each, minlength=MISSING + 1)[:MISSING] for each in codes])
    return np.asarray(counts.sum(1) - counts.max(1))


def _in_blocks(sources: Sequence[Item], others: int) -> Iterator[Sequence[Item]]:
    """As many at a time as make a few thousand pairs with the others."""
    size = max(1, 4096 // others)
    return (sources[first : first + size] for first in range(0, len(sources), size))


def _changes(codes: Codes, orders: Integers, counted: Mask) -> Integers:
    """For each order of the rows and each column of `codes`: how many of the `counted` steps change it."""
    ordered = codes.take(orders.T, axis=0)
    before, after = ordered[:-1], ordered[1:]
    changed = (before != after) & (np.maximum(before, after) != MISSING) & counted.T[:, :, None]
    return np.asarray(changed.sum(0, dtype=np.int16))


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

    def sparseness(rows: Integers) -> Floats:
        return numbers.take(rows + reach, mode="clip") - numbers.take(rows - reach, mode="clip") + step

    within = sparseness(np.cumsum(counts[used]) - counts[used] // 2 - 1)
    if (sparseness(edges) > 5 * np.maximum(within[1:], within[:-1])).any():
        return False
    # "Open" comes before "customers: none, or some", though the second settles the first.
    gate = len(used) == 2 and (numbers[0] == numbers[edges[0] - 1] or numbers[edges[0]] == numbers[-1])
    return len(distinct) >= 3 * len(used) and not gate


def _information(rows: Integers, counts: Integers) -> float:
    """The nats in guessing the state of `rows` rows of each state, by the states' `counts` alone."""
    return float(-rows[counts > 0] @ np.log(counts[counts > 0] / counts.sum()))


def _groups(columns: Sequence[Column], wild_share: float, fewest_states: int) -> Iterator[Recoding]:
    """Each value of the source goes with one value of the result."""
    if not any(column.states for column in columns):
        return  # one number that settles another is a near copy, or both are facts about something else
    if all(0 < len(column.states) < fewest_states for column in columns):
        return
    coded = [(column, *found) for column in columns if (found := _codes(column))]
    if len(coded) < 2 or all(size < fewest_states for *_, size in coded):
        return
    sizes = np.array([size for *_, size in coded])
    start = np.array([codes[: 16 * _GLANCE] for _, codes, _ in coded]).T
    wrong = wild_share * _outside_mode(codes for _, codes, _ in coded) if wild_share else np.zeros(len(coded))

    def settled(sources: Sequence[int], results: Integers, rows: int) -> Mask:
        """Whether the first rows allow that each source settles each result. A wrong cell is two changes."""
        own = start[:rows, sources].T
        ordered = np.sort(own, kind="stable")
        alike = (ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] != MISSING)
        changes = _changes(start[:rows, results], np.argsort(own, kind="stable"), alike)
        return changes <= np.minimum(4 + 3 * rows * wild_share, 2 * np.floor(wrong[results]))

    every = np.arange(len(coded))
    for sources in _in_blocks(every[sizes >= fewest_states].tolist(), len(coded)):
        hopeful = settled(sources, every, _GLANCE // 2) & (sizes <= sizes[sources, None])
        hopeful[np.arange(len(sources)), sources] = False
        for row in np.flatnonzero(hopeful.any(1)).tolist():
            (source, codes, size), possible = coded[sources[row]], every[hopeful[row]]
            for rows in (4 * _GLANCE, 16 * _GLANCE):
                possible = possible[settled([sources[row]], possible, rows)[0]] if len(possible) else possible
            if not len(possible) or (source.kind == "numeric" and not is_code(source)):
                continue
            for result, result_codes, result_size in (coded[other] for other in possible.tolist()):
                if kind := _grouping(result, codes, size, result_codes, result_size, wild_share):
                    yield Recoding(source, result, kind)


def _codes(column: Column) -> tuple[Codes, int] | None:
    if column.kind != "numeric":
        return column.values, len(column.states)
    head = column.values[:_GLANCE]
    if not has_at_most(head, 0.8 * len(head) - np.isnan(head).sum()) or not has_at_most(
        column.values, MAX_STATES
    ):
        return None
    codes, distinct = numbered(column.values)
    return codes.astype(np.uint8), len(distinct)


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
