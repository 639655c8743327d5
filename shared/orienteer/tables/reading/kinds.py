"""Decides what a column is, from its numbers or from its distinct labels."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats
from orienteer.tables.limits import MAX_KEY_BYTES, MAX_STATES
from orienteer.tables.names import listed, tidy
from orienteer.tables.numerals import (
    FEW_NUMBERS,
    as_typed,
    is_number,
    parse_bound,
    parse_numbers,
    without_unit,
)
from orienteer.tables.reading.dates import are_dates, date_text, from_serials, parse_dates
from orienteer.tables.reading.labels import ALWAYS_MISSING, Reading, read_labels
from orienteer.tables.table import MISSING, Column
from orienteer.tables.values import are_whole, has_at_most, numbered

_NOTHING = np.empty(0)
_PROBE = 200
_MISSING_KEYS = {*ALWAYS_MISSING, "NA"}
_KEY_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|zip|zipcode|postcode))$|[a-z]I[dD]$")


def from_numbers(name: str, values: NDArray[Any]) -> Column:
    """A column of integers, or of floats in which NaN is a missing cell."""
    notes: tuple[str, ...] = ()
    if values.dtype.kind == "f" and np.count_nonzero(np.isinf(values)):
        values = np.where(np.isinf(values), np.nan, values)
        notes = (f"Column {name!r}: infinite values were read as missing.",)
    named_as_key = bool(_KEY_NAME.search(name))
    most = MAX_STATES if named_as_key else FEW_NUMBERS
    if has_at_most(values[:_PROBE], most):
        column = as_states(name, values)
        states = len(column.states)
        repeat = states <= 2 or _has_cells(column.values, 3 * states)
        if column.kind != "text" and states <= most and repeat:
            changed = notes or named_as_key
            return (
                replace(column, notes=notes, ordered=column.ordered and not named_as_key)
                if changed
                else column
            )
    values = np.ascontiguousarray(values, np.float64)
    if not are_whole(values[:_PROBE]):
        return Column(name, "numeric", values, notes=notes)
    if not named_as_key and (moments := from_serials(values)) is not None:
        note = (
            f"Column {name!r}: read numbers such as {np.nanmin(values):.0f} as a spreadsheet's dates "
            f"({date_text(np.nanmin(moments))}). If they are not dates, set `time` to false."
        )
        return Column(name, "date", moments, notes=(*notes, note))
    return Column(
        name, "identifier" if named_as_key or _is_serial(values) else "numeric", values, notes=notes
    )


def _has_cells(codes: NDArray[np.uint8], fewest: float) -> bool:
    """Whether so many are not missing. The first rows usually show it."""
    return any(np.count_nonzero(part != MISSING) >= fewest for part in (codes[: 4 * _PROBE], codes))


def as_states(name: str, values: NDArray[Any]) -> Column:
    """Numbers as a categorical column, or as "text" if they are too many."""
    codes, numbers = numbered(values)
    if len(numbers) > MAX_STATES:
        return Column(name, "text", _NOTHING)
    spell = as_typed if numbers.dtype.kind == "f" else str
    return from_labels(name, codes, list(map(spell, numbers.tolist())), declared=True)


def _is_serial(values: Floats) -> bool:
    """Whether whole numbers fill most of their range without repeating, as row numbers do."""
    present = values[~np.isnan(values)]
    low, count = present.min(), len(present)
    if count < 20 or not count - 1 <= present.max() - low < 2 * count:
        return False
    return bool(np.count_nonzero(np.bincount((present - low).astype(np.intp))) >= 0.95 * count)


def from_labels(
    name: str,
    codes: NDArray[Any],
    labels: Sequence[str],
    decimal: str | None = None,
    declared: bool = False,
    in_order: bool = False,
) -> Column:
    """A column whose cells are `labels[codes]`, or missing where the code is -1.

    `decimal` is the file's usual decimal mark. A column `declared` categorical is never read as numbers,
    and one declared to be `in_order` keeps the order of its labels.
    """
    if len(labels) <= MAX_STATES:
        packed = codes.astype(np.uint8, copy=False).tobytes()
        used = [code for code in range(len(labels)) if code in packed]
    else:
        used = np.flatnonzero(np.bincount(codes[codes >= 0])).tolist()
        if len(used) > 8 * MAX_STATES and (kind := _kind_of_many(labels, used)):
            return _set_aside(name, kind, codes, labels)
    texts = tuple([labels[code] for code in used])
    reading = read_labels(texts, in_order)
    if not declared and reading.mostly_digits:
        if column := _as_numbers(name, codes, used, reading, len(labels), decimal):
            return column
        if are_dates(reading.states):
            return _set_aside(name, "date", codes, labels)
    states = len(reading.states)
    if states > MAX_STATES:
        kind = "identifier" if reading.has_codes else _kind_of_many(labels, used)
        return _set_aside(name, kind or "text", codes, labels)
    if len(labels) <= MAX_STATES and tuple(used) == reading.state_of:
        values = np.frombuffer(packed, np.uint8)
    else:
        recode = bytearray([MISSING]) * max(256, len(labels) + 1)
        for code, state in zip(used, reading.state_of, strict=True):
            recode[code] = MISSING if state < 0 else state
        if len(labels) <= MAX_STATES:
            values = np.frombuffer(packed.translate(recode), np.uint8)
        else:
            values = np.frombuffer(recode, np.uint8)[codes]
    kind = "empty" if states == 0 else "constant" if states == 1 else "categorical"
    if states >= 8 and not _has_cells(values, states / 0.7):
        kind = _words_or_keys(reading.states)
    notes = tuple(f"Column {name!r}: {note}" for note in reading.notes) if reading.notes else ()
    return Column(name, kind, values, reading.states, notes=notes, ordered=reading.ordered)


def _as_numbers(
    name: str, codes: NDArray[Any], used: list[int], reading: Reading, labels: int, decimal: str | None
) -> Column | None:
    """The column as numbers, if that is what its cells are, apart from missing marks and a few slips."""
    if reading.has_codes:
        return None
    numbers = parse_numbers(name, without_unit(reading.states), decimal)
    words = [index for index, number in enumerate(numbers) if number is None]
    if words and len(numbers) - len(words) <= FEW_NUMBERS:
        return None
    bounds, slips = [], []
    for index in words:
        word = reading.states[index]
        numbers[index] = parse_bound(word, decimal or ".")
        if numbers[index] is not None:
            bounds.append(word)
        elif word.casefold() != "none":
            slips.append(word)
    state_of = np.full(labels + 1, -1)
    state_of[used] = reading.state_of
    values = np.array([*numbers, None], np.float64)[state_of][codes]
    if len(slips) > 3 and np.isin(state_of[codes], words).mean() > 0.1:
        return None
    column = from_numbers(name, values)
    readings = {"the bound itself": bounds, "missing": slips}
    notes = [
        f"Column {name!r}: read {listed(cells, 3)} as {way}." for way, cells in readings.items() if cells
    ]
    return replace(column, notes=(*column.notes, *notes))


def _kind_of_many(labels: Sequence[str], used: list[int]) -> str | None:
    """The kind of a column with too many labels to be categorical, judged by a sample; None for numbers."""
    sample = [tidy(labels[code]) for code in used[:: len(used) // _PROBE + 1]]
    if are_dates(sample):
        return "date"
    if 2 * sum(map(is_number, without_unit(sample))) > len(sample):
        return None
    return _words_or_keys(sample)


def _words_or_keys(texts: Sequence[str]) -> str:
    return "text" if 2 * sum(" " in text for text in texts) > len(texts) else "identifier"


def _set_aside(name: str, kind: str, codes: NDArray[Any], labels: Sequence[str]) -> Column:
    """Dates keep their values, and so do the keys of rows and of units, in case a job asks for them."""
    if kind == "date":
        if (moments := parse_dates(labels)) is not None:
            return Column(name, kind, np.append(moments, np.nan)[codes])
        if len(labels) <= MAX_STATES:
            return replace(from_labels(name, codes, labels, declared=True), kind=kind)
    elif kind == "identifier" or 2 * len(labels) <= len(codes):
        keys = [
            b"" if (key := label.strip()) in _MISSING_KEYS else key.encode(errors="replace")
            for label in labels
        ]
        if max(map(len, keys)) <= MAX_KEY_BYTES:
            return Column(name, kind, np.array([*keys, b""])[codes])
    return Column(name, kind, _NOTHING)
