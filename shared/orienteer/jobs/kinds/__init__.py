"""The kinds of job. All share one queue, and one way to report progress, be cancelled and send webhooks."""

from typing import Protocol

from marshmallow import Schema

from orienteer.jobs.kinds import clustering, structure
from orienteer.jobs.kinds.work import Draft, Outcome, Work
from orienteer.json_types import Json
from orienteer.progress import Progress


class Kind(Protocol):
    """A module with these five names."""

    @property
    def PHASES(self) -> tuple[str, ...]:
        """Every phase that `plan` can name. Each becomes a Celery task."""

    @property
    def RequestSchema(self) -> type[Schema]:
        """The fields of a request, other than those that every job has."""

    def check(self, request: Json, dataset: Json) -> None:
        """Raise InputError if the request does not fit the dataset's description."""

    def plan(self, request: Json) -> dict[str, int]:
        """The phases in order, each with its number of parts. Parts may run at once, on any workers."""

    def run(self, work: Work, progress: Progress) -> Draft | Outcome:
        """Do one part of one phase. The same work must always give the same output."""


KINDS: dict[str, Kind] = {"structure": structure, "clustering": clustering}
