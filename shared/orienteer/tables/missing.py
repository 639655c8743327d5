"""Values that stand for a missing cell: those that the user names, and unmistakable codes such as -999."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from orienteer.arrays import Floats, Integers, Mask
from orienteer.tables.choices import Missing
from orienteer.tables.names import listed, tidy
from orienteer.tables.numerals import as_single, as_typed, number_text, parse_number
from orienteer.tables.reading.kinds import from_labels, from_numbers
from orienteer.tables.reading.labels import NA_AS_STATE
from orienteer.tables.table import MISSING, Column

_NINES = re.compile(r"-9+(\.9+)?|99+(\.9+)?")
_SIBLING = re.compile(r"-?(9+[678]|88+|77+)|-[78]")
"""Surveys number their reasons: 99 for no answer, 98 for "don't know". These count only beside nines."""
_AMONG_WORDS = re.compile(r"-99+|9999+")
_GAP_ABOVE = 3
"""A positive code lies this many times the other values' range above them. A cap, such as 99999, does not."""


def without_missing(columns: Sequence[Column], missing: Missing | None, find_codes: bool) -> list[Column]:
    """The columns with the `missing` values, and the codes that are found, made missing cells."""
    columns = list(columns)
    for at, column in enumerate(columns if missing is not None else ()):
        stated = missing.get(column.name) if isinstance(missing, Mapping) else missing
        if stated:
            columns[at] = without_codes(column, [_text(value) for value in stated])
        elif stated is not None:
            columns[at] = replace(column, keeps_codes=True)
    if not find_codes:
        return columns
    open_to_codes = [c for c in columns if not c.keeps_codes and c.kind in ("numeric", "categorical")]
    found = {column.name: codes for column in open_to_codes if (codes := _evident_codes(column))}
    _add_rows_of_codes(open_to_codes, found)
    return [_with_note(column, found[column.name]) if column.name in found else column for column in columns]


def without_codes(column: Column, codes: Sequence[str]) -> Column:
    """The column with the cells that hold one of `codes` missing. What is left may be of another kind."""
    present = {code: cells for code in codes if (cells := _cells_holding(column, code)).any()}
    if not present:
        return column
    gone = np.logical_or.reduce(list(present.values()))
    if column.values.dtype.kind == "S":
        rest = column.with_values(np.where(gone, b"", column.values))
    elif column.states:
        left = np.where(gone | (column.values == MISSING), -1, column.values.astype(np.int16))
        were_numbers = None not in (parse_number(state, ".") for state in column.states)
        rest = from_labels(column.name, left, column.states, declared=were_numbers, in_order=column.ordered)
    else:
        rest = from_numbers(column.name, np.where(gone, np.nan, column.values))
    if column.kind == "date" or (column.fixed_kind and rest.kind not in ("empty", "constant")):
        cells = np.where(gone, np.nan, column.values)
        rest = rest if column.states else Column(column.name, column.kind, cells)
    return replace(
        rest,
        notes=tuple(note for note in column.notes if NA_AS_STATE not in note or "NA" in rest.states),
        codes=(*column.codes, *present),
        keeps_codes=column.keeps_codes,
        fixed_kind=column.fixed_kind,
    )


def _text(value: str | float) -> str:
    return tidy(value) if isinstance(value, str) else number_text(value)


def _cells_holding(column: Column, code: str) -> Mask:
    number = parse_number(code, ".")
    if column.values.dtype.kind == "S":
        return np.asarray(column.values == code.encode())
    if not column.states:
        # A file of 32-bit floats holds -999.9 only nearly.
        return np.isin(column.values, [] if number is None else [number, as_single(number)])
    same = [
        state.casefold() == code.casefold() or (number is not None and parse_number(state, ".") == number)
        for state in column.states
    ]
    return np.isin(column.values, np.flatnonzero(same))


def _with_note(column: Column, codes: list[str]) -> Column:
    cells = sum(int(_cells_holding(column, code).sum()) for code in codes)
    note = (
        f"Column {column.name!r}: read {listed(codes)} as missing, in {cells:,} cell{'s' * (cells > 1)}. "
        "If that is a real value, give the column an empty list in `missing`."
    )
    return without_codes(replace(column, notes=(*column.notes, note)), codes)


def _evident_codes(column: Column) -> list[str]:
    if column.states:
        if not _may_hold_codes(column.states):
            return []
        numbers = [parse_number(state, ".") for state in column.states]
        if None in numbers:
            spelt = [s for s, number in zip(column.states, numbers, strict=True) if number is not None]
            return spelt if all(map(_AMONG_WORDS.fullmatch, spelt)) else []
        counts = np.bincount(column.values, minlength=len(numbers))[: len(numbers)]
        order = np.argsort(np.array(numbers))
        return _outlying_codes(np.array(numbers)[order], counts[order])
    low, high = float(np.fmin.reduce(column.values)), float(np.fmax.reduce(column.values))
    if not (
        (low <= -9 and _NINES.fullmatch(as_typed(low))) or (high >= 99 and _NINES.fullmatch(as_typed(high)))
    ):
        return []
    return _outlying_codes(*np.unique(column.values[~np.isnan(column.values)], return_counts=True))


@lru_cache(maxsize=2048)
def _may_hold_codes(states: tuple[str, ...]) -> bool:
    return any(map(_NINES.fullmatch, states))


def _outlying_codes(values: Floats, counts: Integers) -> list[str]:
    """Among sorted distinct values, the runs of nines at either end that stand far from all the rest."""

    def run(ends: Floats) -> int:
        texts = [as_typed(value) for value in ends[:6]]
        coded = [bool(_NINES.fullmatch(text) or _SIBLING.fullmatch(text)) for text in texts]
        return [*coded, False].index(False) if _NINES.fullmatch(texts[0]) else 0

    lows, highs = run(values[values < 0]) if values[0] < 0 else 0, run(values[::-1]) if values[-1] > 0 else 0
    # The longest runs first: 99 may be an age, though 999 beside it is not.
    runs = sorted(((a, b) for a in range(lows + 1) for b in range(highs + 1) if a + b), key=sum, reverse=True)
    for below, above in runs:
        end = len(values) - above
        rest = values[below:end]
        if len(rest) < 2 or 2 * counts[below:end].sum() <= counts.sum():
            continue
        spread = rest[-1] - rest[0]
        if below:
            code, heaped = values[below - 1], counts[:below].sum() >= 3
            if rest[0] - code <= spread and not (rest[0] >= 0 and (code <= -77 or heaped)):
                continue
        prices = 2 * sum(as_typed(value).endswith("9") for value in rest[:50]) > len(rest[:50])
        if above and (prices or values[end] - rest[-1] <= _GAP_ABOVE * spread):
            continue
        return [as_typed(value) for value in (*values[:below], *values[end:])]
    return []


def _add_rows_of_codes(columns: Sequence[Column], found: dict[str, list[str]]) -> None:
    """A code that could be a value of its column is a code, if it occurs only in rows that are full of it."""
    holders = defaultdict(list)
    for column in columns:
        for code in found.get(column.name, ()):
            holders[code].append(column)
    for code, sure in holders.items():
        if len(sure) < 2:
            continue
        coded_rows = np.sum([_cells_holding(column, code) for column in sure], 0) >= max(2, len(sure) / 2)
        for column in columns:
            cells = _cells_holding(column, code)
            if code not in found.get(column.name, ()) and cells.any() and coded_rows[cells].all():
                found.setdefault(column.name, []).append(code)
