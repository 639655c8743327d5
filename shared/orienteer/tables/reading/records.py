"""Reads JSON Lines, and JSON that is a list of records."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.json

from orienteer.errors import InputError
from orienteer.tables.limits import MAX_LINE_LENGTH, check_shape
from orienteer.tables.names import column_names
from orienteer.tables.reading.frames import from_columns, from_frame
from orienteer.tables.reading.sources import Source, open_arrow, open_text
from orienteer.tables.table import Table

_ARROW_TYPES = {bool: pa.bool_(), int: pa.float64(), float: pa.float64(), str: pa.string()}


def read_records(source: Source, encoding: str, is_list: bool) -> Table:
    regular = None if is_list else _read_regular(source, encoding)
    if regular is not None:
        table = from_columns(column_names(regular.column_names), regular.columns)
    else:
        records = list(_records(source, encoding, is_list))
        check_shape(len(records), len({key for record in records for key in record}))
        table = from_frame(pd.DataFrame(records, dtype=object))
    return replace(table, source={"format": "json" if is_list else "json-lines"})


def parse_json(text: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(
            f"Line {line} is not valid JSON: {error.msg} at column {error.colno}.", "file"
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError("The JSON is nested too deeply, or holds too long a number.", "file") from error


def _read_regular(source: Source, encoding: str) -> pa.Table | None:
    """The fast way, for lines whose keys and types are those of the first ones."""
    types: dict[str, Any] = {}
    for record in islice(_records(source, encoding, is_list=False), 200):
        for key, value in record.items():
            types[key] = types.get(key) or _ARROW_TYPES.get(type(value))
    check_shape(0, len(types))
    if encoding != "utf_8":
        return None
    try:
        schema = pa.schema({key: kind or pa.string() for key, kind in types.items()})
        with open_arrow(source) as file:
            return pyarrow.json.read_json(
                file,
                pyarrow.json.ReadOptions(block_size=MAX_LINE_LENGTH),
                pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
            )
    except pa.ArrowInvalid:
        return None


def _records(source: Source, encoding: str, is_list: bool) -> Iterator[dict[str, Any]]:
    with open_text(source, encoding) as file:
        lines = (
            (number, parse_json(line.rstrip(), number)) for number, line in enumerate(file, 1) if line.strip()
        )
        for number, record in enumerate(parse_json(file.read()), 1) if is_list else lines:
            if not isinstance(record, dict):
                raise InputError(
                    f"Record {number} must be a JSON object, with a key for each column.", "file"
                )
            yield record
