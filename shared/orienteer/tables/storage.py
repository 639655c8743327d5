"""A table as stored: one line of JSON that describes the columns, then the bytes of each in turn."""

import json
import os
from collections.abc import Collection
from typing import IO, Any
from zlib import crc32

import numpy as np

from orienteer.errors import InputError
from orienteer.tables.reading.orders import find_order
from orienteer.tables.table import Column, Table

VERSION = 2
_CUT_SHORT = "The stored dataset is cut short."


def save_table(table: Table, file: IO[bytes]) -> None:
    cells = [column.values.view(np.uint8).data if len(column.values) else b"" for column in table.columns]
    columns = [
        {**vars(column), "values": {"dtype": column.values.dtype.str, "bytes": len(data), "crc": crc32(data)}}
        for column, data in zip(table.columns, cells, strict=True)
    ]
    header = {"columns": columns, "rows": table.rows, "warnings": table.warnings, "source": table.source}
    file.write(json.dumps({"version": VERSION, **header}).encode() + b"\n")
    for data in cells:
        file.write(data)


def load_table(file: IO[bytes], names: Collection[str] | None = None) -> Table:
    """The table or, without reading the rest, just the columns in `names`.

    A file that is cut short raises EOFError, and one that is otherwise damaged ValueError.
    """
    line = file.readline()
    if not line.endswith(b"\n"):
        raise EOFError(_CUT_SHORT)
    try:
        header = json.loads(line)
        if header["version"] > VERSION:
            raise InputError("The dataset was stored by a later release of Orienteer.", "dataset")
        columns = []
        for column in header["columns"]:
            if names is None or column["name"] in names:
                columns.append(_load_column(file, **column))
            else:
                file.seek(column["values"]["bytes"], os.SEEK_CUR)
        return Table(tuple(columns), header["rows"], tuple(header["warnings"]), header["source"])
    except (KeyError, TypeError) as error:
        raise ValueError(f"The stored dataset's header is damaged: {error!r}") from error


def _load_column(file: IO[bytes], values: dict[str, Any], **fields: Any) -> Column:
    cells = file.read(values["bytes"])
    if len(cells) != values["bytes"]:
        raise EOFError(_CUT_SHORT)
    if "crc" in values and crc32(cells) != values["crc"]:
        raise ValueError(f"The stored column {fields['name']!r} is damaged.")
    fields = {key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()}
    if "ordered" not in fields:  # version 1, whose states stay in the order that they were stored in
        fields["ordered"] = find_order(fields["states"]) == list(range(len(fields["states"])))
    return Column(values=np.frombuffer(cells, values["dtype"]), **fields)
