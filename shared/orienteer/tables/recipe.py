"""The stored account of how a result's variables were made from a table, which can be followed again."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property
from operator import attrgetter
from typing import Any, Self

import numpy as np

from orienteer.errors import InputError
from orienteer.json_types import Json
from orienteer.tables.binning import cut_at, numbers_of
from orienteer.tables.indicators import merged
from orienteer.tables.missing import without_codes
from orienteer.tables.names import listed, require_known
from orienteer.tables.numerals import as_typed, parse_number
from orienteer.tables.preparation import as_kind
from orienteer.tables.reading.frames import Tabular, as_table
from orienteer.tables.rows.counts import expanded
from orienteer.tables.rows.timeline import Rows, rows_by
from orienteer.tables.table import MISSING, Column, Table


@dataclass(frozen=True)
class Variable:
    """How one variable is made. The fields that it shares with Column mean the same."""

    name: str
    kind: str
    states: tuple[str, ...] = ()
    ordered: bool = False
    cuts: tuple[float, ...] = ()
    codes: tuple[str, ...] = ()
    members: tuple[str, ...] = ()
    copy_of: str | None = None
    scale: str | None = None
    """The scale on which learning modelled its numbers, such as "ranks". `Recipe.apply` leaves them raw."""

    @classmethod
    def of(cls, column: Column) -> Self:
        return cls(*_SHARED(column))

    @property
    def sources(self) -> tuple[str, ...]:
        """The table's columns that it is made from."""
        return self.members or (self.name,)


_SHARED = attrgetter(*(field.name for field in fields(Variable) if field.name != "scale"))


@dataclass(frozen=True)
class Derivation:
    """A variable that is computed from others, so that they are its causes and it has no more."""

    name: str
    inputs: tuple[str, ...]
    formula: str
    """For people to read, such as "weight / height^2" or "bands of age"."""
    chance: float
    """That it is this variable which was computed, and not one of the inputs from the rest."""


@dataclass(frozen=True)
class Recipe:
    variables: tuple[Variable, ...]
    """Sorted by name."""
    derived: tuple[Derivation, ...] = ()
    """No variable is derived twice, or from itself by way of others."""
    count: str | None = None
    """The column that says how many cases a row stands for."""
    unit: str | None = None
    """The column that says whose row it is."""
    time: str | bool | None = None
    """The column that orders the rows, or True for their own order."""
    max_lag: int = 0
    patterns: tuple[str, ...] = ()
    """The trends and seasons that were allowed for."""
    traits: tuple[str, ...] = ()
    """The variables that are the same in all the rows of a unit."""

    @classmethod
    def of(cls, prepared: Table) -> Self:
        """The recipe that makes the columns of a table which `prepare` gave."""
        return cls(tuple(map(Variable.of, prepared.columns)))

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @cached_property
    def _by_name(self) -> dict[str, Variable]:
        members = {member: variable for variable in self.variables for member in variable.members}
        return members | {variable.name: variable for variable in self.variables}

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Variable:
        require_known(name, self._by_name, None)
        return self._by_name[name]

    def variable_of(self, name: str) -> str:
        """The variable that a column went into: its one-hot group, or else the name itself."""
        return self._by_name[name].name if name in self._by_name else name

    def sources(self, names: Collection[str] | None = None) -> list[str]:
        """The table's columns that `apply` needs for these variables."""
        sources = [source for variable in self._chosen(names) for source in variable.sources]
        return [*sources, self.count] if self.count else sources

    def with_scales(self, scales: Mapping[str, str]) -> Self:
        """A category stays one, though learning may have measured it as a number within its units."""
        changed = [
            replace(v, scale=scales[v.name]) if v.name in scales and not v.states else v
            for v in self.variables
        ]
        return replace(self, variables=tuple(changed))

    def with_bins(self, columns: Collection[Column]) -> Self:
        """The recipe with the bins that some of its numeric variables were given afterwards.

        Cuts through what is left of a number, once its unit or its season is taken out, say nothing of it.
        """
        if self.unit or self.patterns:
            return self
        cut = {column.name: Variable.of(column) for column in columns if column.cuts}
        return replace(self, variables=tuple(cut.get(variable.name, variable) for variable in self.variables))

    def apply(self, data: Tabular, names: Collection[str] | None = None) -> Table:
        """The variables, or just those in `names`, made from the same table or from another like it.

        States keep their order and their codes, so in another table some may not occur. A state that the
        recipe does not know becomes a missing cell, with a warning. A table of counts gets a row for each
        case. Otherwise the rows stay as they are, and `rows_of` tells their units and times.

        Args:
            data: A Table, or anything that `from_frame` takes.
            names: The variables to make. All, by default.

        Raises:
            InputError: The table lacks a column, or holds words where the recipe has numbers.

        Example:
            >>> import pandas as pd
            >>> recipe = Recipe((Variable("age", "categorical", ("<30", ">=30"), cuts=(30.0,)),))
            >>> recipe.apply(pd.DataFrame({"age": [18, 64]})).columns[0].values.tolist()
            [0, 1]
        """
        sources = self.sources(names)
        table = _only(as_table(data, set(sources)), sources)
        table = expanded(table, self.count, len(self.variables)) if self.count else table
        columns = tuple(_make(variable, table.by_name, table.rows) for variable in self._chosen(names))
        return Table(columns, table.rows, tuple(note for c in columns for note in c.notes), table.source)

    def rows_of(self, data: Tabular) -> Rows:
        """The unit and the time of each row of `apply`."""
        roles = [name for name in (self.unit, self.time) if isinstance(name, str)]
        if not roles and not self.time:
            return Rows()
        table = _only(as_table(data, set(roles or self.sources()[:1])), roles)
        return replace(rows_by(table.columns, self.unit, self.time, table.rows), patterns=self.patterns)

    def _chosen(self, names: Collection[str] | None) -> list[Variable]:
        if names is None:
            return list(self.variables)
        return [self.variables[at] for at in sorted({self._places[self[name].name] for name in names})]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {variable.name: at for at, variable in enumerate(self.variables)}

    def to_dict(self) -> Json:
        """As JSON, without the fields that have their default."""
        parts = {"variables": list(map(_to_json, self.variables))}
        parts |= {"derived": list(map(_to_json, self.derived))} if self.derived else {}
        return _to_json(self) | parts

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        try:
            parts = {
                key: tuple(kind(**_tuples(each)) for each in stored.get(key, ()))
                for key, kind in (("variables", Variable), ("derived", Derivation))
            }
            return cls(**{**_tuples(stored), **parts})
        except (TypeError, AttributeError) as error:
            raise InputError(f"The recipe cannot be read: {error}", "recipe") from error


