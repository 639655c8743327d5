"""Finds the column that says whose row it is, where a customer, a machine or a family has several."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from orienteer.arrays import Floats, Integers
from orienteer.tables.rows.signals import codes_of
from orienteer.tables.table import Column, gaps
from orienteer.tables.values import are_whole, is_code, off_mode

FEWEST_UNITS = 30
_GLANCE = 12_000
_PAIRS = 800
_MOST_WITNESSES = 40


@dataclass(frozen=True)
class _Likeness:
    """How rows of one label compare with rows of neighbouring labels, in each of the other columns."""

    column: Column
    units: int
    rows_each: float
    traits: list[Column]
    lasting: Floats
    """The share of each varying column's variance that belongs to the label."""
    noise: float


def find_unit(columns: Sequence[Column]) -> str | None:
    """Rows of one unit are alike, and unlike those of the next. Those of one age are like the next."""
    labels = [column for column in columns if _could_label(column)]
    if not labels:
        return None
    usable = [c for c in columns if c.kind in ("numeric", "categorical")][:_MOST_WITNESSES]
    witnesses = [column.with_values(column.values[:_GLANCE]) for column in usable]
    places = np.array([_places(column) for column in witnesses], np.float64).T
    found = [each for column in labels if (each := _compare(column, witnesses, places)) and _is_unit(each)]
    found = [each for each in found if _mostly_repeats(each.column)]
    return max(found, key=lambda each: (each.units, len(each.traits))).column.name if found else None


def _mostly_repeats(column: Column) -> bool:
    """A measurement with ties, such as a sampling weight, has many values that stand alone."""
    sizes = np.unique(column.values[~gaps(column)], return_counts=True)[1]
    alone = np.count_nonzero(sizes == 1) / len(column.values)
    return bool(alone <= (0.1 if column.kind in ("numeric", "categorical") else 0.4))


def is_label(column: Column) -> bool:
    """Whether its values are words, keys or whole numbers."""
    if column.kind in ("date", "empty", "constant") or not len(column.values):
        return False
    return column.values.dtype != np.float64 or are_whole(column.values[:200])


def _could_label(column: Column) -> bool:
    if column.fixed_kind or column.cuts or 0 < len(column.states) < FEWEST_UNITS:
        return False
    if column.kind != "numeric" or not is_label(column):
        return is_label(column)
    # Of a measurement, neighbouring values are about equally common. A unit's size says nothing of the next.
    sizes = np.unique(column.values[:_GLANCE], return_counts=True)[1]
    usual = sizes.sum() / len(sizes)
    if len(sizes) < FEWEST_UNITS or usual <= 1.002:
        return False
    variance, steps = sizes @ sizes / len(sizes) - usual**2, sizes[1:] - sizes[:-1]
    return not (variance > (0.4 * usual) ** 2 and steps @ steps / len(steps) < 0.6 * variance)


def _places(column: Column) -> Floats:
    """Ranks from 0 to 1 for numbers, and codes for states."""
    if column.states:
        return np.where(gaps(column), np.nan, column.values)
    ordered = np.sort(column.values[:: len(column.values) // 300 + 1])
    ordered = ordered[~np.isnan(ordered)]
    places = np.interp(column.values, ordered, np.linspace(0, 1, len(ordered))) if len(ordered) else 0
    return np.where(np.isnan(column.values), np.nan, places)


def _compare(column: Column, witnesses: Sequence[Column], places: Floats) -> _Likeness | None:
    head = column.with_values(column.values[:_GLANCE])
    present = np.flatnonzero(~gaps(head))
    random = np.random.default_rng(0)
    present = random.permutation(present)
    order = present[np.argsort(head.values[present], kind="stable")]
    same = head.values[order[1:]] == head.values[order[:-1]]
    starts = np.flatnonzero(np.append(True, ~same))
    sizes = np.diff(starts, append=len(order))
    # A measurement has heaps, whereas units are of a size.
    if len(starts) < FEWEST_UNITS or same.sum() < 25 or (sizes.max() > len(order) / 5 and not column.states):
        return None
    if len(column.values) <= _GLANCE and same.mean() < 0.2:
        return None
    # Numbers that label are consecutive, or stand in runs of rows, or are shared out evenly.
    in_runs = np.count_nonzero(head.values[1:] != head.values[:-1]) < 1.1 * len(starts)
    if column.kind == "numeric" and not (in_runs or is_code(column) or sizes.std() < 0.6 * sizes.mean()):
        return None
    at = random.permutation(np.flatnonzero(same))[:_PAIRS]
    following = np.searchsorted(starts, at, "right") % len(starts)
    neighbours = order[starts[following] + random.integers(sizes[following])]
    others = [index for index, witness in enumerate(witnesses) if witness.name != column.name]
    if not others:
        return None
    is_state = np.array([bool(witnesses[index].states) for index in others])

    def unlikeness(partners: Integers) -> Floats:
        steps = np.abs(places[order[at]] - places[partners])[:, others]
        steps = np.where(is_state, np.minimum(steps, 1), steps**2)
        return np.asarray(np.nansum(steps, 0) / np.maximum((~np.isnan(steps)).sum(0), 1))

    own, near, far = (
        unlikeness(order[at + 1]),
        unlikeness(neighbours),
        unlikeness(random.choice(order, len(at))),
    )
    telling = (near > 0.25 * far) & (near * len(at) > np.where(is_state, 12, 2))
    constant = telling & (own <= 0.01 * near)
    lasting = ((near - own) / np.maximum(far, 1e-9))[~constant & (own > 0.01 * far)]
    traits = [witnesses[others[index]] for index in np.flatnonzero(constant)]
    return _Likeness(column, len(starts), len(order) / len(starts), traits, lasting, 1.6 / len(at) ** 0.5)


def _is_unit(found: _Likeness) -> bool:
    column, lasting = found.column, found.lasting
    if column.kind in ("identifier", "text"):  # of no use as a variable, so any likeness will do
        return bool(found.traits) or bool((lasting > 4 * found.noise).any())
    if found.rows_each > 60 and column.states:
        return False  # a category that is well measured, and best kept as a variable
    if _separate_traits(found.traits) >= 2:
        return True
    if column.states:  # with so few rows each, it could hardly be learned from as a variable
        return found.rows_each <= 20 and bool(
            (lasting > max(0.2, 4 * found.noise, 2 / found.units**0.5)).any()
        )
    strong = np.count_nonzero(lasting > max(0.15, 4 * found.noise, 3 / found.units**0.5)) + len(found.traits)
    return bool(strong >= max(2, (len(lasting) + len(found.traits)) / 2))


def _separate_traits(traits: list[Column]) -> int:
    """Counts to two. A state and its region are one trait, since one settles the other."""
    codes = [codes_of(trait.values, np.zeros(len(trait.values), bool)) for trait in traits[:8]]
    for at, first in enumerate(codes):
        for second in codes[:at]:
            if len(np.unique(first * (second.max() + 1) + second)) > max(first.max(), second.max()) + 1:
                return 2
    return min(1, len(traits))


def is_trait(column: Column, units: Integers) -> bool:
    """Whether it is the same in all the rows of each unit, but for a slip or two."""
    seen = np.flatnonzero(~gaps(column))
    last = np.zeros(units.max() + 1, np.intp)
    last[units[seen]] = seen
    repeats = seen[last[units[seen]] != seen]
    changes = np.count_nonzero(column.values[repeats] != column.values[last[units[repeats]]])
    if not len(repeats) or changes > 0.01 * len(repeats):
        return False
    return bool(changes <= 0.01 * off_mode(column.values[repeats]).sum())
