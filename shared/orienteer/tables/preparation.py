"""From a table as it was read to the columns that a job learns from."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from orienteer.errors import InputError
from orienteer.tables.binning import binned, numbers_of
from orienteer.tables.copies import find_copies
from orienteer.tables.limits import MAX_STATES
from orienteer.tables.names import require_known
from orienteer.tables.reading.kinds import as_states
from orienteer.tables.table import SET_ASIDE, Column, Table


def prepare(
    table: Table,
    columns: Sequence[str] | None = None,
    kinds: Mapping[str, str] | None = None,
    bins: Mapping[str, int | Sequence[float]] | None = None,
    keep: Collection[str] = (),
) -> Table:
    """The chosen `columns` as categorical and numeric ones, sorted by name.

    Unusable columns are set aside with a warning; those named in `keep` stay, with a single state.
    `kinds` overrides how a column was read, and `bins` makes a numeric column categorical.
    """
    kinds, bins = kinds or {}, bins or {}
    by_name = {column.name: column for column in table.columns}
    for field, names in (("columns", columns or ()), ("kinds", kinds), ("bins", bins)):
        for name in names:
            require_known(name, by_name, field, "column")

    usable, warnings = [], list(table.warnings)
    for name in sorted(set(columns or by_name)):
        column = by_name[name]
        warnings += column.notes
        if name in bins:
            column = binned(column, bins[name])
        elif name in kinds and column.kind not in ("empty", "constant"):
            column = _as_kind(column, kinds[name])
        if column.kind in SET_ASIDE:
            warnings.append(f"Column {name!r} {SET_ASIDE[column.kind]}, so nothing is learned from it.")
            if name not in keep:
                continue
            state = column.states if column.kind == "constant" else ("any",)
            column = Column(name, "categorical", np.zeros(table.rows, np.uint8), state)
        usable.append(column)

    copies = {copy: first for copy, first in find_copies(usable).items() if copy not in kinds}
    warnings += [f"Column {copy!r} is a copy of {first!r}." for copy, first in sorted(copies.items())]
    usable = [
        replace(column, copy_of=copies[column.name]) if column.name in copies else column for column in usable
    ]
    return Table(tuple(usable), table.rows, tuple(dict.fromkeys(warnings)), table.source)


def _as_kind(column: Column, kind: str) -> Column:
    require_known(kind, ("categorical", "numeric"), "kinds", "kind")
    if kind == "numeric":
        return Column(column.name, kind, numbers_of(column, "kinds"))
    if not column.states and len(column.values):
        column = as_states(column.name, column.values)
    if not column.states:
        message = f"Column {column.name!r} cannot be categorical: it has more than {MAX_STATES} values."
        raise InputError(message, "kinds")
    return replace(column, kind=kind)
