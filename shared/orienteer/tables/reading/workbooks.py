"""Reads Excel and OpenDocument workbooks."""

import datetime
from dataclasses import replace
from typing import Any, NamedTuple

import pyarrow as pa
import python_calamine

from orienteer.errors import InputError
from orienteer.tables.limits import HEAD_ROWS, check_shape
from orienteer.tables.names import column_names, listed, require_known
from orienteer.tables.numerals import decimal_mark
from orienteer.tables.reading.frames import from_columns, label_of
from orienteer.tables.reading.layout import find_layout, keep_records
from orienteer.tables.reading.settings import Settings
from orienteer.tables.reading.sources import Source, open_bytes
from orienteer.tables.table import Table


class Sheet(NamedTuple):
    name: str
    others: list[str]
    """The other visible sheets that hold anything."""
    rows: list[list[Any]]
    """From the sheet's first row on. A cell that is merged downwards stands in each of its rows."""
    wide_cells: list[tuple[int, int, int]]
    """The row, the first column and the last column of each cell that is merged sideways."""


def read_workbook(source: Source, settings: Settings) -> Table:
    sheet = read_sheet(source, settings.sheet)
    rows = sheet.rows
    first = next((at for at, row in enumerate(rows) if any(cell != "" for cell in row)), 0)
    head = [list(map(label_of, row)) for row in rows[: first + HEAD_ROWS]]
    header, header_row, body, warnings = find_layout(head, settings)
    for row, left, right in sheet.wide_cells:
        if row >= body and sum(cell != "" for cell in rows[row]) > 1:  # or it is a title or a remark
            rows[row][left : right + 1] = [rows[row][left]] * (right + 1 - left)
    typed = [cell for row in rows[body : body + HEAD_ROWS] for cell in row if isinstance(cell, str)]
    decimal = settings.decimal or decimal_mark(typed)
    columns = [_as_arrow(cells, decimal) for cells in zip(*rows[body:], strict=True)]
    if sheet.others and not settings.sheet:
        warnings.insert(0, f"Read the largest sheet, {sheet.name!r}, and not {listed(sheet.others)}.")
    warnings += keep_records(header, columns) if columns else []
    table = from_columns(column_names(header), columns, decimal)
    read_as = {"format": "workbook", "sheet": sheet.name, "header_row": header_row}
    return replace(table, warnings=tuple(warnings), source=read_as)


def read_sheet(source: Source, name: str | None, show_errors: bool = False) -> Sheet:
    """The named sheet, or else the largest visible one. An error is an empty cell, unless `show_errors`."""
    try:
        with open_bytes(source) as file, python_calamine.load_workbook(file) as workbook:
            if name:
                require_known(name, workbook.sheet_names, "sheet", "sheet")
            sheets = [
                _load(workbook, sheet.name)
                for sheet in workbook.sheets_metadata
                if sheet.typ == python_calamine.SheetTypeEnum.WorkSheet
                and (
                    sheet.name == name if name else sheet.visible == python_calamine.SheetVisibleEnum.Visible
                )
            ]
    except python_calamine.CalamineError as error:
        raise InputError(f"The workbook cannot be read: {error}", "file") from error
    sheets = [sheet for sheet in sheets if sheet.height]
    if not sheets:
        raise InputError(f"The sheet {name!r} is empty." if name else "The workbook is empty.", "file")
    largest = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    top, left = largest.start or (0, 0)
    check_shape(top + largest.height, largest.width)
    rows: list[list[Any]] = [[""] * largest.width] * top + largest.to_python(preserve_errors=show_errors)
    wide_cells = []
    for (first_row, first), (last_row, last) in _merged_ranges(largest):
        if top <= first_row < len(rows) and 0 <= first - left < largest.width:
            for row in range(first_row, min(last_row + 1, len(rows))):
                rows[row][first - left] = rows[first_row][first - left]
                wide_cells += [(row, first - left, min(last - left, largest.width - 1))] * (last > first)
    return Sheet(largest.name, [sheet.name for sheet in sheets if sheet is not largest], rows, wide_cells)


def _load(workbook: python_calamine.CalamineWorkbook, name: str) -> python_calamine.CalamineSheet:
    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    except python_calamine.MergedCellsNotSupported:  # OpenDocument
        return workbook.get_sheet_by_name(name, load_merged_cells=False)


def _merged_ranges(sheet: python_calamine.CalamineSheet) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    try:
        return sheet.merged_cell_ranges
    except python_calamine.MergedCellsNotSupported:  # OpenDocument
        return []


def _as_arrow(cells: tuple[Any, ...], decimal: str | None) -> pa.ChunkedArray:
    if datetime.timedelta in set(map(type, cells)):
        cells = tuple(map(_seconds, cells))
    if all(type(cell) in (float, int) or cell == "" for cell in cells):
        return pa.chunked_array([[None if cell == "" else float(cell) for cell in cells]], pa.float64())
    # Among text, write true numbers with the decimal mark that the text uses.
    labels = [
        label_of(cell).replace(".", decimal or ".") if type(cell) is float else str(cell) for cell in cells
    ]
    return pa.chunked_array([labels], pa.string())


def _seconds(cell: Any) -> Any:
    """Among durations, one of under a day may be formatted as a time of day."""
    if isinstance(cell, datetime.time):
        cell = datetime.datetime.combine(datetime.date.min, cell) - datetime.datetime.min
    return cell.total_seconds() if isinstance(cell, datetime.timedelta) else cell
