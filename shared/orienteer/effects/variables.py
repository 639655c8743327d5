"""A result's variables, made again from the table, and the values that a user may give them."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from orienteer.arrays import Floats, Mask
from orienteer.effects.identification import Node, Structures
from orienteer.effects.replies import Level
from orienteer.effects.wording import level_text
from orienteer.errors import InputError
from orienteer.graphs.result import Result, as_result
from orienteer.tables import MISSING, Column, Recipe, Tabular, as_table, prepare
from orienteer.tables.binning import numbers_of
from orienteer.tables.names import require_known
from orienteer.tables.numerals import number_text, parse_number
from orienteer.tables.rows.timeline import Rows
from orienteer.tables.table import gaps

_SHORT = 20
_SLOW = 0.05

Value = str | float | bool
"""A state's name, or a number."""


class Variables:
    """Each is made when it is first needed. Numbers are raw, even if they were binned for learning."""

    def __init__(self, result: Result, table: Tabular, options: Mapping[str, Any] | None = None) -> None:
        self.names, self.structures = result.variables, Structures(result)
        if result.recipe is None:  # the first release kept none
            self._table, options = as_table(table), options or {}
            bins = (options.get("bins") or {}) | result.binned
            self.recipe = Recipe.of(
                prepare(self._table, self.names, options.get("kinds"), bins, self.names, [])
            )
        else:
            self.recipe = result.recipe
            roles = [name for name in (self.recipe.unit, self.recipe.time) if isinstance(name, str)]
            self._table = as_table(table, {*self.recipe.sources(), *roles})
        raw = [
            replace(variable, kind="numeric", states=(), cuts=(), ordered=False)
            if variable.cuts
            else variable
            for variable in self.recipe.variables
        ]
        self._raw_recipe = replace(self.recipe, variables=tuple(raw))
        self._made: dict[Node, Column] = {}

    def __getitem__(self, node: Node) -> Column:
        if node not in self._made and node.lag:
            if self.timeline.steps is None:
                raise InputError("The graph has lags, but does not say which column is the time.", "result")
            earlier = self.timeline.earlier(self[Node(node.name)], node.lag)
            self._made[node] = replace(earlier, name=node.name)
        elif node not in self._made:
            [self._made[node]] = self._raw_recipe.apply(self._table, [node.name]).columns
        return self._made[node]

    @cached_property
    def rows(self) -> int:
        return len(self[Node(self.names[0])].values)

    def known(self, name: str, field: str) -> Column:
        require_known(name, self.names, field)
        return self[Node(name)]

    def are_copies(self, first: Node, second: Node) -> bool:
        originals = {self.recipe[node.name].copy_of or node.name for node in (first, second)}
        return first.lag == second.lag and len(originals) == 1

    @cached_property
    def timeline(self) -> Rows:
        """Each row's unit and step of time, where the result has them."""
        return self.recipe.rows_of(self._table)

    def is_slow(self, name: str) -> bool:
        """Whether the rows are short series in which this number hardly moves from one step to the next."""
        steps, column = self.timeline.steps, self[Node(name)]
        if steps is None or self.timeline.units is None or column.kind != "numeric" or steps.max() > _SHORT:
            return False
        changes = column.values - self[Node(name, 1)].values
        changes = changes[~np.isnan(changes)]
        return bool(len(changes) and changes.var() < _SLOW * np.nanvar(column.values))

    def has_past(self, lag: int) -> Mask:
        return self.timeline.before(lag) >= 0 if lag else np.ones(self.rows, bool)


def variables_of(result: Result | Mapping[str, Any], table: Tabular | Variables) -> Variables:
    """A caller with several questions makes the variables once, and passes them in place of the table."""
    return table if isinstance(table, Variables) else Variables(as_result(result), table)


def state_index(column: Column, value: Value, field: str) -> int:
    """The state that `value` names, whatever its case, and whether 1 is written 1 or 1.0."""
    text = number_text(value) if isinstance(value, float) else str(value).strip()
    alike = [state for state in column.states if state.casefold() == text.casefold()]
    if text not in column.states and len(alike) == 1:
        text = alike[0]
    elif text not in column.states and (number := parse_number(text, ".")) is not None:
        text = number_text(number)
    require_known(text, column.states, field, f"state of {column.name!r}:")
    return column.states.index(text)


def number_in(column: Column, value: Value, field: str) -> float:
    """`value` as a number, which must lie within the column's range."""
    number = parse_number(value.strip(), ".") if isinstance(value, str) else float(value)
    if number is None or not np.isfinite(number):
        raise InputError(f"{column.name!r} holds numbers, and {str(value)[:60]!r} is not one.", field)
    low, high = np.nanmin(column.values), np.nanmax(column.values)
    if not low <= number <= high:
        raise InputError(
            f"{column.name!r} runs from {level_text(float(low))} to {level_text(float(high))} in the "
            f"table, so the data say nothing about {number_text(number)}.",
            field,
        )
    return number


def setting_of(column: Column, value: Value, field: str) -> float:
    """A value as the column holds it: a number, or the index of a state."""
    if gaps(column).all():
        raise InputError(f"{column.name!r} has no values in this table.", field)
    return number_in(column, value, field) if column.kind == "numeric" else state_index(column, value, field)


def level_of(column: Column, setting: float) -> Level:
    return float(setting) if column.kind == "numeric" else column.states[int(setting)]


def usual_settings(column: Column) -> tuple[float, float]:
    """A low and a high value to compare: the quartiles, or else the two commonest states."""
    present = column.values[~gaps(column)]
    if not len(present) or present.min() == present.max():
        raise InputError(f"{column.name!r} never varies, so the data say nothing about changing it.", "cause")
    if column.kind == "numeric" or column.ordered:
        low, high = np.quantile(present, [0.25, 0.75], method="nearest").astype(float)
        if low == high:  # most rows are heaped on one value
            low, high = sorted([low, np.quantile(present[present != low], 0.5, method="nearest")])
        digits = 1 - math.floor(math.log10(high - low))
        rounded = (round(float(one), digits) for one in (low, high))
        low, high = np.clip(list(rounded), present.min(), present.max())
        return float(low), float(high)
    first, second = sorted(np.argsort(-np.bincount(present), kind="stable")[:2].tolist())
    return first, second


def state_meant(column: Column, state: Value | None) -> int | None:
    """The state whose chance is the outcome: by default the last, such as "yes". None for a mean."""
    if column.kind == "numeric":
        if state is not None:
            raise InputError(f"{column.name!r} holds numbers, so it has no `state`.", "state")
        return None
    if state is not None:
        return state_index(column, state, "state")
    counted = len(column.states) > 2 and all(parse_number(name, ".") is not None for name in column.states)
    return None if counted else len(column.states) - 1


def as_outcome(column: Column, state: int | None) -> Floats:
    """The column's numbers, or whether it is in `state`. A missing cell is NaN."""
    if state is None:
        return numbers_of(column, "outcome")
    return np.where(column.values == MISSING, np.nan, column.values == state)
