"""Reads Excel and OpenDocument workbooks."""

from dataclasses import replace
from typing import Any

import pyarrow as pa
import python_calamine

from orienteer.errors import InputError
from orienteer.tables.limits import check_shape
from orienteer.tables.names import column_names, listed
from orienteer.tables.numerals import decimal_mark
from orienteer.tables.reading.frames import from_columns, label_of
from orienteer.tables.reading.layout import (
    find_header,
    first_record,
    keep_records,
    require_names,
    skipped_warning,
)
from orienteer.tables.reading.sources import Source, open_bytes
from orienteer.tables.table import Table


def read_workbook(source: Source) -> Table:
    sheet, others, rows = largest_sheet(source)
    head = [list(map(label_of, row)) for row in rows[:200]]
    top = find_header(head)
    header, body = head[top], first_record(head, top)
    require_names(header, head[body:])
    typed = [cell for row in rows[body:200] for cell in row if isinstance(cell, str)]
    decimal = decimal_mark(typed)
    columns = [_as_arrow(cells, decimal) for cells in zip(*rows[body:], strict=True)]
    warnings = [f"Read the largest sheet, {sheet!r}, and not {listed(others)}."] if others else []
    warnings += skipped_warning("above the header", head[:top])
    warnings += skipped_warning("as remarks", head[top + 1 : body])
    warnings += keep_records(header, columns) if columns else []
    table = from_columns(column_names(header), columns, decimal)
    return replace(table, warnings=tuple(warnings), source={"format": "workbook", "sheet": sheet})


def largest_sheet(source: Source, show_errors: bool = False) -> tuple[str, list[str], list[list[Any]]]:
    """The name of the largest visible sheet, the names of the others that hold anything, and its rows.

    A cell that holds an error is empty, unless `show_errors` is set.
    """
    try:
        with open_bytes(source) as file, python_calamine.load_workbook(file) as workbook:
            sheets = [
                workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
                for sheet in workbook.sheets_metadata
                if sheet.visible == python_calamine.SheetVisibleEnum.Visible
                and sheet.typ == python_calamine.SheetTypeEnum.WorkSheet
            ]
    except python_calamine.CalamineError as error:
        raise InputError(f"The workbook cannot be read: {error}", "file") from error
    sheets = [sheet for sheet in sheets if sheet.height]
    if not sheets:
        raise InputError("The workbook is empty.", "file")
    largest = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    check_shape(largest.height, largest.width)
    others = [sheet.name for sheet in sheets if sheet is not largest]
    return largest.name, others, largest.to_python(preserve_errors=show_errors)


def _as_arrow(cells: tuple[Any, ...], decimal: str | None) -> pa.ChunkedArray:
    if all(type(cell) in (float, int) or cell == "" for cell in cells):
        return pa.chunked_array([[None if cell == "" else float(cell) for cell in cells]], pa.float64())
    # Among text, write true numbers with the decimal mark that the text uses.
    labels = [
        label_of(cell).replace(".", decimal or ".") if type(cell) is float else str(cell) for cell in cells
    ]
    return pa.chunked_array([labels], pa.string())
