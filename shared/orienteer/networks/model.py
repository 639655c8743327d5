"""A result's graph with probability tables fitted to its data."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orienteer.errors import InputError
from orienteer.networks.graph import Result
from orienteer.networks.orientations import Orientations, Parents
from orienteer.tables import MISSING, Column, Table, binned, prepare
from orienteer.tables.names import listed, require_known
from orienteer.tables.numerals import number_text, parse_number

MAX_TABLE_CELLS = 2_000_000
MAX_MODEL_CELLS = 10_000_000

Value = str | float | bool
"""A state's name, or a number that falls in one of a variable's bins."""


class Model:
    """Columns are binned and tables fitted when first needed, so a query pays only for what it touches."""

    def __init__(self, result: Result, table: Table, options: Mapping[str, Any]) -> None:
        self.variables: list[str] = list(result["variables"])
        self.orientations = Orientations(result)
        self.parents = self.orientations.dag
        self.rows = table.rows
        prepared = prepare(table, self.variables, options.get("kinds"), options.get("bins"), self.variables)
        self._columns = {column.name: column for column in prepared.columns}
        self._bins = _default_bins(self._columns, self.parents, table.rows) | (result.get("binned") or {})

    def column(self, name: str) -> Column:
        """The variable's cells as states. A numeric one has the bins it was learned with, if it had any."""
        if self._columns[name].kind == "numeric":
            self._columns[name] = binned(self._columns[name], self._bins[name] or 2)
        return self._columns[name]

    @property
    def states(self) -> dict[str, list[str]]:
        return {name: list(self.column(name).states) for name in self.variables}

    def state_index(self, name: str, value: Value, field: str) -> int:
        require_known(name, self.variables, field)
        column = self.column(name)
        text = number_text(value) if isinstance(value, float) else str(value).strip()
        alike = [state for state in column.states if state.casefold() == text.casefold()]
        if text in column.states or len(alike) == 1:
            return column.states.index(text if text in column.states else alike[0])
        number = parse_number(text, ".")
        if number is not None and column.cuts:
            return int(np.searchsorted(column.cuts, number, side="right"))
        text = text if number is None else number_text(number)
        require_known(text, column.states, field, f"state of {name!r}:")
        return column.states.index(text)

    def cells(self, name: str, parents: Sequence[str]) -> int:
        """The size of the variable's table, which must be within the limit."""
        cells = math.prod(len(self.column(member).states) for member in (*parents, name))
        if cells > MAX_TABLE_CELLS:
            raise InputError(
                f"The probability table of {name!r} would have {cells:,} cells; the limit is "
                f"{MAX_TABLE_CELLS:,}. Use fewer bins or states for its parents ({listed(parents)}), "
                "or leave some of them out."
            )
        return cells

    def require_size(self, parents: Mapping[str, Sequence[str]], limit: int = MAX_MODEL_CELLS) -> None:
        """Refuse, before anything is built, tables that are too large alone or together."""
        sizes = {name: self.cells(name, its_parents) for name, its_parents in parents.items()}
        if sum(sizes.values()) > limit:
            largest = max(sizes, key=sizes.__getitem__)
            raise InputError(
                f"The probability tables would have {sum(sizes.values()):,} cells; the limit is {limit:,}. "
                f"The largest is that of {largest!r}: use fewer bins or states for it and its parents."
            )

    def counts(self, name: str, parents: Sequence[str]) -> NDArray[np.intp]:
        """Rows by the states of the parents and then of the variable, among those that have them all."""
        cells = self.cells(name, parents)
        family = [self.column(member) for member in (*parents, name)]
        index, incomplete = np.zeros(self.rows, np.int32), np.zeros(self.rows, bool)
        for column in family:
            index *= len(column.states)
            index += column.values
            incomplete |= column.values == MISSING
        index[incomplete] = cells
        return np.bincount(index, minlength=cells)[:cells].reshape([len(column.states) for column in family])

    def probabilities(self, name: str, parents: Sequence[str]) -> NDArray[np.float64]:
        """P(variable | parents), with axes as in `counts`.

        One imaginary row is spread evenly over the table (BDeu). Nothing is then impossible, and equivalent
        DAGs still give the same distribution.
        """
        counts = self.counts(name, parents)
        smoothed = counts + 1 / counts.size
        return smoothed / smoothed.sum(axis=-1, keepdims=True)

    def tables(self, limit: int = MAX_MODEL_CELLS) -> dict[str, NDArray[np.float64]]:
        self.require_size(self.parents, limit)
        return {name: self.probabilities(name, self.parents[name]) for name in self.variables}

    @property
    def network(self) -> Any:
        """The model as a `pyagrum.BayesNet`."""
        from orienteer.networks.agrum import build_network

        return build_network(self.states, self.parents, self.tables())

    def describe(self) -> dict[str, Any]:
        """The model as JSON. A table has a row for each combination of parents, the last changing fastest."""
        variables = [
            {
                "name": name,
                "states": list(self.column(name).states),
                "cuts": list(self.column(name).cuts),
                "parents": list(self.parents[name]),
                "probabilities": table.reshape(-1, table.shape[-1]).tolist(),
            }
            for name, table in self.tables(MAX_TABLE_CELLS).items()
        ]
        return {"variables": variables, "undirected": [list(edge) for edge in self.orientations.undirected]}


def _default_bins(columns: Mapping[str, Column], parents: Parents, rows: int) -> dict[str, Any]:
    """Up to 5 bins, while each table that holds the variable has five rows a cell. Only 2 if 3 cannot fit."""
    bins = {name: 5 for name, column in columns.items() if column.kind == "numeric"}
    for name in parents:
        family = (name, *parents[name])
        numeric = [member for member in family if member in bins]
        others = math.prod(len(columns[member].states) or 1 for member in family)
        budgets = {5: rows // 5, 4: rows // 5, 3: MAX_TABLE_CELLS}
        most = next((count for count, cells in budgets.items() if others * count ** len(numeric) <= cells), 2)
        bins |= {member: min(bins[member], most) for member in numeric}
    return bins


def fit(result: Result, table: Table, options: Mapping[str, Any] | None = None) -> Model:
    """The model of a result, given the table as it was read and the options that it was learned with."""
    return Model(result, table, options or {})