def _only(table: Table, names: Collection[str]) -> Table:
    for name in names:
        require_known(name, table.by_name, "table", "column")
    return replace(table, columns=tuple(table.by_name[name] for name in dict.fromkeys(names)))


@cache
def _defaults(kind: Any) -> list[tuple[str, Any]]:
    return [(field.name, field.default) for field in fields(kind)]


def _to_json(record: Any) -> Json:
    cells = vars(record)
    return {
        name: list(cells[name]) if type(cells[name]) is tuple else cells[name]
        for name, default in _defaults(record.__class__)
        if cells[name] != default
    }


def _tuples(stored: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in stored.items()}


def _make(variable: Variable, by_name: Mapping[str, Column], rows: int) -> Column:
    sources = [without_codes(by_name[name], variable.codes) for name in variable.sources]
    column = replace(sources[0], notes=())
    if variable.members:
        column = merged(variable.name, sources, variable.states)
    elif len(variable.states) == 1:
        column = column.with_values(np.zeros(rows, np.uint8))
    elif variable.cuts or variable.kind == "numeric":
        numbers = np.full(rows, np.nan) if column.kind == "empty" else numbers_of(column, "table")
        column = column.with_values(cut_at(numbers, variable.cuts) if variable.cuts else numbers)
    elif column.states != variable.states:
        column = _recoded(column if column.kind == "empty" else as_kind(column, "categorical"), variable)
    described = {key: value for key, value in vars(variable).items() if hasattr(column, key)}
    return replace(column, **described)


def _recoded(column: Column, variable: Variable) -> Column:
    def loosely(state: str) -> str:
        number = parse_number(state, ".")
        return state.casefold() if number is None else as_typed(number)

    exact = {state: code for code, state in enumerate(variable.states)}
    loose = {loosely(state): code for state, code in exact.items()}
    lookup = np.full(MISSING + 1, MISSING, np.uint8)
    lookup[: len(column.states)] = [exact.get(s, loose.get(loosely(s), MISSING)) for s in column.states]
    unknown = [state for state, code in zip(column.states, lookup, strict=False) if code == MISSING]
    note = f"Column {column.name!r}: read {listed(unknown, 3)} as missing, since learning met no such state."
    return replace(column, values=lookup[column.values], notes=(note,) if unknown else ())
