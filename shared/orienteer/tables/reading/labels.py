"""Turns a column's distinct labels into states: one spelling each, and no marks of a missing cell."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from orienteer.tables.limits import MAX_STATES
from orienteer.tables.names import listed, tidy
from orienteer.tables.reading.orders import find_order

_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!")
ALWAYS_MISSING = ("", "?", "*", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "NaT", "\\N", *_ERRORS)
MISSING_AMONG_NUMBERS = ("NA", "n.a.", "-", "--", "\u2013", "\u2014", ".", "..")
"""Among words these may be states: North America, or a test that came out negative."""
NA_AS_STATE = "'NA' was read as a state. If it marks a missing cell, list it in `missing`."

_ALWAYS = {mark.casefold() for mark in ALWAYS_MISSING}
_AMONG_NUMBERS = {mark.casefold() for mark in MISSING_AMONG_NUMBERS}
_TRUTH_VALUES = {"true", "false", "yes", "no"}
_WIDE_LETTERS = {code: code - 0xFEE0 for code in range(0xFF41, 0xFF5B)}
_FULL_STOP = re.compile(r"(?<=[^\W\d]{2})\.$")
_HAS_DIGIT = re.compile(r"[0-9]")
_NUMBER_LIKE = re.compile(r"[\W0-9]*[0-9][\W0-9eE]*")
_CODE = re.compile(r"0[0-9]+|[0-9]{16,}")
_LEADING_NUMBER = re.compile(r"(-?[0-9]{1,30}(?:\.[0-9]+)?)")


class Reading(NamedTuple):
    states: tuple[str, ...]
    state_of: tuple[int, ...]
    """For each label, its index in `states`, or -1 if it marks a missing cell."""
    mostly_digits: bool
    """Whether the states could be numbers or dates."""
    has_codes: bool
    """Whether they are digits that a number would not keep, such as 01234."""
    ordered: bool
    notes: tuple[str, ...]


def read_labels(labels: tuple[str, ...], in_order: bool = False) -> Reading:
    """`in_order` says that the labels were declared to run from the least to the most."""
    # The columns of a wide table tend to share a few sets of labels.
    small = len(labels) <= 32 and sum(map(len, labels)) < 1000
    return (_remembered if small else _read)(labels, in_order)


def _read(labels: tuple[str, ...], in_order: bool) -> Reading:
    texts = [tidy(label) for label in labels]
    spellings = defaultdict(set)
    for text in texts:
        spellings[text.casefold()].add(text)
    missing = _ALWAYS - ({"*"} if "**" in spellings else set())
    others = spellings.keys() - missing - _AMONG_NUMBERS
    with_digits = sum(1 for text in others if _HAS_DIGIT.search(text) and not text.isidentifier())
    numeric = all(_NUMBER_LIKE.fullmatch(text) for text in others)
    if numeric or others <= _TRUTH_VALUES or with_digits > 30:
        missing |= _AMONG_NUMBERS
    alike = defaultdict[str, set[str]](set)
    for folded, group in spellings.items():
        if folded not in missing:
            alike[_FULL_STOP.sub("", folded.translate(_WIDE_LETTERS))] |= group
    groups = [sorted(group) for group in alike.values()]
    if len(groups) == 1:  # only case tells the states apart, as in the genotypes AA, Aa and aa
        groups = [[text] for text in groups[0]]
    has_codes = any(_CODE.fullmatch(group[0]) for group in groups) and not any("." in g[0] for g in groups)
    order = None
    if len(groups) <= MAX_STATES and not in_order:
        groups.sort(key=lambda group: _natural_order(group[0]))
        if not has_codes and (order := find_order([group[0] for group in groups])):
            groups = [groups[at] for at in order]
    index = {text: state for state, group in enumerate(groups) for text in group}
    states = tuple(min(group, key=lambda text: (text.isupper(), len(text), text)) for group in groups)

    notes = []
    if merged := [" = ".join(group) for group in groups if len(group) > 1]:
        notes.append(
            f"spellings that differ only in case or a full stop were read as one state ({listed(merged, 3)})."
        )
    if "NA" in index:
        notes.append(NA_AS_STATE)
    state_of = tuple(index.get(text, -1) for text in texts)
    ordered = in_order or order is not None
    return Reading(states, state_of, 2 * with_digits > len(others), has_codes, ordered, tuple(notes))


_remembered = lru_cache(maxsize=2048)(_read)


def _natural_order(text: str) -> tuple[list[str | float], str]:
    """Sorts 2 before 10, and "line 2" before "line 10"."""
    parts = _LEADING_NUMBER.split(text.casefold())
    return [
        (float(part) if position == 1 and not parts[0] else abs(float(part))) if position % 2 else part
        for position, part in enumerate(parts)
    ], text
