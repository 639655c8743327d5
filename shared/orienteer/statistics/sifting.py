"""Tests one variable against many others at once, all given the same variables.

G squared is a sum over the strata of the given variables, and no stratum lowers it. Most tests find a
dependence, and the few largest strata are enough to show it. So strata are made one at a time, commonest
states first, and a test is dropped as soon as its sum reaches the critical value.
"""

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats, Integers, Nodes
from orienteer.compiled import Record, bare_kernel, borrowing_kernel
from orienteer.statistics.bitsets import Words, count_common, count_rows, empty_bitsets, lowest_bit
from orienteer.statistics.independence import (
    Criterion,
    all_categorical,
    classical_degrees,
    critical_value,
    independent,
    prepare_tests,
)
from orienteer.statistics.observations import LOG, Observations, Scratch

MOST_GIVEN, MOST_STATES = 16, 32
MOST_STRATA, CELLS_A_ROW = 1000, 8
"""Past any of these four, a test is left to `independent`, which counts only the cells that occur."""

RANK, REMAINING = range(2)
STATE, SIZE, LEFT = range(3)


class Sieve(Record):
    """One thread's means of testing."""

    data: Observations
    scratch: Scratch
    criterion: Criterion
    commonest: Nodes
    """Each variable's rows of `categories.bits`, from its commonest state to its rarest."""
    bits: Words
    """The rows of the stratum at each depth, and then those of its cells."""
    depths: Integers
    """At each depth: the RANK of the next state to try, and the REMAINING rows that those can hold."""
    cells: Integers
    """For the stratum's cells: their STATE, their SIZE and the rows LEFT to count."""
    rows: NDArray[np.uint32]
    """The stratum's rows, and the place of each one's cell in the `table`."""
    table: NDArray[np.uint32]
    shortfalls: Floats
    """For each open test, what half of G squared still lacks to show a dependence."""
    allowance: Floats
    """One number, from which each test takes about the nanoseconds that it cost."""


