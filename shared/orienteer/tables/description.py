"""Tells the user how a table was read."""

from typing import Any

import numpy as np

from orienteer.tables.choices import Choices
from orienteer.tables.missing import without_missing
from orienteer.tables.numerals import number_text
from orienteer.tables.planning import plan
from orienteer.tables.reading.dates import date_text
from orienteer.tables.recipe import Recipe
from orienteer.tables.table import SET_ASIDE, Column, Table, gaps


def describe(table: Table) -> dict[str, Any]:
    """How a table was read, and what a job with no options would make of it.

    Args:
        table: As `read_table` or `from_frame` gives it.

    Returns:
        JSON with the `rows`, `source` and `warnings`, and for each of the `columns` its kind and its values.

    Example:
        >>> from orienteer.tables import read_table
        >>> describe(read_table(b"wet,rain\\nyes,no\\nno,no\\n"))["columns"][0]["states"]
        ['no', 'yes']
    """
    made = plan(table, Choices())
    columns = without_missing(table.columns, None, find_codes=True)
    return {
        "rows": table.rows,
        "columns": [_describe(column) | _part_played(column.name, made.recipe) for column in columns],
        "warnings": list(made.table.warnings),
        "source": table.source,
        "rows_are": {"count": made.recipe.count, "unit": made.recipe.unit, "time": made.recipe.time},
    }


def key_of(table: Table) -> tuple[str, list[str]] | None:
    """The name and cells of the first identifier that tells all the rows apart, if there is one."""
    for column in table.columns:
        if column.kind == "identifier" and len(np.unique(column.values)) == table.rows:
            return column.name, _texts(column, column.values)
    return None


def _texts(column: Column, cells: Any) -> list[str]:
    if column.states:
        return [column.states[code] if code < len(column.states) else "" for code in cells.tolist()]
    if cells.dtype.kind == "S":
        return [cell.decode() for cell in cells.tolist()]
    spell = date_text if column.kind == "date" else number_text
    return [spell(cell) if cell == cell else "" for cell in cells.tolist()]


def _describe(column: Column) -> dict[str, Any]:
    values = column.values
    facts: dict[str, Any] = {"name": column.name, "kind": column.kind, "used": column.kind not in SET_ASIDE}
    if len(values):
        facts["missing"] = int(np.count_nonzero(gaps(column)))
        facts["examples"] = [text for text in dict.fromkeys(_texts(column, values[:20])) if text][:4]
    if column.kind in ("categorical", "constant"):
        facts["states"] = list(column.states)
    if column.ordered and len(column.states) > 2:
        facts["ordered"] = True
    if column.kind == "numeric":
        facts["min"], facts["max"] = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if column.codes:
        facts["missing_codes"] = list(column.codes)
    return facts


def _part_played(name: str, recipe: Recipe) -> dict[str, Any]:
    if name not in recipe:
        return {}
    variable = recipe[name]
    facts = {
        "merged_into": variable.name if variable.members else None,
        "copy_of": variable.copy_of,
        "formula": next((each.formula for each in recipe.derived if each.name == name), None),
    }
    return {key: value for key, value in facts.items() if value}
