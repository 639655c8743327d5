"""A table as stored: one line of JSON that describes the columns, then the bytes of each in turn."""

import json
import os
from collections.abc import Collection
from typing import IO, Any

import numpy as np

from orienteer.errors import InputError
from orienteer.tables.reading.orders import find_order
from orienteer.tables.table import Column, Table

VERSION = 2


def save_table(table: Table, file: IO[bytes]) -> None:
    columns = [
        {**vars(column), "values": {"dtype": column.values.dtype.str, "bytes": column.values.nbytes}}
        for column in table.columns
    ]
    file.write(json.dumps({"version": VERSION, **vars(table), "columns": columns}).encode() + b"\n")
    for column in table.columns:
        file.write(column.values.data.cast("B") if len(column.values) else b"")


def load_table(file: IO[bytes], names: Collection[str] | None = None) -> Table:
    """The table or, without reading the rest, just the columns in `names`."""
    header = json.loads(file.readline())
    if header["version"] > VERSION:
        raise InputError("The dataset was stored by a later release of Orienteer.", "dataset")
    columns = []
    for column in header["columns"]:
        if names is None or column["name"] in names:
            columns.append(_load_column(file, **column))
        else:
            file.seek(column["values"]["bytes"], os.SEEK_CUR)
    return Table(tuple(columns), header["rows"], tuple(header["warnings"]), header["source"])


def _load_column(file: IO[bytes], values: dict[str, Any], **fields: Any) -> Column:
    cells = file.read(values["bytes"])
    if len(cells) != values["bytes"]:
        raise OSError("The stored dataset is cut short.")
    fields = {key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()}
    if "ordered" not in fields:  # version 1, whose states stay in the order that they were stored in
        fields["ordered"] = find_order(fields["states"]) == list(range(len(fields["states"])))
    return Column(values=np.frombuffer(cells, values["dtype"]), **fields)
