"""Turns rows that depend on each other into rows that can be learned from as if they did not."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from orienteer.arrays import Integers
from orienteer.errors import InputError
from orienteer.tables.limits import MAX_CELLS, MAX_COLUMNS
from orienteer.tables.names import listed
from orienteer.tables.recipe import Derivation, Recipe
from orienteer.tables.rows.seasons import with_seasons, without_patterns
from orienteer.tables.rows.structure import Structure, are_years
from orienteer.tables.rows.timeline import PERIOD_EFFECTS, WEEKLY, Rows
from orienteer.tables.rows.units import is_trait
from orienteer.tables.rows.within import MANY_UNITS, one_row_each, without_levels
from orienteer.tables.table import Column, Table, gaps, with_one_state
from orienteer.tables.values import are_whole, as_numbers

_BLOCKS = 25
_PATTERNS = {PERIOD_EFFECTS: "what all the rows of a period have in common"}


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    table: Table
    """What learning works on, with the warnings: the recipe's variables, their past, and the calendar."""
    derived: tuple[Derivation, ...] = ()
    """Those of the recipe that hold among this table's columns."""
    past: Mapping[str, tuple[str, int]] = field(default_factory=dict)
    """The variable and the lag of each column that holds earlier values."""
    aloof: frozenset[str] = frozenset()
    """Those of `past` that are linked to their own variable alone, unless somebody says otherwise."""
    calendar: frozenset[str] = frozenset()
    """Columns that stand for the seasons of a category. Nothing causes them, and they are not reported."""
    earliest: frozenset[str] = frozenset()
    """Variables that only each other can cause: a unit or time that is kept as one, a weekday, or traits."""
    blocks: Integers | None = None
    """Rows of one block, a unit or a stretch of time, are resampled together."""
    between: "Plan | None" = None
    """A row for each unit, from which the links of the recipe's `traits` are learned. In `table` the traits
    have one state. Here every other variable is the unit's usual value."""


def without_roles(table: Table, structure: Structure, keep: Collection[str]) -> Table:
    """The unit and the time are no variables, unless they could be factors, as a trial's weeks are."""
    roles = [c for c in table.columns if c.name in (structure.unit, structure.time)]
    gone = {c.name for c in roles if c.kind != "categorical" or len(c.states) >= MANY_UNITS}
    gone |= {c.name for c in roles if c.name == structure.time and are_years(as_numbers(c))}
    if not structure.unit and not structure.time:
        return table
    kept = [c for c in table.columns if c.name not in gone - set(keep)]
    # Any two running totals are in the same order, without being copies.
    kept = [replace(c, fixed_kind=True) if structure.rows.only_rises_or_falls(c) else c for c in kept]
    kept = [replace(c, fixed_kind=True) if c.name in (structure.unit, structure.time) else c for c in kept]
    columns = tuple(with_one_state(c.name, table.rows) if c.name in gone else c for c in kept)
    notes = [note for column in roles if column.name in gone for note in column.notes]
    return replace(table, columns=columns, warnings=(*table.warnings, *notes))


def arranged(recipe: Recipe, table: Table, structure: Structure, lags: Collection[int]) -> Plan:
    rows = structure.rows
    if rows.units is None and rows.steps is None:
        return Plan(recipe, table, recipe.derived)
    roles = {
        c.name for c in table.columns if c.name in (structure.unit, structure.time) and len(c.states) > 1
    }
    weekdays = _weekdays(table.columns, rows)
    if any(len(column.states) >= 5 for column in weekdays):  # it can then stand for the weekly season
        roles |= {column.name for column in weekdays}
        rows = replace(rows, patterns=tuple(pattern for pattern in rows.patterns if pattern != WEEKLY))
    columns = [c for c in table.columns if (c.copy_of or c.name) not in roles and len(c.states) != 1]
    units = None if structure.unit in roles else rows.units
    traits = [c.name for c in columns if rows.units is not None and is_trait(c, rows.units)]
    used_lags = (
        _lags_that_fit({*structure.lags, *lags} - {0}, len(columns), table.rows) if rows.are_series else ()
    )
    recipe = replace(
        recipe,
        unit=structure.unit,
        time=structure.time,
        max_lag=max(used_lags, default=0),
        patterns=rows.patterns,
        traits=tuple(traits) if units is not None else (),
    )
    table = replace(table, warnings=(*table.warnings, *_account(recipe, rows), *structure.warnings))
    varying = [column for column in columns if column.name not in recipe.traits]
    between = _between(recipe, table, columns, units) if units is not None and traits else None
    if between and not varying:
        return replace(between, recipe=recipe)

    varying, seasons = _own_changes(
        varying, structure.rows, units is not None, structure.time not in roles, rows.patterns
    )
    silent = {column.name for column in columns} - {column.name for column in varying}
    if timed := sorted(silent - set(traits)):
        note = f"Nothing is learned from {listed(timed, 5)}, which can be told from the time alone."
        table = replace(table, warnings=(*table.warnings, note))
    by_name = {c.name: with_one_state(c.name, table.rows) if c.name in silent else c for c in table.columns}
    by_name |= {column.name: column for column in varying}
    calendar = frozenset(_add(by_name, season) for season in seasons)
    past = {
        _add(by_name, rows.earlier(column, lag)): (column.name, lag)
        for column in varying
        if not column.copy_of and column.name not in traits
        for lag in used_lags
    }
    kept = _usable_rows(rows, units, used_lags)
    derived = tuple(
        replace(each, inputs=inputs)
        for each in recipe.derived
        if each.name not in silent | roles and (inputs := tuple(n for n in each.inputs if n not in silent))
    )
    table = replace(
        table, columns=tuple(_with_rows(by_name[name], kept) for name in sorted(by_name)), rows=len(kept)
    )
    aloof = frozenset(name for name, (source, _) in past.items() if source in structure.aloof)
    blocks = _blocks(rows, units, kept)
    return Plan(recipe, table, derived, past, aloof, calendar, frozenset(roles), blocks, between)


