"""Dates as people write them, as days since 1970."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from orienteer.arrays import Floats
from orienteer.tables.names import tidy

_MONTH = r"(jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
_MONTHS = ("jan", "feb", "mar mär", "apr", "may mai", "jun", "jul", "aug", "sep", "oct okt", "nov", "dec dez")
_TIME = (
    r"(?P<hour>\d{1,2}):(?P<minute>\d\d)(:(?P<second>\d\d([.,]\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(z|utc|(?P<sign>[-+])(?P<zone>\d\d):?(?P<zone_minute>\d\d)?)?"
)
_DATE = re.compile(
    r"([a-z]{3,9}, )?(?P<day>\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/](\d\d){1,2}"
    r"|\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d"
    rf"|\d\d?\.?[- ]{_MONTH}[- ,]+\d{{2,4}}|{_MONTH} \d\d?(st|nd|rd|th)?,? \d{{4}})(,?[t ]{_TIME})?"
    rf"|(?P<period>\d{{4}}-(0[1-9]|1[0-2])|{_MONTH}[- ]\d{{4}}|\d{{4}}[- ]?q[1-4]|q[1-4][- ]\d{{4}})"
    r"|\d\d?:\d\d:\d\d(\.\d+)?",
    re.IGNORECASE,
)
_PARTS = re.compile(r"\d+|[^\W\d]{3}|q", re.IGNORECASE)
_SERIAL_OF_1970 = 25_569
_SERIALS = (32_874, 54_789)
"""A spreadsheet counts days from the end of 1899. These are the starts of 1990 and of 2050."""


def from_serials(numbers: Floats) -> Floats | None:
    """Days since 1970, if whole numbers are a spreadsheet's days, weeks or months that lost their format."""
    if numbers.item(0) < _SERIALS[0] or numbers.item(0) > _SERIALS[1]:
        return None
    distinct, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    # Invoices and the like are numbered from a round number.
    if (
        len(distinct) < 20
        or distinct[0] < _SERIALS[0]
        or distinct[-1] > _SERIALS[1]
        or distinct[0] % 500 <= 1
    ):
        return None
    spans = np.diff(distinct)
    regular = max(np.mean(spans == 1), np.mean(spans == 7), np.mean((spans >= 28) & (spans <= 31))) >= 0.75
    return numbers - _SERIAL_OF_1970 if regular and np.median(counts) >= 0.9 * counts.max() else None


def are_dates(texts: Sequence[str]) -> bool:
    dates = sum(bool(_DATE.fullmatch(text)) for text in texts)
    return dates > 1 and dates >= 0.8 * len(texts)


def days(moments: pd.Series) -> Floats:
    """Days since 1970."""
    stamps = pd.DatetimeIndex(moments)
    universal = (stamps.tz_convert(None) if stamps.tz else stamps).to_numpy()
    return np.asarray((universal - np.datetime64(0, "s")) / np.timedelta64(1, "D"))


def date_text(day: float) -> str:
    return str(pd.Timestamp(round(day * 86400), unit="s")).removesuffix(" 00:00:00")


def parse_dates(labels: Sequence[str]) -> Floats | None:
    """None if they cannot be read, or if nothing shows which of 01/02 is the month."""
    iso = pd.to_datetime(pd.Series(labels).str.strip(), format="ISO8601", errors="coerce", utc=True)
    if iso.notna().mean() >= 0.8:
        return days(iso)
    matches = [_DATE.fullmatch(tidy(label).lower()) for label in labels]
    times = np.array([_time_of_day(match) if match and match["hour"] else 0.0 for match in matches])
    codes, written = pd.factorize(np.array([(m["day"] or m["period"] or "") if m else "" for m in matches]))
    ways = [
        days(
            pd.to_datetime(
                pd.Series([_as_iso(text, day_first) for text in written]), format="%Y-%m-%d", errors="coerce"
            )
        )
        for day_first in (True, False)
    ]
    read = [np.mean(~np.isnan(way[codes])) for way in ways]
    if max(read) < 0.8:
        return None
    if read[0] == read[1] and not np.array_equal(ways[0], ways[1], equal_nan=True):
        # The first of each month, read the wrong way, is twelve days in each January.
        steps = [np.diff(np.unique(way[~np.isnan(way)])) for way in ways]
        read = [float(step.min() / step.max()) if len(step) > 2 else 0.0 for step in steps]
        if min(read) > max(read) / 5 or max(read) < 0.1:
            return None
    return np.asarray(ways[int(read[1] > read[0])][codes] + times)


def _as_iso(text: str, day_first: bool) -> str:
    parts = _PARTS.findall(text)
    numbers = [part for part in parts if part.isdigit()]
    month = next((at for at, names in enumerate(_MONTHS, 1) if set(names.split()) & set(parts)), None)
    if "q" in parts:
        quarter, year = sorted(numbers, key=len)
        return f"{year}-{3 * int(quarter) - 2}-1"
    if not numbers or (not month and len(numbers[0]) == 4):
        return "-".join([*numbers, "1"][:3])
    year = numbers[-1] if len(numbers[-1]) > 2 else ("20" if int(numbers[-1]) < 69 else "19") + numbers[-1]
    if month:
        return f"{year}-{month}-{numbers[0] if len(numbers) > 1 else 1}"
    first, second = numbers[:2]
    return f"{year}-{second}-{first}" if day_first or "." in text else f"{year}-{first}-{second}"


def _time_of_day(match: re.Match[str]) -> float:
    hour = int(match["hour"])
    hour = hour % 12 + 12 * (match["half"] == "pm") if match["half"] else hour
    ahead = (60 * int(match["zone"] or 0) + int(match["zone_minute"] or 0)) * (
        -1 if match["sign"] == "-" else 1
    )
    return (
        60 * (60 * hour + int(match["minute"]) - ahead) + float((match["second"] or "0").replace(",", "."))
    ) / 86400
