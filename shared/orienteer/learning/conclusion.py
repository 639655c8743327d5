"""A result, and what is worth asking next."""

from dataclasses import dataclass

from orienteer.graphs.result import Result


@dataclass(frozen=True)
class Question:
    variables: tuple[str, str]
    text: str
    reason: str


@dataclass(frozen=True)
class Conclusion:
    result: Result
    questions: list[Question]
