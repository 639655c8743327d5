"""A question, and what a caller wants asked."""

from dataclasses import dataclass
from typing import Literal, get_args

Kind = Literal["pair", "fixed", "order"]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True)
class Question:
    variables: tuple[str, ...]
    text: str
    reason: str
    kind: Kind = "pair"


@dataclass(frozen=True)
class Asking:
    count: int = 0
    """The most new questions."""
    kinds: tuple[Kind, ...] = ("pair",)
    outcome: str | None = None
    """The variable whose causes matter most."""
    open: tuple[Question, ...] = ()
    """Those that await an answer. No new question depends on them."""


NOTHING = Asking()


def pair_question(a: str, b: str, reason: str) -> Question:
    return Question((a, b), f"Does {a} directly cause {b}, does {b} directly cause {a}, or neither?", reason)
