"""A pandas or Arrow table as typed, encoded columns."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from orienteer.errors import InputError
from orienteer.tables.limits import check_shape
from orienteer.tables.names import column_names
from orienteer.tables.reading.kinds import days, from_labels, from_numbers
from orienteer.tables.table import Column, Table
from orienteer.threads import parallel_map

_LARGE = 50_000


def from_frame(frame: pd.DataFrame) -> Table:
    """The frame's columns, each with its kind. The frame is left as it is, and its index is ignored."""
    return from_columns(column_names(frame.columns.tolist()), [cells for _, cells in frame.items()])


def from_columns(names: list[str], cells: list[Any], decimal: str | None = None) -> Table:
    """A table of pandas Series or Arrow arrays. It empties `cells` as it goes, to free their memory."""
    rows = len(cells[0]) if cells else 0
    if not rows:
        raise InputError("The table has no rows.", "file")
    check_shape(rows, len(names))

    def convert(index: int) -> Column:
        column, cells[index] = cells[index], None
        if isinstance(column, pd.Series):
            return _from_series(names[index], column)
        if rows > _LARGE:  # or Arrow keeps the memory of the columns that are done
            pa.default_memory_pool().release_unused()
        return _from_arrow(names[index], column, decimal)

    indices = range(len(names))
    return Table(tuple(parallel_map(convert, indices) if rows > _LARGE else map(convert, indices)), rows)


def _from_series(name: str, series: pd.Series) -> Column:
    cells = series.array
    if isinstance(cells, pd.Categorical):
        categories = list(map(label_of, cells.categories.tolist()))
        return from_labels(name, cells.codes, categories, declared=True, in_order=bool(cells.ordered))
    if isinstance(cells, pd.arrays.ArrowExtensionArray):
        return _from_arrow(name, cells.__arrow_array__(), None)
    dtype = series.dtype
    if dtype.kind == "b":
        return from_labels(name, series.to_numpy(np.int8, na_value=-1), ["False", "True"])
    if dtype.kind in "iuf":
        plain = isinstance(dtype, np.dtype)
        return from_numbers(name, series.to_numpy() if plain else series.to_numpy(float, na_value=np.nan))
    if dtype.kind == "M":
        return Column(name, "date", days(series))
    if dtype.kind == "m":
        return from_numbers(name, series.dt.total_seconds().to_numpy())
    try:
        codes, labels = pd.factorize(series.to_numpy())
    except TypeError:  # lists and dictionaries cannot be hashed
        return Column(name, "text", np.empty(0))
    decimal = "." if any(isinstance(label, float) for label in labels) else None
    return from_labels(name, codes, list(map(label_of, labels)), decimal)


def label_of(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _from_arrow(name: str, cells: pa.ChunkedArray, decimal: str | None) -> Column:
    kind = cells.type
    if kind in (pa.string(), pa.large_string(), pa.string_view()):
        cells = cells.dictionary_encode()
    elif pa.types.is_floating(kind) or pa.types.is_integer(kind):
        return from_numbers(name, cells.combine_chunks().to_numpy(zero_copy_only=False))
    elif pa.types.is_decimal(kind):
        return from_numbers(name, cells.cast(pa.float64()).to_numpy())
    elif pa.types.is_nested(kind):
        return Column(name, "text", np.empty(0))
    elif not pa.types.is_dictionary(kind):
        return _from_series(name, cells.to_pandas(date_as_object=False))
    encoded = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    codes = encoded.indices.cast(pa.int32()).fill_null(-1) if encoded.null_count else encoded.indices
    labels = ["" if label is None else label_of(label) for label in encoded.dictionary.to_pylist()]
    return from_labels(name, codes.to_numpy(), labels, decimal)
