"""An expert's guess at the clusters of a table's rows."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from orienteer.errors import InputError
from orienteer.partitions.notation import Labels, Written, factorized, holds_blocks, partition
from orienteer.partitions.sampler.moves import UNPLACED
from orienteer.tables import MISSING, Table, prepare
from orienteer.tables.names import listed, require_known

MAX_BLOCKS = 100


@dataclass(frozen=True)
class Guess:
    labels: Labels
    """Each row's index into `blocks`, or UNPLACED."""
    blocks: list[str]
    column: str | None = None

    def __post_init__(self) -> None:
        if not self.blocks:
            raise InputError("The guess assigns no row.", "guess")
        if len(self.blocks) > MAX_BLOCKS:
            raise InputError(
                f"The guess has {len(self.blocks):,} blocks; the limit is {MAX_BLOCKS}.", "guess"
            )


def read_guess(written: Written, table: Table) -> Guess:
    """From a column's name, one label for each row, or blocks of row numbers."""
    if not names_column(written, table.names):
        return guess_from_partition(written, table.rows)
    try:
        (column,) = prepare(table, [written], {written: "categorical"}, keep=[written]).columns
    except InputError:
        message = f"Column {written!r} cannot be the guess: it has more than {MAX_BLOCKS} different values."
        raise InputError(message, "guess") from None
    as_read = table.columns[table.names.index(written)]
    if as_read.kind == "empty":
        raise InputError(f"Column {written!r} cannot be the guess: it has no values.", "guess")
    codes = (as_read if as_read.kind == "constant" else column).values.astype(np.int32)
    return Guess(np.where(codes == MISSING, UNPLACED, codes), list(column.states), written)


def names_column(written: Written, columns: Collection[str]) -> bool:
    """Text names a column, unless it is no column's name and has the bars of the paper's notation."""
    if not isinstance(written, str) or (written not in columns and "|" in written):
        return False
    require_known(written, columns, "guess", "column")
    return True


def guess_from_partition(written: Written, rows: int) -> Guess:
    """A row is unassigned if its label is missing, or if no block holds it."""
    if isinstance(written, str | Mapping) or not isinstance(written, Collection) or holds_blocks(written):
        given = partition(written, "guess")
        strays = [str(item) for item in given.items if isinstance(item, str) or not 1 <= item <= rows]
        if strays:
            raise InputError(f"The guess names {listed(strays)}, but rows run from 1 to {rows:,}.", "guess")
        labels = np.full(rows, UNPLACED, np.int32)
        used, labels[np.array(given.items) - 1] = np.unique(given.labels, return_inverse=True)
        return Guess(labels, [f"block {number + 1}" for number in range(len(used))])
    if len(written) != rows:
        raise InputError(f"The guess has {len(written):,} labels, but the table has {rows:,} rows.", "guess")
    labels, names = factorized(written, "guess")
    return Guess(labels, [str(name) for name in names])
