"""A submitted job: wait for it, answer its questions, fetch its result."""

import time
from collections.abc import Iterator
from math import inf
from typing import Any

from orienteer.client.question import Question
from orienteer.client.result import Result
from orienteer.client.transport import ServiceError, Transport
from orienteer.json_types import Json
from orienteer.progress_bar import progress_bar

POLL_SECONDS = 1
"""The service holds each poll this long, and replies at once when the job stops working."""


class JobFailed(ServiceError):
    """The job failed, and the message says why."""


class Job:
    """`state` is the job as the service last described it."""

    def __init__(self, state: Json, transport: Transport) -> None:
        self.state, self._transport = state, transport
        self.id: str = state["id"]
        self._path = f"/v1/jobs/{self.id}"

    def __repr__(self) -> str:
        return f"<Job {self.id}: {self.status}>"

    @property
    def status(self) -> str:
        return self.state["status"]

    def wait(self, timeout: float = inf, *, progress: bool = True) -> "Job":
        """Return once the job has ended or needs an answer. Raises JobFailed, or TimeoutError."""
        deadline = time.monotonic() + timeout
        if self._is_working():  # a short job ends within this first poll, and gets no bar
            with progress_bar(self.status, show=progress) as advance:
                while True:
                    if time.monotonic() > deadline:
                        raise TimeoutError(f"Job {self.id} is still {self.status} after {timeout:g} s.")
                    advance(self.state["progress"], self.state["phase"])
                    if not self._is_working():
                        break
        if self.status == "failed":
            raise JobFailed(f"Job {self.id} failed: {self.state['error']}")
        return self

    def pending(self) -> list[Question]:
        """The questions that are open now."""
        items = self._call("GET", "/questions")["items"]
        return [Question.from_json(item, self._transport) for item in items if item["status"] == "pending"]

    def questions(self, *, progress: bool = True) -> Iterator[Question]:
        """Each question once, as it comes. Ends with the job, or when only skipped questions remain."""
        seen = set()
        while self.wait(progress=progress).status == "waiting":
            pending = self.pending()
            question = next((one for one in pending if one.id not in seen), None)
            if question:
                seen.add(question.id)
                yield question
            elif pending:
                return

    def result(self, *, progress: bool = True) -> Result:
        """Wait for a structure job's network, which is provisional while questions are open."""
        return Result(self.result_json(progress=progress), self._transport, self._path)

    def result_json(self, *, progress: bool = True) -> Json:
        """Wait for the result of a job of any kind."""
        self.wait(progress=progress)
        return self._call("GET", "/result")

    def knowledge(self) -> Json:
        """The job's knowledge with its answers added. Give it to the next job, and nobody is asked twice."""
        return self._call("GET", "/knowledge")

    def invite(self, expert: str | None = None, *, show_graph: bool = False) -> Json:
        """A link (`url`) that leads one person through the questions, until its `id` is revoked."""
        return self._call("POST", "/links", json={"expert": expert, "show_graph": show_graph})

    def revoke(self, link_id: str) -> None:
        self._transport.call("DELETE", f"{self._path}/links/{link_id}")

    def finish(self) -> None:
        """Stop asking, and keep the graph."""
        self.state = self._call("POST", "/finish")

    def cancel(self) -> None:
        self.state = self._call("POST", "/cancel")

    def delete(self) -> None:
        self._transport.call("DELETE", self._path)

    def _is_working(self) -> bool:
        self.state = self._call("GET", "", params={"wait": POLL_SECONDS})
        return self.status in ("queued", "running")

    def _call(self, method: str, path: str, **request: Any) -> Json:
        return self._transport.call(method, self._path + path, **request).json()
