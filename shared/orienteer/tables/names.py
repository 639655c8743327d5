"""Names of variables and states: tidying them, and helping with a misspelt one."""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable

from orienteer.errors import InputError
from orienteer.tables.limits import MAX_NAME_LENGTH

_WIDE_DIGITS = {code: code - 0xFEE0 for code in (*range(0xFF10, 0xFF1A), 0xFF0E)}
_HALVES = range(0xD800, 0xE000)
"""Halves of characters, which JSON can hold and UTF-8 cannot."""
_INVISIBLE = dict.fromkeys(
    [*range(9), *range(14, 28), 0x7F, 0xAD, 0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF, 0xFFFE, 0xFFFF, *_HALVES]
)


def tidy(text: str) -> str:
    """`text` without the differences that a reader cannot see."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE).translate(_WIDE_DIGITS))
    return " ".join(text.split())


def column_names(header: Iterable[object]) -> list[str]:
    names = [tidy(str(cell)) or f"column {number}" for number, cell in enumerate(header, 1)]
    for name, count in Counter(names).items():
        if len(name) > MAX_NAME_LENGTH:
            message = f"The column name {name[:40]!r}… is longer than {MAX_NAME_LENGTH} characters."
            raise InputError(message, "file")
        if count > 1:
            message = f"{count} columns are named {name!r}. The header must give each column its own name."
            raise InputError(message, "file")
    return names


def require_known(name: str, known: Collection[str], field: str | None, what: str = "variable") -> None:
    """Raise an InputError that suggests the nearest known name, unless `name` is known."""
    if name in known:
        return
    name = name[:MAX_NAME_LENGTH]
    by_folded = {candidate.casefold(): candidate for candidate in sorted(known)}
    nearest = difflib.get_close_matches(tidy(name).casefold(), by_folded, n=1)
    hint = f"Did you mean {by_folded[nearest[0]]!r}?" if nearest else f"Choose from {listed(sorted(known))}."
    raise InputError(f"Unknown {what} {name!r}. {hint}", field)


def listed(names: Iterable[str], most: int = 8) -> str:
    """The first few names, quoted, for a message."""
    names = list(names)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(repr(name[:60]) for name in names[:most]) + rest
