"""Reads a Parquet file or a folder of them, and packs a table in memory as one for uploading."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from orienteer.errors import InputError
from orienteer.tables.limits import MAX_UNPACKED_BYTES, check_shape, check_size
from orienteer.tables.names import column_names
from orienteer.tables.reading.frames import (
    Tabular,
    array_of,
    categories_of,
    columns_of,
    from_columns,
    label_of,
)
from orienteer.tables.reading.sources import Source, open_arrow
from orienteer.tables.table import Table

_FAULTS = (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError, OSError)


def read_parquet(source: Source) -> Table:
    import pyarrow.parquet  # slow to load

    if isinstance(source, Path) and source.is_dir():
        whole = _read_folder(source)
        table = from_columns(column_names(whole.column_names), whole.columns, parsed=False)
        return replace(table, source={"format": "parquet"})
    try:
        with open_arrow(source) as file:
            metadata = pyarrow.parquet.read_metadata(file)
            _check_limits([metadata])
            fields = _own(metadata.schema.to_arrow_schema())
            names = column_names(field.name for field in fields)
            # Text stays in the file's dictionaries, which is faster and far smaller.
            texts = [field.name for field in fields if field.type in (pa.string(), pa.large_string())]
            parquet = pyarrow.parquet.ParquetFile(file, metadata=metadata, read_dictionary=texts)
            columns = parquet.read([field.name for field in fields]).columns
    except _FAULTS as error:
        raise InputError(f"The Parquet file cannot be read: {error}", "file") from error
    for at, field in enumerate(fields):
        if pa.types.is_dictionary(field.type):  # its writer declared it categorical
            columns[at] = array_of(columns[at])
    return replace(from_columns(names, columns), source={"format": "parquet"})


def _read_folder(folder: Path) -> pa.Table:
    """Folders such as year=2030 become columns. A column that only some files have is missing in the rest."""
    import pyarrow.dataset

    try:
        parts = pyarrow.dataset.dataset(folder, format="parquet", partitioning="hive")
        files = list(parts.get_fragments())
        if not files:
            raise InputError(f"The folder {folder.name!r} holds no Parquet files.", "file")
        _check_limits([file.metadata for file in files])
        schemas = [*(file.physical_schema for file in files), parts.schema]
        schema = pa.unify_schemas(schemas, promote_options="permissive")
        whole = pyarrow.dataset.dataset(folder, schema, format="parquet", partitioning="hive")
        return whole.to_table(columns=[field.name for field in _own(schema)])
    except _FAULTS as error:
        raise InputError(f"The folder {folder.name!r} cannot be read as Parquet: {error}", "file") from error


def _own(schema: pa.Schema) -> list[pa.Field]:
    return [field for field in schema if not field.name.startswith("__index_level_")]


def _check_limits(files: list[Any]) -> None:
    check_shape(sum(file.num_rows for file in files), max(file.num_columns for file in files))
    groups = (file.row_group(at) for file in files for at in range(file.num_row_groups))
    check_size(sum(group.total_byte_size for group in groups), MAX_UNPACKED_BYTES)


def as_parquet(data: Tabular | Path) -> bytes:
    """A table in memory, or a folder of Parquet files, as one file that reads as `from_frame` would."""
    import pyarrow.parquet

    header, columns = columns_of(_read_folder(data) if isinstance(data, Path) else data)
    file = io.BytesIO()
    pyarrow.parquet.write_table(pa.table(list(map(_storable, columns)), column_names(header)), file)
    return file.getvalue()


def _storable(cells: Any) -> Any:
    """Parquet holds no intervals or mixed objects, and keeps categories only if they are text."""
    if isinstance(cells, pa.ChunkedArray):
        if not pa.types.is_dictionary(cells.type):
            return cells
        cells = array_of(cells)
    if isinstance(cells, pd.Categorical):
        indices, labels = pa.array(cells.codes, mask=cells.codes < 0), categories_of(cells)
        return pa.DictionaryArray.from_arrays(indices, pa.array(labels, pa.string()), ordered=cells.ordered)
    series = pd.Series(cells, dtype=cells.dtype, copy=False)
    if cells.dtype.kind == "O" and not isinstance(cells, pd.arrays.ArrowExtensionArray):
        return pa.array(
            series.astype(object).map(label_of, na_action="ignore"), pa.string(), from_pandas=True
        )
    return pa.array(series)
