"""Numbers as people write them: 1,234.5 or 1.234,5, with a currency, a percent sign or brackets."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from orienteer.errors import InputError

FEW_NUMBERS = 12
"""A column of numbers with at most this many distinct values, which repeat, is categorical."""

_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹]|USD|EUR|GBP|CHF)"
_DRESSED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+\u2212\u2013])? ?{_CURRENCY}? ?(?P<inner>[-\u2212])?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'\u2019 ]*[0-9])?\.?)(?P<exponent>[eE][-+]?[0-9]{1,3})?"
    rf" ?(?P<percent>%)?{_CURRENCY}?(?(open)\)|(?P<trailing>-)?)"
)
_DIGITS = {
    decimal: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{group}'\u2019 ][0-9]{{2,3}})*[{group}'\u2019 ][0-9]{{3}})"
        rf"(?:[{decimal}][0-9]*)?"
    )
    for decimal, group in (".,", ",.")
}
_UNIT = re.compile(r"[0-9] ?((?:[^\W\d]|[°/²³]){1,8})$")
_LONGEST, _CLEAR_LEAD = 64, 50


def parse_number(text: str, decimal: str) -> float | None:
    """The value of tidy `text` where `decimal` is the decimal mark, or None if it is no such number."""
    match = _DRESSED.fullmatch(text) if len(text) <= _LONGEST else None
    if not match or not _DIGITS[decimal].fullmatch(match["digits"]):
        return None
    whole, _, fraction = match["digits"].partition(decimal)
    if not whole.isdigit():
        whole = "".join(filter(str.isdigit, whole))
    exponent = int((match["exponent"] or "e0")[1:]) - (2 if match["percent"] else 0)
    negative = match["open"] or match["inner"] or match["trailing"] or match["sign"] not in (None, "+")
    return float(f"{'-' if negative else ''}{whole or 0}.{fraction}e{exponent}")


def parse_bound(text: str, decimal: str) -> float | None:
    """The limit in a reading such as <0.2 or 15+."""
    return parse_number(text.lstrip("<>=≤≥ ").removesuffix("+"), decimal)


def without_unit(texts: Sequence[str]) -> Sequence[str]:
    """Measurements without a unit that they all share. A few, such as 10 mg and 20 mg, are left as states."""
    match = _UNIT.search(texts[0][:_LONGEST]) if len(texts) > FEW_NUMBERS else None
    if not match or not all(text.endswith(match[1]) for text in texts):
        return texts
    return [text.removesuffix(match[1]).rstrip() for text in texts]


def is_number(text: str) -> bool:
    return any(parse_number(text.strip(), mark) is not None for mark in ".,")


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark that explains more of `texts`, or None if both do equally well."""
    marked = [text for text in texts if "," in text or "." in text]
    sample = [text.strip() for text in marked[:: len(marked) // 500 + 1]]
    lead = 0
    for text in sample:
        lead += (parse_number(text, ".") is not None) - (parse_number(text, ",") is not None)
        if abs(lead) >= _CLEAR_LEAD:
            break
    return None if lead == 0 else "." if lead > 0 else ","


def parse_numbers(name: str, texts: Sequence[str], usual_mark: str | None) -> list[float | None]:
    """The values of one column's distinct cells. `usual_mark` is the rest of the file's decimal mark."""
    mark = decimal_mark(texts) or usual_mark
    numbers = [parse_number(text, mark or ".") for text in texts]
    if mark is None:
        found = [text for text, number in zip(texts, numbers, strict=True) if number is not None]
        doubtful = [text for text in found if parse_number(text, ".") != parse_number(text, ",")]
        # A column of nothing but 1.234 and its like is how programs print three decimals.
        if doubtful and ("," in doubtful[0] or len(doubtful) < len(found)):
            raise InputError(
                f"In column {name!r}, {doubtful[0]!r} could have a decimal mark or a thousands separator. "
                "Save the numbers without thousands separators, in a comma-separated file or a workbook.",
                "file",
            )
    # A cell typed with the other mark, such as 2,5 among 1.5 and 3.5, can mean only one thing.
    other = "." if mark == "," else ","
    return [parse_number(text, other) if n is None else n for text, n in zip(texts, numbers, strict=True)]


def number_text(value: float) -> str:
    """The shortest text that reads back as `value`."""
    return repr(float(value) + 0.0).removesuffix(".0")


def as_single(number: float) -> float:
    """What a file of 32-bit floats would hold for it. Larger numbers than these lose whole digits there."""
    return float(np.float32(number)) if abs(number) < 2**24 else number


def as_typed(number: float) -> str:
    """Its text without the noise of a 32-bit float: 19.16, and not 19.15999984741211."""
    short = f"{number:.7g}"
    return number_text(float(short) if "." in short and as_single(float(short)) == number else number)
