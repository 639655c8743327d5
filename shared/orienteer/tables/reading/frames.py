"""A pandas or Arrow table as typed, encoded columns."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from orienteer.errors import InputError
from orienteer.tables.limits import check_shape
from orienteer.tables.names import column_names
from orienteer.tables.reading.dates import days
from orienteer.tables.reading.kinds import from_labels, from_numbers
from orienteer.tables.table import Column, Table
from orienteer.threads import parallel_map

_LARGE = 50_000


Tabular = Any
"""A Table, a pandas or polars DataFrame, anything else that offers an Arrow stream, or a NumPy array."""


def from_frame(frame: Tabular) -> Table:
    """The frame's columns, each with its kind. The frame is left as it is, and its index is ignored.

    Args:
        frame: A pandas or polars DataFrame, an Arrow table, or a NumPy array. The columns of a plain
            two-dimensional array are called "column 1", "column 2" and so on.

    Raises:
        InputError: It is none of those, has no rows or two columns of one name, or is past a limit.

    Example:
        >>> from_frame(pd.DataFrame({"size": ["large", "small", "medium"] * 2})).columns[0].states
        ('small', 'medium', 'large')
    """
    return as_table(frame)


def as_table(data: Tabular, only: Collection[str] | None = None) -> Table:
    """`data` as a Table. Where it has to be converted, the columns that are not in `only` are spared."""
    if isinstance(data, Table):
        return data
    header, cells = columns_of(data)
    names = column_names(header)
    wanted = [at for at, name in enumerate(names) if only is None or name in only]
    if only is not None and len(wanted) < len(only):  # the caller's message can then suggest a name
        wanted = list(range(len(names)))
    return from_columns([names[at] for at in wanted], [cells[at] for at in wanted], parsed=False)


def columns_of(data: Tabular) -> tuple[list[Any], list[Any]]:
    """The header, and the columns as NumPy, pandas or Arrow arrays."""
    if isinstance(data, np.ndarray) and data.ndim == (1 if data.dtype.names else 2):
        data = pd.DataFrame(data, columns=data.dtype.names or column_names([""] * data.shape[1]))
    if isinstance(data, pd.DataFrame):
        # `items` makes a Series of each column, which takes longer than all the rest of reading it.
        return data.columns.tolist(), list(data._iter_column_arrays())
    if hasattr(data, "__arrow_c_stream__"):
        try:
            arrow = pa.table(data)
        except pa.ArrowInvalid as error:
            raise InputError(f"This {type(data).__name__} is not a table: {error}", "table") from error
        return arrow.column_names, arrow.columns
    raise InputError(
        "A table must be a pandas or polars DataFrame, an Arrow table or a two-dimensional NumPy array, "
        f"not this {type(data).__name__}.",
        "table",
    )


def from_columns(
    names: list[str], cells: list[Any], decimal: str | None = None, parsed: bool = True
) -> Table:
    """A table of NumPy, pandas or Arrow arrays. It empties `cells` as it goes, to free their memory."""
    rows = len(cells[0]) if cells else 0
    if not rows:
        raise InputError("The table has no rows.", "file")
    check_shape(rows, len(names))

    def convert(index: int) -> Column:
        column, cells[index] = cells[index], None
        if not isinstance(column, pa.ChunkedArray):
            return _from_pandas(names[index], column)
        if rows > _LARGE:  # or Arrow keeps the memory of the columns that are done
            pa.default_memory_pool().release_unused()
        return _from_arrow(names[index], column, decimal, parsed)

    indices = range(len(names))
    return Table(tuple(parallel_map(convert, indices) if rows > _LARGE else map(convert, indices)), rows)


def _from_pandas(name: str, cells: Any) -> Column:
    dtype = cells.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return from_labels(
            name, cells.codes, categories_of(cells), declared=True, in_order=bool(dtype.ordered)
        )
    if isinstance(cells, np.ndarray) and dtype.kind in "iuf":
        return from_numbers(name, cells)
    if isinstance(cells, pd.arrays.ArrowExtensionArray):
        return _from_arrow(name, cells.__arrow_array__(), None)
    if dtype.kind == "b":
        codes = cells.view(np.int8) if isinstance(cells, np.ndarray) else cells.to_numpy(np.int8, na_value=-1)
        return from_labels(name, codes, ["False", "True"])
    series = pd.Series(cells, dtype=dtype, copy=False)
    if dtype.kind in "iuf":
        return from_numbers(name, series.to_numpy(float, na_value=np.nan))
    if isinstance(dtype, pd.PeriodDtype):
        return Column(name, "date", days(series.dt.to_timestamp()))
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


def array_of(cells: pa.ChunkedArray) -> Any:
    """An Arrow column as pandas would hold it."""
    return columns_of(cells.to_pandas(date_as_object=False).to_frame())[1][0]


def categories_of(cells: pd.Categorical) -> list[str]:
    categories = cells.categories.array
    if isinstance(categories, pd.arrays.ArrowStringArray):  # pandas' own `tolist` is far slower
        return list(categories.__arrow_array__().to_pylist())
    return list(map(label_of, cells.categories.tolist()))


def label_of(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _from_arrow(name: str, cells: pa.ChunkedArray, decimal: str | None, parsed: bool = False) -> Column:
    """Text that was `parsed` from a file comes in dictionaries. Other dictionaries declare categories."""
    kind, declared, in_order = cells.type, False, False
    if kind in (pa.string(), pa.large_string(), pa.string_view()):
        cells = cells.dictionary_encode()
    elif pa.types.is_floating(kind) or pa.types.is_integer(kind):
        return from_numbers(name, cells.combine_chunks().to_numpy(zero_copy_only=False))
    elif pa.types.is_decimal(kind):
        return from_numbers(name, cells.cast(pa.float64()).to_numpy())
    elif pa.types.is_nested(kind):
        return Column(name, "text", np.empty(0))
    elif pa.types.is_dictionary(kind):
        declared, in_order = not parsed, kind.ordered
    else:
        return _from_pandas(name, array_of(cells))
    encoded = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    codes = encoded.indices.cast(pa.int32()).fill_null(-1) if encoded.null_count else encoded.indices
    labels = ["" if label is None else label_of(label) for label in encoded.dictionary.to_pylist()]
    return from_labels(name, codes.to_numpy(), labels, decimal, declared, in_order)
