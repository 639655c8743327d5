"""What learning gives back. ResultSchema describes its JSON."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Result:
    method: str
    variables: list[str]
    edges: list[dict[str, Any]]
    dag: list[list[str]]
    likely_missing: list[dict[str, Any]]
    conflicts: list[dict[str, Any]]
    experts: list[dict[str, Any]]
    binned: dict[str, list[float]]
    max_depth: int | None
    warnings: list[str]
    timings: dict[str, float]

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True)
class Question:
    variables: tuple[str, str]
    text: str
    reason: str


@dataclass(frozen=True)
class Conclusion:
    result: Result
    questions: list[Question]
