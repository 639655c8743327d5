"""An expert's answer to one question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from orienteer.learning.questions.asking import Kind
from orienteer.learning.schemas import AnswerSchema
from orienteer.validation import load

Said = Literal["direction", "unrelated", "hidden_cause", "fixed", "order", "unknown"]

_ANSWERS = AnswerSchema(many=True)


@dataclass(frozen=True)
class Answer:
    variables: tuple[str, ...]
    """Those that the question was about. For a direction, the cause and then the effect."""
    answer: Said = "direction"
    probability: float = 1.0
    expert: str | None = None
    kind: Kind = "pair"
    """The kind of the question."""
    fixed: tuple[str, ...] = ()
    groups: tuple[tuple[str, ...], ...] = ()
    lag: int = 0


def read_answers(answers: Sequence[Answer | Mapping[str, Any]]) -> list[Answer]:
    """Answers from their JSON. Raises InputError, naming the field, if one is malformed."""
    loaded = iter(load(_ANSWERS, [each for each in answers if not isinstance(each, Answer)], "answers"))
    return [each if isinstance(each, Answer) else answer_from(next(loaded)) for each in answers]


def answer_from(loaded: Mapping[str, Any]) -> Answer:
    """From what AnswerSchema has loaded."""
    said = loaded["answer"], loaded["probability"], loaded["expert"]
    if "kind" not in loaded:
        return Answer((loaded["from"], loaded["to"]), *said, lag=loaded.get("lag", 0))
    fixed, groups = tuple(loaded.get("fixed", ())), tuple(map(tuple, loaded.get("groups", ())))
    return Answer(tuple(loaded["variables"]), *said, loaded["kind"], fixed, groups)
