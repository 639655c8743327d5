"""Template filters that put numbers, times and messages into words."""

import re
from datetime import datetime

from orienteer.json_types import Json

_LABELS = {
    "alpha": "Test level",
    "test": "Test for categories",
    "max_depth": "Deepest test",
    "threshold": "Least belief to direct a link",
    "numeric": "Numeric columns",
    "max_lag": "Longest delay",
    "questions": "Questions to ask, at most",
    "experts": "Answers for each question",
    "outcome": "Ask first about",
    "max_clusters": "Clusters, at most",
    "guess": "Your guess",
    "trust": "How far to trust it",
    "header_row": "Header row",
    "decimal": "Decimal mark",
    "kinds": "Kind",
    "missing": "Missing values",
    "descriptions": "Description",
    "column": "Name of the column",
    "steps": "Steps later",
}
_FIELD_PATH = re.compile(r"(^|(?<=\.) )([a-z_]+(?:\.[^.:]+)*): ")


def percent(share: float, digits: int = 0) -> str:
    """What is not certain never rounds to certainty."""
    return ">99%" if digits == 0 and 0.995 <= share < 1 else f"{share:.{digits}%}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def amount(value: float) -> str:
    """A cell's number, in six digits or, if it is large, whole and with its thousands marked."""
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:g}"


def moment(iso: str) -> str:
    time = datetime.fromisoformat(iso)
    return f"{time.day} {time:%b %Y, %H:%M} UTC"


def job_title(job: Json) -> str:
    return job["name"] or ("Clustering" if job["kind"] == "clustering" else "Causal network")


def label(option: str) -> str:
    """What the forms call an option."""
    return _LABELS.get(option) or option.replace("_", " ").capitalize()


def plainly(message: str) -> str:
    """A message that was written for programs, with the forms' names in place of the API's."""
    message = _FIELD_PATH.sub(lambda found: f"{found[1]}{_place(found[2].split('.'))}: ", message)
    message = message.replace("` to false", "` to “None”")
    return re.sub(r"`([a-z_]+)`", lambda found: f"“{label(found[1])}”", message)


def _place(path: list[str]) -> str:
    if path[0] == "knowledge":
        return "What you know"
    if path[0] in ("kinds", "missing", "bins", "descriptions") and len(path) > 1:
        return f"{label(path[0])} of {path[1]}"
    return label(path[-1] if path[-1] in _LABELS else path[0])


FILTERS = (percent, count, amount, moment, job_title, plainly)
