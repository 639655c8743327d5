"""Keeps users' text as text in the CSV files that they open in a spreadsheet."""

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def inert(text: str) -> str:
    """A spreadsheet would run or change a cell that starts like a formula, but for an apostrophe."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def csv_bytes(text: str) -> bytes:
    """Excel needs a byte-order mark to read UTF-8."""
    return text.encode("ascii" if text.isascii() else "utf-8-sig")
