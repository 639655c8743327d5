"""The one reader of users' tables."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from orienteer.errors import InputError
from orienteer.tables.choices import Choices
from orienteer.tables.limits import MAX_UNPACKED_BYTES
from orienteer.tables.preparation import corrected
from orienteer.tables.reading.delimited import read_delimited
from orienteer.tables.reading.packages import is_arff, read_arff, read_package_file
from orienteer.tables.reading.parquet import read_parquet
from orienteer.tables.reading.records import read_records
from orienteer.tables.reading.settings import ReadingSchema, Settings
from orienteer.tables.reading.sources import Source, as_source, binary_format, text_start, unpacked
from orienteer.tables.reading.workbooks import read_workbook
from orienteer.tables.table import Table
from orienteer.validation import load

# A remark above JSON must end in an error about JSON, and not in a table of braces.
_JSON_START = re.compile(r'((//|#|`).*\n)*(\{\s*["}]|\[\s*[{\[\]])')
_SCHEMA = ReadingSchema()


def read_table(source: Source | str, name: str | None = None, **options: Any) -> Table:
    """Read CSV, TSV, a workbook, Parquet, JSON Lines, Stata, SPSS, SAS or ARFF, plain or compressed.

    Args:
        source: A file, a folder of Parquet files, or a file's bytes. The content decides the format.
        name: What messages call the file.
        **options: `header_row`, `names`, `encoding`, `sheet`, `decimal`, `kinds` and `missing`.

    Raises:
        InputError: The file is unreadable, ambiguous or past a limit, or an option does not fit it.

    Example:
        >>> read_table(b"north,3\\nsouth,4\\n", names=["site", "shift"]).names
        ['site', 'shift']
    """
    settings = Settings(**load(_SCHEMA, options))
    table = _read(as_source(source), name, settings)
    if table.source["format"] not in ("csv", "workbook") and (
        settings.names or settings.header_row is not None
    ):
        option = "names" if settings.names else "header_row"
        raise InputError(
            f"`{option}` is for CSV files and workbooks. This file names its own columns.", option
        )
    if settings.kinds is None and settings.missing is None:
        return table
    changed = corrected(table, Choices(kinds=settings.kinds, missing=settings.missing), find_codes=False)
    return replace(table, columns=changed.columns)


def _read(source: Source, name: str | None, settings: Settings) -> Table:
    if isinstance(source, Path) and source.is_dir():
        return read_parquet(source)
    with unpacked(source, name, MAX_UNPACKED_BYTES, settings.encoding) as content:
        match binary_format(content):
            case "parquet":
                return read_parquet(content)
            case "workbook":
                return read_workbook(content, settings)
            case str(format):
                return read_package_file(content, format, settings.encoding)
        encoding, start = text_start(content, settings.encoding)
        if _JSON_START.match(start):
            return read_records(content, encoding, is_list=start[0] == "[")
        if start[0] in "%@" and is_arff(content, encoding):
            return read_arff(content, encoding)
        return read_delimited(content, encoding, settings)
