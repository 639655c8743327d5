"""Two tables' variables, made by one recipe, and what to hold fixed when testing a link on them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.linalg import block_diag

from orienteer.arrays import Floats
from orienteer.changes.shifts import Pooled, Shift, shift
from orienteer.errors import InputError
from orienteer.graphs import Edge, Graph
from orienteer.graphs.result import Result
from orienteer.tables import Choices, Column, Recipe, Table, plan

_MOST_ROWS = 50_000
_MOST_ADJUSTED = 10
_MOST_KEPT = 100
"""Variables, once coded. All of a wide table's would not fit in memory."""
_UNREMARKABLE = 0.05


class Samples:
    def __init__(self, before: Table, after: Table, result: Result, graphs: Sequence[Graph]) -> None:
        plain = Choices(count=False, unit=False, time=False)
        recipe = result.recipe or plan(after, plain, keep=result.variables).recipe
        self._samples = _Sample(before, recipe), _Sample(after, recipe)
        self._variable = lru_cache(_MOST_KEPT)(self._pooled)
        self._may_cause: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for edge in (edge for graph in graphs for edge in graph.edges):
            self._may_cause[edge.target].append((edge.source, edge.lag))
            if not edge.directed:
                self._may_cause[edge.source].append((edge.target, edge.lag))

    def shift(self, edge: Edge) -> Shift | None:
        tested = (edge.source, edge.lag), (edge.target, 0)
        cause, effect = (self._variable(*each) for each in tested)
        if cause is None or effect is None:
            return None
        later = np.repeat([False, True], [len(sample.kept) for sample in self._samples])
        calendar = block_diag(*(sample.calendar() for sample in self._samples))
        # Whatever may cause the effect is held fixed, so that a change in another link does not show here.
        near = self._may_cause[edge.target]
        names = [each for each in dict.fromkeys(near) if each not in tested][:_MOST_ADJUSTED]
        others = [pooled.as_adjustment for each in names if (pooled := self._variable(*each))]
        adjusted = shift(cause, effect, [calendar, *others], later)
        if adjusted is None or not others or adjusted.p_value > _UNREMARKABLE:
            return adjusted
        # Behind a wrong arrow, what was held fixed may be what changed. Then the pair alone shows nothing.
        past = [self._variable(*each) for each in names if each[1]]
        alone = shift(cause, effect, [calendar, *(each.as_adjustment for each in past if each)], later)
        return alone if alone and alone.p_value > _UNREMARKABLE else adjusted

    def _pooled(self, name: str, lag: int) -> Pooled | None:
        try:
            return Pooled(*(sample.column(name, lag) for sample in self._samples))
        except InputError:  # such as numbers in one table and words in the other
            return None


class _Sample:
    """One table's rows, by unit and time, so that those which may depend on each other are neighbours."""

    def __init__(self, table: Table, recipe: Recipe) -> None:
        roles = {"count": recipe.count, "unit": recipe.unit, "time": recipe.time}
        lacking = {
            role: None for role, name in roles.items() if isinstance(name, str) and name not in table.names
        }
        self._table, self._recipe = table, replace(recipe, **lacking)  # type: ignore[arg-type]
        self._rows = self._recipe.rows_of(table)
        if self._rows.steps is not None:
            order = self._rows.order
        elif self._rows.units is not None:
            order = np.argsort(self._rows.units, kind="stable")
        elif self._recipe.count:  # cases come in runs of equal ones, which says nothing of their order
            order = np.random.default_rng(0).permutation(self._recipe.apply(table, []).rows)
        else:
            order = np.arange(table.rows)
        self.kept = order[np.linspace(0, len(order) - 1, min(len(order), _MOST_ROWS)).astype(int)]
        self._calendar = self._rows.calendar if self._rows.steps is not None else None

    def column(self, name: str, lag: int) -> Column:
        [column] = self._recipe.apply(self._table, [name]).columns
        if lag:
            if self._rows.steps is None:
                raise InputError("The table has no time.")
            column = self._rows.earlier(column, lag)
        return replace(column, values=column.values[self.kept])

    def calendar(self) -> Floats:
        """Its trends and seasons."""
        return np.ones((len(self.kept), 1)) if self._calendar is None else self._calendar[self.kept]
