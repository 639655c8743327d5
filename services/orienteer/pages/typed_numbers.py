"""Numbers as they are typed into forms."""

from orienteer.errors import InputError


def number(text: str, place: str) -> float:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        raise InputError(f"{place} needs a number, not {text!r}.") from None


def share(percent: str, place: str) -> float:
    if not 0 <= (value := number(percent, place)) <= 100:
        raise InputError(f"{place} needs a percentage from 0 to 100, not {percent}.")
    return value / 100


def in_percent(share: float) -> str:
    return f"{100 * share:.10g}"
