"""What a kind of job is given for one step, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass

from orienteer.json_types import Json
from orienteer.learning import Answer
from orienteer.learning.questions import NOTHING, Asking, Question
from orienteer.store import storage
from orienteer.store.storage import Draft
from orienteer.tables import Table

__all__ = ["Draft", "Outcome", "Work"]


@dataclass(frozen=True)
class Work:
    job_id: str
    request: Json
    phase: str
    part: int
    files: dict[str, list[str]]
    answers: Sequence[Answer] = ()
    asking: Asking = NOTHING

    @property
    def table(self) -> Table:
        return storage.read_table(self.request["dataset"])

    def outputs(self, phase: str) -> list[Draft]:
        """What each part of an earlier phase returned."""
        return [storage.read_draft(path) for path in self.files[phase]]


@dataclass(frozen=True)
class Outcome:
    """What the last phase returns. That phase runs again after every answer."""

    result: Json
    next_questions: Sequence[Question] = ()
