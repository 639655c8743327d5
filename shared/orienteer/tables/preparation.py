"""From a table as it was read to categorical and numeric columns, one cell for each row."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from orienteer.errors import InputError
from orienteer.tables.binning import binned, numbers_of
from orienteer.tables.choices import Choices, Missing
from orienteer.tables.copies import with_copies_marked
from orienteer.tables.limits import MAX_STATES
from orienteer.tables.missing import without_missing
from orienteer.tables.names import listed, require_known
from orienteer.tables.numerals import is_number
from orienteer.tables.reading.dates import date_text
from orienteer.tables.reading.kinds import as_states
from orienteer.tables.table import SET_ASIDE, Column, Table, with_one_state


def prepare(
    table: Table,
    columns: Sequence[str] | None = None,
    kinds: Mapping[str, str] | None = None,
    bins: Mapping[str, int | Sequence[float]] | None = None,
    keep: Collection[str] = (),
    missing: Missing | None = None,
) -> Table:
    """The chosen columns as categorical and numeric ones, sorted by name, with the rows as they are.

    Args:
        table: As `read_table` or `from_frame` gives it.
        columns: The columns to use. All, by default. Unusable ones are set aside with a warning.
        kinds: "categorical" or "numeric" by column, which overrides how it was read.
        bins: By column, a number of equally full bins or a list of cuts.
        keep: Columns that stay, with a single state, even if they are unusable.
        missing: Values that stand for a missing cell, for all columns or by column.

    Raises:
        InputError: A column is unknown, or cannot be of the kind or have the bins asked for.

    Example:
        >>> import pandas as pd
        >>> from orienteer.tables import from_frame
        >>> ages = from_frame(pd.DataFrame({"age": [18.5, 25, 31, 47, 70]}))
        >>> prepare(ages, bins={"age": [30]}).columns[0].states
        ('<30', '>=30')
    """
    chosen = corrected(table, Choices(columns, kinds, bins, missing))
    return with_copies_marked(usable(chosen, keep))


def corrected(table: Table, choices: Choices, find_codes: bool = True) -> Table:
    """The chosen columns, in the table's order, with their missing values, kinds and bins as chosen."""
    known, kinds, bins = set(table.names), choices.kinds or {}, choices.bins or {}
    for option, name in choices.named():
        require_known(name, known, option, "column")
    wanted = set(choices.columns or known)
    columns = without_missing(
        [column for column in table.columns if column.name in wanted], choices.missing, find_codes
    )
    for at, column in enumerate(columns):
        if column.name in bins:
            columns[at] = binned(column, bins[column.name])
        elif column.name in kinds and column.kind not in ("empty", "constant"):
            columns[at] = replace(as_kind(column, kinds[column.name]), fixed_kind=True)
    return replace(table, columns=tuple(columns))


def usable(table: Table, keep: Collection[str]) -> Table:
    """Without the columns that nothing can be learned from, but for those in `keep`, and sorted by name."""
    columns, warnings = [], list(table.warnings)
    for column in sorted(table.columns, key=lambda column: column.name):
        warnings += column.notes
        if column.kind in SET_ASIDE:
            warnings.append(
                f"Column {column.name!r} {SET_ASIDE[column.kind]}, so nothing is learned from it."
            )
            if column.name not in keep:
                continue
            state = column.states[0] if column.kind == "constant" else "any"
            column = with_one_state(column.name, table.rows, state)
        columns.append(column)
    return replace(table, columns=tuple(columns), warnings=tuple(dict.fromkeys(warnings)))


def as_kind(column: Column, kind: str) -> Column:
    require_known(kind, ("categorical", "numeric"), "kinds", "kind")
    if kind == "numeric":
        values, notes = numbers_of(column, "kinds"), column.notes
        if words := [state for state in column.states if not is_number(state)]:
            notes += (f"Column {column.name!r}: read {listed(words, 3)} as missing.",)
        return replace(column, kind=kind, values=values, states=(), ordered=False, notes=notes)
    if column.values.dtype == np.float64 and len(column.values):
        labels = as_states(column.name, column.values)
        is_date = column.kind == "date"
        states = tuple(date_text(float(state)) for state in labels.states) if is_date else labels.states
        column = replace(column, values=labels.values, states=states, ordered=labels.ordered or is_date)
    if not column.states:
        message = f"Column {column.name!r} cannot be categorical: it has more than {MAX_STATES} values."
        raise InputError(message, "kinds")
    return replace(column, kind=kind)
