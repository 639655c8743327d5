"""The one reader of users' tables."""

import re
from dataclasses import replace

import pyarrow as pa

from orienteer.errors import InputError
from orienteer.tables.limits import MAX_UNPACKED_BYTES, check_shape, check_size
from orienteer.tables.names import column_names
from orienteer.tables.reading.delimited import read_delimited
from orienteer.tables.reading.frames import from_columns
from orienteer.tables.reading.records import read_records
from orienteer.tables.reading.sources import Source, binary_format, open_arrow, text_start, unpacked
from orienteer.tables.reading.workbooks import read_workbook
from orienteer.tables.table import Table

# A remark above JSON must end in an error about JSON, and not in a table of braces.
_JSON_START = re.compile(r'((//|#|`).*\n)*(\{\s*["}]|\[\s*[{\[\]])')


def read_table(source: Source, name: str | None = None) -> Table:
    """Read CSV, TSV, a workbook, Parquet or JSON Lines, plain or compressed.

    The content decides the format. `name` is what messages call the file.
    """
    with unpacked(source, name, MAX_UNPACKED_BYTES) as content:
        match binary_format(content):
            case "parquet":
                return _read_parquet(content)
            case "workbook":
                return read_workbook(content)
        encoding, start = text_start(content)
        if _JSON_START.match(start):
            return read_records(content, encoding, is_list=start[0] == "[")
        return read_delimited(content, encoding)


def _read_parquet(source: Source) -> Table:
    import pyarrow.parquet  # slow to load

    try:
        with open_arrow(source) as file:
            metadata = pyarrow.parquet.read_metadata(file)
            check_shape(metadata.num_rows, metadata.num_columns)
            groups = map(metadata.row_group, range(metadata.num_row_groups))
            check_size(sum(group.total_byte_size for group in groups), MAX_UNPACKED_BYTES)
            schema = metadata.schema.to_arrow_schema()
            fields = [field for field in schema if not field.name.startswith("__index_level_")]
            names = column_names(field.name for field in fields)
            # Text stays in the file's dictionaries, which is faster and far smaller.
            texts = [field.name for field in fields if field.type in (pa.string(), pa.large_string())]
            parquet = pyarrow.parquet.ParquetFile(file, metadata=metadata, read_dictionary=texts)
            columns = parquet.read([field.name for field in fields]).columns
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError) as error:
        raise InputError(f"The Parquet file cannot be read: {error}", "file") from error
    for at, field in enumerate(fields):
        if pa.types.is_dictionary(field.type):  # its writer declared it categorical
            columns[at] = columns[at].to_pandas()
    return replace(from_columns(names, columns), source={"format": "parquet"})
