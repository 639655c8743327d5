"""A result's graph with probability tables fitted to its data."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats
from orienteer.effects.variables import Value, Variables, number_in, state_index
from orienteer.errors import InputError
from orienteer.graphs.extension import Parents
from orienteer.graphs.result import Result, as_result
from orienteer.networks.gaps import cell_index, conditional, expected_counts, shares_of
from orienteer.networks.graph import ResultLike
from orienteer.networks.orientations import Orientations
from orienteer.networks.stand_ins import with_stand_ins
from orienteer.tables import MISSING, ChoicesSchema, Column, Tabular, binned
from orienteer.tables.binning import cut_at
from orienteer.tables.names import listed, require_known
from orienteer.tables.numerals import parse_number
from orienteer.validation import load

MAX_TABLE_CELLS = 2_000_000
MAX_MODEL_CELLS = 10_000_000


class FittedVariable(TypedDict):
    name: str
    states: list[str]
    cuts: list[float]
    parents: list[str]
    probabilities: list[list[float]]
    """A row for each combination of parents, the last changing fastest."""


class Description(TypedDict):
    variables: list[FittedVariable]
    undirected: list[list[str]]
    hidden_causes: list[list[str]]


class Model:
    """Columns are binned and tables fitted when first needed, so a query pays only for what it touches."""

    def __init__(self, result: Result, table: Tabular, options: Mapping[str, Any]) -> None:
        self.result, self.raw = result, Variables(result, table, options)
        self.orientations = Orientations(result)
        self.nodes, self.parents, self.hidden_arcs = with_stand_ins(result, self.orientations.dag)
        self.variables = list(self.nodes)
        self._bins = load(ChoicesSchema(only=["bins"]), {"bins": options.get("bins")})["bins"] or {}
        self._columns: dict[str, Column] = {}
        self._known_shares: dict[str, Floats] = {}

    @property
    def rows(self) -> int:
        return self.raw.rows

    def parents_under(self, dag: Parents) -> Parents:
        """The network's arcs if the undirected edges point as in `dag`."""
        if dag is self.orientations.dag:
            return self.parents
        return with_stand_ins(self.result, dag).parents

    def is_numeric(self, name: str) -> bool:
        variable = self.raw.recipe[self.nodes[name].name]
        return variable.kind == "numeric" or bool(variable.cuts)

    def column(self, name: str) -> Column:
        """The variable's cells as states. A numeric one has the bins that were chosen for it, if any."""
        if name not in self._columns:
            node = self.nodes[name]
            column = self.raw[node]
            if node.lag and self.is_numeric(name):
                now = self.column(node.name)
                column = replace(now, values=cut_at(column.values, now.cuts))
            elif name in self._bins or self.is_numeric(name):
                column = binned(
                    column, self._bins.get(name) or self.raw.recipe[name].cuts or self._most_bins[name]
                )
            self._columns[name] = replace(column, name=name)
        return self._columns[name]

    @cached_property
    def _most_bins(self) -> dict[str, int]:
        sizes = {name: len(self.raw.recipe[node.name].states) for name, node in self.nodes.items()}
        return _default_bins(sizes, self.parents, self.rows)

    @property
    def states(self) -> dict[str, list[str]]:
        return {name: list(self.column(name).states) for name in self.variables}

    def number(self, name: str, value: Value, field: str) -> float | None:
        """`value` as a number within the data, or None if it is the name of a state or a bin."""
        require_known(name, self.variables, field)
        if not self.is_numeric(name) or (isinstance(value, str) and parse_number(value.strip(), ".") is None):
            return None
        return number_in(self.raw[self.nodes[name]], value, field)

    def state_index(self, name: str, value: Value, field: str) -> int:
        if (number := self.number(name, value, field)) is not None:
            return int(np.searchsorted(self.column(name).cuts, number, side="right"))
        return state_index(self.column(name), value, field)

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

    def counts(self, name: str, parents: Sequence[str]) -> Floats:
        """Rows by the states of the parents and then of the variable. A row with gaps is shared out."""
        cells = self.cells(name, parents)
        family = [self.column(member) for member in (*parents, name)]
        codes, shape = [column.values for column in family], [len(column.states) for column in family]
        if any(MISSING in values for values in codes):
            expected, filled = self._completed
            if tuple(parents) == self.parents[name]:
                return expected[name]
            codes = [filled[column.name] for column in family]
        return np.bincount(cell_index(codes, shape), minlength=cells).reshape(shape).astype(np.float64)

    @cached_property
    def _completed(self) -> tuple[dict[str, Floats], dict[str, NDArray[np.uint8]]]:
        columns = {name: self.column(name) for name in self.variables}
        families = {name: (*self.parents[name], name) for name in self.variables}
        for name, family in families.items():
            if math.prod(len(columns[member].states) for member in family) > MAX_TABLE_CELLS:
                families[name] = (name,)
        return expected_counts(columns, families)

    def probabilities(self, name: str, parents: Sequence[str]) -> Floats:
        """P(variable | parents), with axes as in `counts`."""
        return conditional(self.counts(name, parents), [self._shares(member) for member in (*parents, name)])

    def _shares(self, name: str) -> Floats:
        if name not in self._known_shares:
            self._known_shares[name] = shares_of(self.column(name))
        return self._known_shares[name]

    def tables(self, limit: int = MAX_MODEL_CELLS) -> dict[str, Floats]:
        self.require_size(self.parents, limit)
        return {name: self.probabilities(name, self.parents[name]) for name in self.variables}

    @property
    def network(self) -> Any:
        """The model as a `pyagrum.BayesNet`."""
        from orienteer.networks.agrum import build_network

        return build_network(self.states, self.parents, self.tables())

    def describe(self) -> Description:
        """The model as JSON."""
        variables = [
            FittedVariable(
                name=name,
                states=list(self.column(name).states),
                cuts=list(self.column(name).cuts),
                parents=list(self.parents[name]),
                probabilities=table.reshape(-1, table.shape[-1]).tolist(),
            )
            for name, table in self.tables(MAX_TABLE_CELLS).items()
        ]
        return Description(
            variables=variables,
            undirected=[list(edge) for edge in self.orientations.undirected],
            hidden_causes=[list(arc) for arc in sorted(self.hidden_arcs)],
        )


