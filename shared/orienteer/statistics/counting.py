"""Contingency tables that hold only the cells that occur, so their size never exceeds the number of rows.

`stratify` splits the rows into cells by some variables; `tally` then crosses those cells with one more
variable, and can be repeated for many. While cells are few, each is a bitset and counting is AND and
popcount. Past that, each row holds the number of its cell and counting is one pass over the rows.

The last split is the dearest, and often only its counts are wanted. So its rows are dealt out when needed.
"""

import numpy as np
from numpy.typing import NDArray

from orienteer.compiled import Record, bare_kernel, borrowing_kernel
from orienteer.statistics.bitsets import Words, count_common, empty_bitsets, lowest_bit, set_bits

MAX_BITSET_CELLS = 192
MAX_BITSET_COUNTS = 512
"""About as many intersections as take the time of one pass over the rows."""

NO_VARIABLE = -1
GROUP, STATE, SIZE = range(3)
CELLS, DEALT, PENDING, HALF, AS_BITS, AS_NUMBERS = range(6)


class Categories(Record):
    codes: NDArray[np.uint8]
    """Variable by row. Unused for a numeric variable."""
    states: NDArray[np.int64]
    """Each variable's number of states, or 0 if it is numeric. A last 0 stands for NO_VARIABLE."""
    first: NDArray[np.int64]
    """Where each variable's states start in `bits`."""
    bits: Words


class Strata(Record):
    """One thread's scratch space for counting."""

    cells: NDArray[np.uint32]
    """For each cell: the GROUP (cell) it was split from, the STATE of the variable that split it, its SIZE.
    """
    entries: NDArray[np.uint32]
    """The same for the last tally, whose groups are the cells."""
    groups: NDArray[np.uint32]
    """Room for each group's SIZE, and its number of cells in place of a STATE."""
    bits: Words
    """Two halves: the cells' bitsets, and room for the next split's."""
    cell_of_row: NDArray[np.uint32]
    table: NDArray[np.uint32]
    """Room for a dense table. All zero between calls."""
    status: NDArray[np.int64]
    """The number of CELLS, and of those that the rows have been DEALT to before the PENDING variable's split.
    Of these last: the HALF of `bits` in use, and whether they are held AS_BITS and AS_NUMBERS."""


def categories_of(codes: NDArray[np.uint8], states: NDArray[np.int64]) -> Categories:
    first = np.concatenate([[0], states.cumsum()])
    bits = empty_bitsets(int(first[-1]), codes.shape[1])
    if len(bits):
        set_bits(codes, first, bits)
    return Categories(codes, np.append(states, 0), first, bits)


def new_strata(data: Categories) -> Strata:
    # These sizes are worst cases. The system commits only the pages that are touched.
    rows = data.codes.shape[1]
    cells, entries, groups = np.empty((3, rows + 1, 3), np.uint32)
    table = np.zeros(rows * max(1, data.states.max()), np.uint32)
    bits = empty_bitsets(2 * MAX_BITSET_CELLS, rows, zeroed=False)
    cell_of_row = np.empty(64 * bits.shape[1], np.uint32)  # the first cell also holds the padding
    return Strata(cells, entries, groups, bits, cell_of_row, table, np.zeros(16, np.int64))


@bare_kernel
def stratify(data: Categories, strata: Strata, given: NDArray[np.int64], last: int) -> None:
    """Split the rows by the categorical variables among `given`, and then by `last`."""
    status = strata.status
    status[CELLS], status[HALF], status[AS_BITS], status[AS_NUMBERS] = 1, 0, 1, 0
    status[DEALT], status[PENDING] = 1, NO_VARIABLE
    strata.cells[0, SIZE] = data.codes.shape[1]
    strata.bits[0, :] = ~np.uint64(0)
    for at in range(len(given) + 1):
        variable = given[at] if at < len(given) else last
        if data.states[variable]:
            _split(data, strata, variable)


@bare_kernel
def tally(data: Categories, strata: Strata, variable: int) -> int:
    """Cross the cells with `variable`, into `strata.entries`, and return the number of entries."""
    cells, states = strata.status[CELLS], max(data.states[variable], 1)
    if states == 1:
        for cell in range(cells):
            _record(strata.entries, cell, cell, 0, int(strata.cells[cell, SIZE]))
        return cells
    _deal_rows(data, strata)
    if strata.status[AS_BITS] and cells * (states - 1) <= MAX_BITSET_COUNTS:
        return _tally_bits(data, strata, variable)
    _number_rows(strata)
    codes, table, entries, found = data.codes[variable], strata.table, strata.entries, 0
    for row in range(len(codes)):
        table[np.uint64(strata.cell_of_row[row] * states + codes[row])] += 1
    if cells * states <= len(codes):
        for cell in range(cells):
            for state in range(states):
                found = _record(entries, found, cell, state, int(table[cell * states + state]))
                table[cell * states + state] = 0
    else:  # the table is mostly empty, and the rows say where to look
        for row in range(len(codes)):
            cell, state = int(strata.cell_of_row[row]), int(codes[row])
            found = _record(entries, found, cell, state, int(table[cell * states + state]))
            table[cell * states + state] = 0
    return found


