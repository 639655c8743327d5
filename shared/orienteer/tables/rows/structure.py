"""Decides what a table's rows are: which column is the unit and which the time, if the user has not said."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from orienteer.arrays import Floats, Integers
from orienteer.tables.choices import Choices
from orienteer.tables.names import listed
from orienteer.tables.rows.dependence import Dependence, measure
from orienteer.tables.rows.row_order import runs_in_time
from orienteer.tables.rows.signals import codes_of, signals, standardised
from orienteer.tables.rows.timeline import Rows, rows_by
from orienteer.tables.rows.units import find_unit, is_label, is_trait
from orienteer.tables.rows.within import MANY_UNITS
from orienteer.tables.table import Column, Table, gaps
from orienteer.tables.values import as_numbers

_NO_DEPENDENCE = Dependence((), (), (0.0, 0.0))
_MOST_TRIED, _MOST_WITNESSES = 6, 40
_SMALLEST_PANEL = 150
"""A smaller grid of two numbers, with no date, is as likely to be a designed experiment."""


@dataclass(frozen=True)
class Structure:
    unit: str | None = None
    time: str | bool | None = None
    """A column, or True for the order of the rows."""
    rows: Rows = field(default_factory=Rows)
    lags: tuple[int, ...] = ()
    aloof: frozenset[str] = frozenset()
    """As in Dependence."""
    warnings: tuple[str, ...] = ()


def find_structure(table: Table, choices: Choices) -> Structure:
    """`table` has all its columns still, in the order of the file."""
    columns = table.columns
    unit = choices.unit or None
    if choices.unit is None:
        unit = find_unit([column for column in columns if column.name != choices.time])
    found = [(Structure(unit, rows=rows_by(columns, unit, None, table.rows)), _NO_DEPENDENCE)]
    if choices.time is not False:
        for its_unit, time in _candidates(table, choices, unit, found[0][0].rows.units):
            rows = rows_by(columns, its_unit, time, table.rows)
            dependence = measure(_varying(columns, rows, its_unit, time), rows)
            if choices.time or _matters(table, time, rows, dependence, bool(unit)):
                rows = replace(rows, patterns=dependence.patterns)
                found.append((Structure(its_unit, time, rows, dependence.lags, dependence.aloof), dependence))
    if len(found) == 1:
        return found[0][0]
    best, *others = [each for each, _ in sorted(found[1:], key=lambda each: each[1].strength, reverse=True)]
    if choices.max_lag is not None:
        best = replace(best, lags=tuple(range(1, choices.max_lag + 1)))
    elif best.lags or choices.time:
        best = replace(best, lags=tuple(sorted({1, *best.lags})))
    if best.lags and not best.rows.are_series:
        note = (
            f"Several rows share each value of {best.time!r}, so no delayed effects are learned. "
            "If each row belongs to a customer, a site or the like, name that column as `unit`."
        )
        best = replace(best, lags=(), warnings=(note,))
    if rivals := [str(each.time) for each in others if not _same_steps(each.rows, best.rows)]:
        note = f"{listed([str(best.time), *rivals])} could each be the time."
        note += " The first fits best and is used. To use another, name it as `time`."
        best = replace(best, warnings=(*best.warnings, note))
    return best


def _same_steps(first: Rows, second: Rows) -> bool:
    """A running number beside a date says nothing new."""
    assert first.steps is not None and second.steps is not None
    return (first.days is None or second.days is None) and np.array_equal(first.order, second.order)


def _candidates(
    table: Table, choices: Choices, unit: str | None, units: Integers | None
) -> Iterator[tuple[str | None, str | bool]]:
    """Pairs of a unit and a time that are worth measuring."""
    columns = [column for column in table.columns if column.name != unit]
    free = [column for column in columns if not column.fixed_kind]
    dates = [c for c in free if c.kind == "date" and c.values.dtype == np.float64 and len(c.values)]

    def series_of(clock: Column) -> str | None:
        return unit or (_series_of(clock, columns) if choices.unit is None else None)

    if choices.time is True:
        yield unit, True
    elif choices.time or dates:
        for clock in [c for c in columns if c.name == choices.time] or dates[:_MOST_TRIED]:
            yield series_of(clock), clock.name
    else:
        clocks = [(column, cells) for column in free if (cells := _periods(column, units)) is not None]
        if unit:  # years of experience also rise by one, but the year is the same for all
            clocks = sorted(clocks, key=lambda clock: (len(np.unique(clock[1])), not are_years(clock[1])))[:1]
        in_order = not unit and runs_in_time(columns)
        tried = 0
        for clock, cells in clocks[:_MOST_TRIED]:
            if unit or len(np.unique(cells)) < len(cells):
                series = series_of(clock)
                # A year and a month are not a time and its unit, and the rows' own order then shows that.
                cycles = in_order and np.mean(np.diff(cells) == 0) > 0.5
                promising = bool(unit or (series and not cycles and _is_panel(series, clock, columns)))
            else:
                others = [column for column in columns if column is not clock]
                series, promising = None, are_years(cells) or runs_in_time(others, np.argsort(cells))
            if promising:
                tried += 1
                yield series, clock.name
        if not tried and not unit and (in_order or choices.max_lag):
            yield None, True


def _is_panel(label: str, clock: Column, columns: Sequence[Column]) -> bool:
    """Whether a grid of a label and a number, with no date, is one of units and their times."""
    labels = next(as_numbers(column) for column in columns if column.name == label)
    if len(clock.values) < _SMALLEST_PANEL or are_years(labels):
        return False
    if labels is None:
        return True
    is_key = labels.min() in (0, 1) or len(np.unique(labels)) >= MANY_UNITS
    return is_key and not _is_finer(labels, clock, [column for column in columns if column.name != label])


def _is_finer(labels: Floats, clock: Column, columns: Sequence[Column]) -> bool:
    """Whether the labels are themselves a time, as the month is within the year.

    Rows with neighbouring labels are then more alike than those with distant labels, or neighbouring times.
    """
    others = [
        column for column in columns if column.kind in ("numeric", "categorical") and column is not clock
    ]
    places, periods = codes_of(labels, np.isnan(labels)), codes_of(clock.values, gaps(clock))
    if not others or places.max() > periods.max():  # many units with few times each are not in doubt
        return False
    across, along = Rows(periods, places), Rows(places, periods)
    cells = signals(others[:_MOST_WITNESSES], 1)[0]

    def unlikeness(earlier: Integers) -> Floats:
        steps = cells[:, earlier >= 0] - cells[:, earlier[earlier >= 0]]
        return np.asarray(np.vecdot(steps, steps) / max(1, steps.shape[1]))

    near, far = unlikeness(across.before(1)), unlikeness(across.before(max(2, (places.max() + 1) // 2)))
    ordered = near < np.minimum(0.6 * far, unlikeness(along.before(1)))
    return bool(2 * np.count_nonzero(ordered) > np.count_nonzero(far > 0))


def are_years(cells: Floats | None) -> bool:
    return cells is not None and bool(cells.min() >= 1900 and cells.max() <= 2100)


def _periods(column: Column, units: Integers | None) -> Floats | None:
    """Its numbers, if they could count periods: evenly spaced, equally common, and once in each unit."""
    if column.states:
        if not column.ordered or len(column.states) < 4 - (units is not None) or column.cuts:
            return None
        counts = np.bincount(column.values[:200_000])
        if units is None and counts.min() < 0.9 * counts.max() - 1:
            return None
    elif column.values.dtype != np.float64 or len(column.values) < 12:
        return None
    cells = as_numbers(column) if column.states else column.values
    if cells is None:
        return None
    if not column.states and not is_label(column):  # such as months as twelfths of a year, in their order
        start = cells[:6].tolist()
        if any(not abs(b - a - start[1] + start[0]) <= 0.1 * abs(b - a) for a, b in pairwise(start)):
            return None
    if units is None and not column.states:  # a glance spares sorting it all
        counts = np.unique(cells[:2000], return_counts=True)[1]
        usual = min(2000, len(cells)) / len(counts)
        if counts.max() > usual + 5 * usual**0.5 + 1:
            return None
    distinct, counts = np.unique(cells, return_counts=True)
    spans = np.diff(distinct)
    if len(spans) < 2 or np.isnan(spans[-1]) or np.mean(np.abs(spans / np.median(spans) - 1) < 0.1) < 0.8:
        return None
    if units is None:
        return cells if np.median(counts) >= 0.9 * counts.max() else None
    pairs = np.unique(units * len(distinct) + np.searchsorted(distinct, cells))
    return cells if len(pairs) >= max(0.99 * len(cells), 0.3 * len(distinct) * (units.max() + 1)) else None


def _series_of(clock: Column, columns: Sequence[Column]) -> str | None:
    """Where times repeat, the label that tells the series apart: each of its values has most times, once."""
    periods = codes_of(clock.values, gaps(clock))
    rows, count = len(periods), int(periods.max()) + 1
    if rows < 1.5 * count or count < 3:
        return None
    found = []
    for column in columns:
        if column is clock or not is_label(column) or 0 < len(column.states) < rows / count * 0.95:
            continue
        codes = codes_of(column.values, gaps(column))
        labels = int(codes.max()) + 1
        if rows >= 0.5 * labels * count and len(np.unique(codes * count + periods)) >= 0.99 * rows:
            found.append((labels, not column.states, column.name))
    return min(found)[2] if found else None


def _varying(columns: Sequence[Column], rows: Rows, unit: str | None, time: str | bool) -> list[Column]:
    usable = [c for c in columns if c.kind in ("numeric", "categorical") and c.name not in (unit, time)]
    if rows.units is None:
        return [column for column in usable if not _tells_the_time(column, rows)]
    return [column for column in usable if not is_trait(column, rows.units)]


def _matters(table: Table, time: str | bool, rows: Rows, dependence: Dependence, had_unit: bool) -> bool:
    if dependence.lags:
        return True
    if had_unit:
        return bool(dependence.patterns)
    # A number that other columns follow smoothly may as well be their cause, and is best left a variable.
    if rows.days is None:
        return False
    if rows.units is not None:
        return bool(dependence.patterns) or rows.units.max() >= MANY_UNITS
    others = [column for column in table.columns if column.name != time]
    return bool(dependence.patterns) and not any(_tells_the_time(column, rows) for column in others)


def _tells_the_time(column: Column, rows: Rows) -> bool:
    """As a customer's tenure does the date of signing up. Learning can then account for time by itself."""
    if rows.days is None or rows.units is not None or not rows.only_rises_or_falls(column):
        return False
    both = rows.order[~np.isnan(column.values[rows.order])]
    values, days = standardised(column.values[both]), standardised(rows.days[both])
    return bool(np.mean(np.diff(values) != 0) < 0.3 or abs(values @ days) > 0.99999 * len(both))
