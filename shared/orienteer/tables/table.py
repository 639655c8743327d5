"""A table as typed, encoded columns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Mask

MISSING = 255
"""The code of a missing cell in a prepared categorical column."""

SET_ASIDE = {
    "empty": "has no values",
    "constant": "has only one value",
    "identifier": "looks like an identifier",
    "date": "holds dates or times",
    "text": "holds free text or too many different values",
}
"""The kinds of column that learning leaves out, and why."""


@dataclass(frozen=True)
class Column:
    name: str
    kind: str
    """After `prepare`: "categorical" or "numeric". As read, it may also be a key of SET_ASIDE."""
    values: NDArray[Any]
    """After `prepare`: uint8 indices into `states` or MISSING if categorical; float64 or NaN if numeric.

    A column that is set aside holds either form, or keys as UTF-8 bytes, or nothing.
    The array may be read-only.
    """
    states: tuple[str, ...] = ()
    """Every state occurs, and their order does not depend on the order of the rows."""
    cuts: tuple[float, ...] = ()
    """The inner edges of the bins, where a numeric column was binned."""
    copy_of: str | None = None
    """Another column that holds the same information, and is itself no copy."""
    notes: tuple[str, ...] = ()
    """What reading changed or assumed, as warnings for the user."""
    ordered: bool = False
    """Whether `states` run from the least to the most, as ratings, ranges and bins do."""
    codes: tuple[str, ...] = ()
    """The values that stood for a missing cell, beyond those that always do."""
    keeps_codes: bool = False
    """Whether the user said that values such as -999 are real."""
    fixed_kind: bool = False
    """Whether the user chose its kind. It is then never taken for a copy, or merged with others."""
    members: tuple[str, ...] = ()
    """The one-hot columns that it was merged from, in the order of `states`."""

    def with_values(self, values: NDArray[Any]) -> "Column":
        """The same column with other cells. This is several times as fast as `dataclasses.replace`."""
        other = object.__new__(Column)
        vars(other).update(vars(self), values=values)
        return other


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    rows: int
    warnings: tuple[str, ...] = ()
    source: dict[str, Any] = field(default_factory=dict)
    """How the file was read: its format and, where they apply, encoding, separator, sheet and header_row."""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}


def with_one_state(name: str, rows: int, state: str = "any") -> Column:
    """A variable that statements may name, and from which nothing is learned."""
    return Column(name, "categorical", np.zeros(rows, np.uint8), (state,))


def gaps(column: Column) -> Mask:
    """Which of its cells are missing."""
    values = column.values
    if values.dtype.kind == "f":
        return np.asarray(np.isnan(values))
    return np.asarray(values == (b"" if values.dtype.kind == "S" else MISSING))