@borrowing_kernel
def pool_last(strata: Strata, found: int, states: int) -> None:
    """Sum the entries over the variable that made the last split, for `take_pooled` to read."""
    for entry in range(found):
        group = strata.cells[strata.entries[entry, GROUP], GROUP]
        strata.table[group * np.uint32(states) + strata.entries[entry, STATE]] += strata.entries[entry, SIZE]


@borrowing_kernel
def take_pooled(strata: Strata, entry: int, states: int) -> int:
    """The sum that this entry went into, the first time it is asked for, and 0 afterwards."""
    at = strata.cells[strata.entries[entry, GROUP], GROUP] * np.uint32(states) + strata.entries[entry, STATE]
    total, strata.table[at] = strata.table[at], 0
    return total


@borrowing_kernel
def _record(entries: NDArray[np.uint32], found: int, cell: int, state: int, count: int) -> int:
    entries[found, GROUP], entries[found, STATE], entries[found, SIZE] = cell, state, count
    return found + (count > 0)


@borrowing_kernel
def _tally_bits(data: Categories, strata: Strata, variable: int) -> int:
    first, last_state, found = data.first[variable], data.states[variable] - 1, 0
    for cell in range(strata.status[CELLS]):
        rows, remaining = strata.bits[strata.status[HALF] + cell], int(strata.cells[cell, SIZE])
        for state in range(last_state):
            count = count_common(rows, data.bits[first + state])
            found = _record(strata.entries, found, cell, state, count)
            remaining -= count
        found = _record(strata.entries, found, cell, last_state, remaining)
    return found


@bare_kernel
def fill_examples(data: Categories, strata: Strata, rows: NDArray[np.int64]) -> None:
    """One row of each cell, straight after `stratify` by at least one category."""
    status, cells = strata.status, strata.cells
    if status[AS_BITS]:
        for cell in range(status[CELLS]):
            group, word = strata.bits[status[HALF] + cells[cell, GROUP]], 0
            state = data.bits[data.first[status[PENDING]] + cells[cell, STATE]]
            while not group[word] & state[word]:
                word += 1
            rows[cell] = 64 * word + lowest_bit(group[word] & state[word])
    else:
        _deal_rows(data, strata)
        for row in range(data.codes.shape[1]):
            rows[strata.cell_of_row[row]] = row


@bare_kernel
def _split(data: Categories, strata: Strata, variable: int) -> None:
    _deal_rows(data, strata)  # `tally` would not, for a variable of one state
    found = tally(data, strata, variable)
    for entry in range(found):
        for field in range(3):
            strata.cells[entry, field] = strata.entries[entry, field]
    strata.status[CELLS], strata.status[PENDING] = found, variable


@bare_kernel
def _deal_rows(data: Categories, strata: Strata) -> None:
    """Put each row in its cell, if the last split has only been counted."""
    status, cells = strata.status, strata.cells
    variable, count = status[PENDING], status[CELLS]
    if variable == NO_VARIABLE:
        return
    if status[AS_BITS] and count <= MAX_BITSET_CELLS:
        half = MAX_BITSET_CELLS - status[HALF]
        for cell in range(count):
            group = strata.bits[status[HALF] + cells[cell, GROUP]]
            state, part = data.bits[data.first[variable] + cells[cell, STATE]], strata.bits[half + cell]
            for word in range(len(part)):
                part[word] = group[word] & state[word]
        status[HALF], status[AS_NUMBERS] = half, 0
    else:
        _number_rows(strata)
        codes, states, table = data.codes[variable], data.states[variable], strata.table
        for cell in range(count):
            table[cells[cell, GROUP] * states + cells[cell, STATE]] = cell
        for row in range(len(codes)):
            strata.cell_of_row[row] = table[np.uint64(strata.cell_of_row[row] * states + codes[row])]
        for cell in range(count):
            table[cells[cell, GROUP] * states + cells[cell, STATE]] = 0
        status[AS_BITS] = 0
    status[DEALT], status[PENDING] = count, NO_VARIABLE


@bare_kernel
def _number_rows(strata: Strata) -> None:
    """Make sure that each row holds the number of its cell."""
    if strata.status[AS_NUMBERS]:
        return
    for cell in range(strata.status[DEALT]):
        rows = strata.bits[strata.status[HALF] + cell]
        for word in range(len(rows)):
            bits = rows[word]
            while bits:
                strata.cell_of_row[word * 64 + lowest_bit(bits)] = cell
                bits &= bits - np.uint64(1)
    strata.status[AS_NUMBERS] = 1
