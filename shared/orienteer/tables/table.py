"""A table as typed, encoded columns."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

MISSING = 255
"""The code of a missing cell in a prepared categorical column."""


@dataclass(frozen=True)
class Column:
    name: str
    kind: str
    """After `prepare`: "categorical" or "numeric"."""
    values: NDArray[Any]
    """After `prepare`: uint8 indices into `states` or MISSING if categorical; float64 or NaN if numeric."""
    states: tuple[str, ...] = ()
    """Every state occurs, and their order does not depend on the order of the rows."""
    cuts: tuple[float, ...] = ()
    """The inner edges of the bins, where a numeric column was binned."""
    copy_of: str | None = None
    """The first column by name that holds the same information, if that is another one."""


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    rows: int
    warnings: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]
