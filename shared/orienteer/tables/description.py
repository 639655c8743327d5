"""Tells the user how a table was read."""

from typing import Any

import numpy as np

from orienteer.tables.preparation import prepare
from orienteer.tables.table import MISSING, SET_ASIDE, Column, Table


def describe(table: Table) -> dict[str, Any]:
    """The table's size, source and warnings, and each column's kind, as JSON."""
    prepared = prepare(table)
    copy_of = {column.name: column.copy_of for column in prepared.columns}
    return {
        "rows": table.rows,
        "columns": [_describe(column, copy_of.get(column.name)) for column in table.columns],
        "warnings": list(prepared.warnings),
        "source": table.source,
    }


def _describe(column: Column, copy_of: str | None) -> dict[str, Any]:
    values = column.values
    facts: dict[str, Any] = {"name": column.name, "kind": column.kind, "used": column.kind not in SET_ASIDE}
    if len(values):
        facts["missing"] = int(
            np.count_nonzero(values == MISSING if values.dtype == np.uint8 else np.isnan(values))
        )
    if column.kind in ("categorical", "constant"):
        facts["states"] = list(column.states)
    if column.ordered and len(column.states) > 2:
        facts["ordered"] = True
    if column.kind == "numeric":
        facts["min"], facts["max"] = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if copy_of:
        facts["copy_of"] = copy_of
    return facts