def _weekdays(columns: Sequence[Column], rows: Rows) -> list[Column]:
    """In daily rows with a weekly season, the categories that the day of the week settles."""
    if WEEKLY not in rows.patterns or rows.days is None or not are_whole(rows.days):
        return []
    weekdays = np.where(np.isnan(rows.days), 7, rows.days % 7).astype(np.intp)
    return [column for column in columns if len(column.states) > 1 and is_trait(column, weekdays)]


def _lags_that_fit(lags: Collection[int], columns: int, rows: int) -> tuple[int, ...]:
    """The shortest, as far as the limits on a table allow. The warnings say up to which."""
    most = min(MAX_COLUMNS, MAX_CELLS // rows) // max(1, columns)
    return tuple(sorted(lags)[: max(1, most - 1)])


def _own_changes(
    columns: list[Column], rows: Rows, less_levels: bool, less_patterns: bool, patterns: tuple[str, ...]
) -> tuple[list[Column], list[Column]]:
    """The columns that change other than with time itself, and those that stand for their seasons.

    Numbers lose just these `patterns`. A category's season holds all those of the rows.
    """
    if rows.units is not None and rows.steps is not None and rows.are_series:
        columns = [column for column in columns if not is_trait(column, np.maximum(rows.steps, 0))]
    if less_levels:
        columns = without_levels(columns, rows)
    if rows.steps is None or not less_patterns:
        return columns, []
    numbers = without_patterns([c for c in columns if not c.states], replace(rows, patterns=patterns))
    categories, seasons = with_seasons([c for c in columns if c.states], rows)
    return sorted([*numbers, *categories], key=lambda column: column.name), seasons


def _add(by_name: dict[str, Column], column: Column) -> str:
    """The table may have a column of that name already."""
    name = column.name
    while name in by_name:
        name += "'"
    by_name[name] = replace(column, name=name)
    return name


def _with_rows(column: Column, rows: Integers) -> Column:
    column = column.with_values(column.values[rows])
    return with_one_state(column.name, len(rows)) if gaps(column).all() else column


def _between(recipe: Recipe, table: Table, columns: Sequence[Column], units: Integers) -> Plan:
    size = int(units.max()) + 1
    made = {column.name: one_row_each(column, units, column.name in recipe.traits) for column in columns}
    every = tuple(made.get(column.name) or with_one_state(column.name, size) for column in table.columns)
    derived = tuple(each for each in recipe.derived if {each.name, *each.inputs} <= set(recipe.traits))
    return Plan(recipe, replace(table, columns=every, rows=size), derived, earliest=frozenset(recipe.traits))


def _usable_rows(rows: Rows, units: Integers | None, lags: Sequence[int]) -> Integers:
    """Rows that have their past, while that leaves most. With no time, each unit's mean uses up a row."""
    if rows.steps is not None:
        kept = rows.order
        for lag in lags:
            with_past = kept[rows.before(lag)[kept] >= 0]
            kept = with_past if len(with_past) >= (0.2 if lag == lags[0] else 0.5) * len(rows.steps) else kept
    else:
        assert rows.units is not None
        kept = np.argsort(rows.units, kind="stable")
        if units is not None and (repeats := kept[1:][np.diff(units[kept]) == 0]).size:
            kept = repeats
    if not len(kept):
        raise InputError("No row has a time.", "time")
    return kept


def _blocks(rows: Rows, units: Integers | None, kept: Integers) -> Integers | None:
    if units is not None:
        return units[kept]
    return None if rows.steps is None else np.arange(len(kept)) * _BLOCKS // len(kept)


def _account(recipe: Recipe, rows: Rows) -> list[str]:
    notes = []
    if rows.units is not None:
        note = (
            f"Column {recipe.unit!r} is taken as the unit: it says which of {int(rows.units.max()) + 1:,} "
            "people or things a row belongs to. Links are learned from how each one's rows differ."
        )
        if recipe.traits:
            note += f" For {listed(recipe.traits, 5)}, which a unit keeps throughout, it counts as one row."
        notes.append(f"{note} If the column is no such label, set `unit` to false.")
    if rows.steps is not None:
        what = "The order of the rows" if recipe.time is True else f"Column {recipe.time!r}"
        note = f"{what} is taken as the time."
        if lag := recipe.max_lag:
            note += f" An effect may come up to {lag} step{'s' * (lag > 1)} after its cause."
        if recipe.patterns:
            *first, last = (_PATTERNS.get(pattern, f"a {pattern}") for pattern in recipe.patterns)
            note += f" Learning allows for {', '.join(first)}{' and ' * bool(first)}{last}."
        notes.append(f"{note} If the rows do not follow each other in time, set `time` to false.")
    return notes
