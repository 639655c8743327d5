"""Template filters that put numbers and times into words."""

from datetime import datetime


def percent(share: float, digits: int = 0) -> str:
    return f"{share:.{digits}%}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def moment(iso: str) -> str:
    time = datetime.fromisoformat(iso)
    return f"{time.day} {time:%b %Y, %H:%M} UTC"
