"""What was stated, in words."""

from collections.abc import Sequence

from orienteer.graphs.result import Ends
from orienteer.learning.naming import Naming
from orienteer.learning.stated import Stated

MOST_NAMES = 8

_SOURCES = {
    "statement": "A statement",
    "ban": "A ban",
    "tiers": "The tiers",
    "fixed": "A fixed column",
    "order": "An order",
    "answer": "An answer",
}


def ends(naming: Naming, cause: int, effect: int) -> Ends:
    return {"from": naming.variable(cause)[0], "to": naming.variable(effect)[0]}


def names_of(names: Sequence[str]) -> str:
    """Such as "a, b and c". A long list ends with a count."""
    if len(names) > MOST_NAMES:
        names = [*names[: MOST_NAMES - 1], f"{len(names) - MOST_NAMES + 1:,} more"]
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)


def author(stated: Stated) -> str:
    """Such as "A ban by Day shift, at 80%"."""
    by = f" by {stated.expert}" if stated.expert else ""
    belief = max(stated.probability, 1 - stated.probability)
    return _SOURCES[stated.source] + by + (f", at {belief:.0%}" if belief < 1 else "")


def in_words(stated: Stated) -> str:
    """A clause with no full stop, which begins with a name where it can, so that none is capitalised."""
    if stated.said == "fixed":
        return f"{names_of(stated.variables) or 'no column'} cannot be affected by anything else here"
    if stated.said == "order":
        return ", then ".join(map(names_of, stated.groups)) or "no order"
    if stated.said == "unknown":
        return f"{names_of(stated.variables)}: not known"
    a, b = stated.variables
    later = f", {stated.lag} {'step' if stated.lag == 1 else 'steps'} later" if stated.lag else ""
    if stated.said == "ban":
        return f"{a} is not a direct cause of {b}{later}"
    if stated.said == "hidden_cause":
        return f"{a} and {b} share a hidden cause"
    if stated.said == "unrelated" or stated.existence == 0:
        return f"{a} and {b} are not directly related"
    chance = f" (a {stated.existence:.0%} chance of a link)" if stated.existence < 1 else ""
    if stated.probability == 0.5 and not stated.lag:
        return f"{a} and {b} are directly linked{chance}"
    cause, effect = (b, a) if stated.probability < 0.5 and not stated.lag else (a, b)
    return f"{cause} directly causes {effect}{later}{chance}"
