"""A question, and what a caller wants asked."""

from collections.abc import Sequence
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
    lag: int = 0
    """For a pair: the time steps by which the first variable comes before the second."""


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


def worded(kind: Kind, variables: Sequence[str], reason: str, lag: int = 0) -> Question:
    if kind == "fixed":
        text = f"Which of these can nothing else in the table affect: {', '.join(variables)}?"
    elif kind == "order":
        text = f"In which order do these come about: {', '.join(variables)}?"
    elif lag:
        a, b = variables
        text = f"Does {a} directly affect {b} {lag} time step{'s' * (lag > 1)} later?"
    else:
        a, b = variables
        text = f"Does {a} directly cause {b}, does {b} directly cause {a}, or neither?"
    return Question(tuple(variables), text, reason, kind, lag)
