"""Where each row stands: in which unit, and at which step of time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from orienteer.arrays import Floats, Integers
from orienteer.errors import InputError
from orienteer.tables.binning import numbers_of
from orienteer.tables.rows.signals import codes_of
from orienteer.tables.table import MISSING, Column, gaps

PERIOD_EFFECTS, WEEKLY = "effects of each period", "weekly season"
_SEASONS = {"daily season": 1.0, WEEKLY: 7.0, "yearly season": 365.25}
_CYCLES = {f"cycle of {steps} steps": float(steps) for steps in (4, 7, 12, 24, 52)}
"""What is tried where time is only a number."""


@dataclass(frozen=True)
class Rows:
    units: Integers | None = None
    """Each row's unit, from 0."""
    steps: Integers | None = None
    """Each row's step of time, from 0; -1 where its time is missing."""
    days: Floats | None = None
    """Since 1970, where time is a date."""
    patterns: tuple[str, ...] = ()
    """The trends and seasons that the table has, as `possible_patterns` names them."""

    @cached_property
    def _keys(self) -> tuple[Integers, Integers, Integers]:
        assert self.steps is not None
        keys = self.steps if self.units is None else self.units * (self.steps.max() + 1) + self.steps
        keys = np.where(self.steps < 0, -1, keys)
        order = np.argsort(keys, kind="stable")
        return keys, order, keys[order]

    @cached_property
    def order(self) -> Integers:
        """The rows that have a time, by unit and then by time."""
        return self._keys[1][self._keys[2] >= 0]

    @cached_property
    def are_series(self) -> bool:
        """Whether a unit has one row for each step, but for a few slips, so that a row has a past."""
        if self.steps is None:
            return False
        keys = self._keys[0][self.order]
        return len(keys) > 1 and bool(np.mean(keys[1:] == keys[:-1]) <= 0.05)

    def only_rises_or_falls(self, column: Column) -> bool:
        if column.kind != "numeric" or self.steps is None:
            return False
        steps = np.diff(column.values[self.order[:5000]])
        against, along = sorted(int(np.count_nonzero(each)) for each in (steps > 0, steps < 0))
        return along >= 3 and against <= 0.02 * along

    @cached_property
    def _before(self) -> dict[int, Integers]:
        return {}

    def before(self, lag: int) -> Integers:
        """For each row, that of the same unit `lag` steps earlier, or -1."""
        assert self.steps is not None
        if lag not in self._before:
            _, order, ordered = self._keys
            at = np.searchsorted(ordered, ordered - lag)
            rows = np.empty_like(order)
            rows[order] = np.where((self.steps[order] >= lag) & (ordered[at] == ordered - lag), order[at], -1)
            self._before[lag] = rows
        return self._before[lag]

    @cached_property
    def halves(self) -> Integers:
        """For each row, twice its unit, and one more in the later half of that unit's rows."""
        assert self.units is not None
        steps = np.random.default_rng(0).permutation(len(self.units)) if self.steps is None else self.steps
        places = _places_within(self.units, np.lexsort((steps, self.units)))
        return np.asarray(2 * self.units + (places >= np.bincount(self.units)[self.units] // 2))

    def earlier(self, column: Column, lag: int) -> Column:
        """The column's cells `lag` steps before each row; missing where there is no such row."""
        rows = self.before(lag)
        values = np.where(rows < 0, MISSING if column.states else np.nan, column.values[rows])
        return replace(column, name=past_name(column.name, lag), values=values.astype(column.values.dtype))

    @property
    def calendar(self) -> Floats | None:
        """A row for each of the table's, and a column for each term of its trends and seasons."""
        possible = self.possible_patterns() if self.patterns else {}
        terms = [possible[name] for name in self.patterns if name in possible]
        return np.concatenate(terms).T if terms else None

    def possible_patterns(self) -> dict[str, Floats]:
        assert self.steps is not None
        periods = len(np.unique(self.steps))
        clock = self.steps.astype(float) if self.days is None else self.days
        clock = np.where(self.steps < 0, np.nanmean(clock), clock)
        span = float(clock.max() - clock.min())
        if periods < 4:
            return {}
        share = (clock - clock.min()) / span
        patterns = {"trend": share[None]}
        if periods >= 40:
            patterns["slow drift"] = np.cos(np.pi * np.arange(1, min(8, periods // 15) + 1)[:, None] * share)
        step = float(np.median(np.diff(np.unique(clock))))
        for name, length in (_CYCLES if self.days is None else _SEASONS).items():
            waves = min(6, int(length / step / 2 + 0.1), periods // 12)
            if waves and span >= (1.4 if length > 300 else 3) * length:
                angles = 2 * np.pi / length * np.arange(1, waves + 1)[:, None] * clock
                patterns[name] = np.concatenate([np.sin(angles), np.cos(angles)])
        return patterns


def past_name(name: str, lag: int) -> str:
    return f"{name} (t-{lag})"


def rows_by(columns: Sequence[Column], unit: str | None, time: str | bool | None, rows: int) -> Rows:
    """`time` is a column, or True for the order of the rows."""
    by_name = {column.name: column for column in columns}
    units = None
    if unit:
        if not len(by_name[unit].values):
            raise InputError(f"Column {unit!r} cannot be the unit: it holds free text or nothing.", "unit")
        units = codes_of(by_name[unit].values, gaps(by_name[unit]))
    if not time:
        return Rows(units)
    if time is True:
        return Rows(units, np.arange(rows) if units is None else _places_within(units))
    column = by_name[time]
    moments = moments_of(column)
    is_date = column.kind == "date"
    return Rows(units, _steps(moments, units, is_date), moments if is_date else None)


def moments_of(column: Column) -> Floats:
    if (column.kind == "date" and column.values.dtype != np.float64) or not len(column.values):
        message = f"Column {column.name!r} cannot be the time: write its dates as 2031-12-31."
        raise InputError(message, "time")
    try:
        return numbers_of(column, "time")
    except InputError:
        if not column.ordered:
            raise InputError(f"Column {column.name!r} cannot be the time: it has no order.", "time") from None
        return np.where(gaps(column), np.nan, column.values)


def _places_within(units: Integers, order: Integers | None = None) -> Integers:
    order = np.argsort(units, kind="stable") if order is None else order
    places = np.empty(len(units), np.intp)
    places[order] = np.arange(len(units)) - np.searchsorted(units[order], units[order])
    return places


def _steps(moments: Floats, units: Integers | None, is_date: bool) -> Integers:
    """Steps of the usual length, so that a gap stays one. Events at uneven times count one step each."""
    seen = ~np.isnan(moments)
    distinct, codes = np.unique(moments[seen], return_inverse=True)
    steps = np.full(len(moments), -1)
    if len(distinct) < 2:
        return np.where(seen, 0, steps)
    spans = np.diff(distinct)
    if (
        is_date and len(distinct) > 20 and np.median(spans) == 1
    ):  # Monday follows Friday if none works weekends
        weekdays = np.bincount((np.floor(distinct).astype(np.intp) + 3) % 7, minlength=7) > 0
        dates = np.floor(distinct).astype("datetime64[D]")
        spans = np.busday_count(dates[:-1], dates[1:], weekdays.tolist()).astype(float)
    usual = np.sort(spans)[(len(spans) - 1) // 2] or 1.0
    regular = np.mean(np.abs(spans / usual - 1) < 0.12) >= 0.6
    lengths = np.rint(spans / usual).clip(1, 10**6) if regular else np.ones(len(spans))
    steps[seen] = np.append(0, np.cumsum(lengths))[codes]
    if units is not None:
        order = np.lexsort((steps, units))
        within = np.diff(steps[order])[(np.diff(units[order]) == 0) & (steps[order][:-1] >= 0)]
        if len(within) and np.mean(within <= 1) < 0.4:  # each unit has times of its own
            return np.where(seen, _places_within(units, order), -1)
    return steps