def new_sieve(data: Observations, scratch: Scratch, criterion: Criterion) -> Sieve:
    categories, bits = data.categories, empty_bitsets(MOST_GIVEN + 1 + MOST_STATES, data.rows)
    owners = np.arange(len(categories.states)).repeat(categories.states)
    bits[0, : data.rows // 64] = ~np.uint64(0)
    bits[0, data.rows // 64 :][:1] = (1 << data.rows % 64) - 1
    return Sieve(
        data,
        scratch,
        criterion,
        np.lexsort((-count_rows(categories.bits), owners)),
        bits,
        np.empty((2, MOST_GIVEN + 1), np.int64),
        np.empty((3, MOST_STATES), np.int64),
        np.empty((2, data.rows), np.uint32),
        np.zeros(MOST_STATES**2, np.uint32),
        np.empty(len(categories.states)),
        np.zeros(1),
    )


@bare_kernel
def sift(sieve: Sieve, x: int, given: Nodes, others: Nodes) -> int:
    """Move to the front those of the `others` that are independent of `x`, and give their number."""
    data, criterion, states, strata = sieve.data, sieve.criterion, sieve.data.categories.states, 1.0
    for variable in given:
        strata *= states[variable]
    usual = all_categorical(data, x, given) and not criterion.pearson and not criterion.adjusted
    usual = usual and len(given) <= MOST_GIVEN and strata <= MOST_STRATA and states[x] <= MOST_STATES
    count, prepared = 0, False
    for at in range(len(others)):
        y, shortfall = others[at], np.inf
        if (
            usual
            and 1 < states[y] <= MOST_STATES
            and strata * states[x] * states[y] <= CELLS_A_ROW * data.rows
        ):
            degrees = classical_degrees(data, x, y, given)
            shortfall = critical_value(criterion, degrees) / 2 if degrees else np.inf
        else:
            if not prepared:
                prepare_tests(data, sieve.scratch, x, given)
            prepared = True
            sieve.allowance[0] -= data.rows if states[x] and states[y] else 50 * (len(given) + 1)
            if not independent(data, sieve.scratch, criterion, x, y, given):
                continue
        others[count], sieve.shortfalls[count], count = y, shortfall, count + 1
    return _sift_by_strata(sieve, x, given, others, count) if usual else count


@borrowing_kernel
def _sift_by_strata(sieve: Sieve, x: int, given: Nodes, others: Nodes, count: int) -> int:
    categories, ranks, remaining = sieve.data.categories, sieve.depths[RANK], sieve.depths[REMAINING]
    depth, ranks[0], remaining[0] = 0, 0, sieve.data.rows
    while depth >= 0 and count:
        if depth == len(given):
            count = _add_stratum(sieve, x, sieve.bits[depth], remaining[depth], others, count)
            depth -= 1
        elif remaining[depth] < 2:
            depth -= 1
        else:
            state = categories.bits[sieve.commonest[categories.first[given[depth]] + ranks[depth]]]
            size = count_common(sieve.bits[depth], state)
            ranks[depth], remaining[depth] = ranks[depth] + 1, remaining[depth] - size
            if size > 1:
                _intersect(sieve.bits[depth], state, sieve.bits[depth + 1])
                depth += 1
                ranks[depth], remaining[depth] = 0, size
    return count


@borrowing_kernel
def _add_stratum(sieve: Sieve, x: int, stratum: Words, size: int, others: Nodes, count: int) -> int:
    """Add its part to each open test, and give the number that stay open."""
    categories, cells, found, left = sieve.data.categories, sieve.cells, 0, size
    shared, pass_cost = _term(sieve, size), 4 + len(stratum) // 12
    for state in range(categories.states[x]):
        if left:
            held = count_common(stratum, categories.bits[categories.first[x] + state])
            cells[STATE, found], cells[SIZE, found] = state, held
            found, left, shared = found + (held > 0), left - held, shared - _term(sieve, held)
    sieve.allowance[0] -= (categories.states[x] + 2) * pass_cost
    if found < 2:
        return count
    split, listed, kept = False, False, 0
    for at in range(count):
        y, shortfall = others[at], sieve.shortfalls[at]
        states = categories.states[y]
        by_bits, by_rows = found * (states - 1) * pass_cost, size + found * states
        if shortfall == np.inf:
            pass
        elif by_bits <= by_rows + (0 if listed else (size + 2 * len(stratum)) * 2 // (count - at)):
            for cell in range(0 if split else found - 1):
                state = categories.first[x] + cells[STATE, cell]
                _intersect(stratum, categories.bits[state], sieve.bits[MOST_GIVEN + 1 + cell])
            split, shortfall = True, shortfall - shared - _by_bits(sieve, stratum, size, found, y)
        else:
            if not listed:
                _list_rows(sieve, stratum, x)
            listed, shortfall = True, shortfall - shared - _by_rows(sieve, size, found, y)
        sieve.allowance[0] -= by_bits if by_bits < by_rows else by_rows
        others[kept], sieve.shortfalls[kept], kept = y, shortfall, kept + (shortfall > 0)
    return kept


@borrowing_kernel
def _by_bits(sieve: Sieve, stratum: Words, size: int, found: int, y: int) -> float:
    """The terms of the table's entries, less those of its columns. The last are found by subtraction."""
    categories, cells, total = sieve.data.categories, sieve.cells, 0.0
    for cell in range(found):
        cells[LEFT, cell] = cells[SIZE, cell]
    for state in range(categories.first[y], categories.first[y + 1] - 1):
        rows = categories.bits[state]
        column = count_common(stratum, rows) if size else 0
        if column:
            total, size = total - _term(sieve, column), size - column
            for cell in range(found):
                entry = count_common(sieve.bits[MOST_GIVEN + 1 + cell], rows) if cell < found - 1 else column
                total, column, cells[LEFT, cell] = (
                    total + _term(sieve, entry),
                    column - entry,
                    cells[LEFT, cell] - entry,
                )
    for cell in range(found):
        total += _term(sieve, cells[LEFT, cell])
    return total - _term(sieve, size)


@borrowing_kernel
def _by_rows(sieve: Sieve, size: int, found: int, y: int) -> float:
    """The same, for a stratum whose rows are few beside its table."""
    categories, table, total = sieve.data.categories, sieve.table, 0.0
    codes, rows, places = categories.codes[y], sieve.rows[0], sieve.rows[1]
    for at in range(size):
        table[np.uint32(places[at] + codes[rows[at]])] += 1
    for state in range(categories.states[y]):
        column, terms = 0, 0.0
        for cell in range(found):
            place = np.uint32(sieve.cells[STATE, cell] * MOST_STATES + state)
            column, terms, table[place] = column + table[place], terms + _term(sieve, table[place]), 0
        total += terms - _term(sieve, column)
    return total


@borrowing_kernel
def _list_rows(sieve: Sieve, stratum: Words, x: int) -> None:
    codes, count = sieve.data.categories.codes[x], 0
    for word in range(len(stratum)):
        bits = stratum[word]
        while bits:
            row = word * 64 + lowest_bit(bits)
            sieve.rows[0, count], sieve.rows[1, count] = row, codes[row] * MOST_STATES
            count, bits = count + 1, bits & (bits - np.uint64(1))


@borrowing_kernel
def _intersect(first: Words, second: Words, both: Words) -> None:
    for word in range(len(both)):
        both[word] = first[word] & second[word]


@borrowing_kernel
def _term(sieve: Sieve, count: int) -> float:
    return count * sieve.data.logs[np.uint64(count), LOG]