def _default_bins(sizes: Mapping[str, int], parents: Parents, rows: int) -> dict[str, int]:
    """Up to 5 bins, while each table that holds the variable has five rows a cell. Only 2 if 3 cannot fit.

    `sizes` gives each variable's number of states, or 0 if it has yet to be binned.
    """
    bins = {name: 5 for name, size in sizes.items() if not size}
    for name in parents:
        family = (name, *parents[name])
        numeric = [member for member in family if member in bins]
        others = math.prod(sizes[member] or 1 for member in family)
        budgets = {5: rows // 5, 4: rows // 5, 3: MAX_TABLE_CELLS}
        most = next((count for count, cells in budgets.items() if others * count ** len(numeric) <= cells), 2)
        bins |= {member: min(bins[member], most) for member in numeric}
    return bins


def fit(result: ResultLike, table: Tabular, options: Mapping[str, Any] | None = None) -> Model:
    """The Bayesian network of a result, for `query` and `intervene`.

    Args:
        result: What `learn` gave, or its dict.
        table: The table that it was learned from, or another with the same columns.
        options: `bins`, as for `learn`, chooses the bins in which numbers are reported, and leaves the graph
            alone. A result of release 0.1.0 also needs the `kinds` that it was learned with.

    Raises:
        InputError: The table lacks a column, or the graph has a directed cycle.

    Example:
        >>> model = fit(learn(bakery), bakery)  # doctest: +SKIP
        >>> model.states["crust"]  # doctest: +SKIP
        ['burnt', 'golden', 'pale']
    """
    return Model(as_result(result), table, options or {})
