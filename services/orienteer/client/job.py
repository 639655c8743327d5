"""A submitted job: wait for it, answer its questions, fetch its result."""

import time
from collections.abc import Iterator, Mapping
from math import inf
from typing import Any
from uuid import uuid4

from orienteer.client.dataset import Data, Dataset, uploaded
from orienteer.client.question import Question
from orienteer.client.result import Result
from orienteer.client.transport import ServiceError, Transport
from orienteer.json_types import Json
from orienteer.progress_bar import progress_bar

POLL_SECONDS = 1
"""The service holds each poll this long, and replies at once when the job stops working."""


def asking(questions: int | Json | None) -> Json | None:
    """The API's `questions`, for which a number stands as the most to ask."""
    if questions is None or isinstance(questions, Mapping):
        return questions
    return {"max": questions} if questions else None


class JobFailed(ServiceError):
    """The job failed, and the message says why."""


class Job:
    """A job on the service, as `Client.submit` gives it. `state` is how it was last described."""

    def __init__(self, state: Json, transport: Transport) -> None:
        self.state, self._transport = state, transport
        self.id: str = state["id"]
        self.dropped: list[str] = state.get("dropped", [])
        """For a job that `revise` has just made: what was left out, because its column is gone."""
        self._path = f"/v1/jobs/{self.id}"

    def __repr__(self) -> str:
        return f"<Job {self.id}: {self.status}>"

    @property
    def status(self) -> str:
        return self.state["status"]

    def wait(self, timeout: float = inf, *, progress: bool = True) -> "Job":
        """Return once the job has ended or needs an answer.

        Args:
            timeout: The most seconds to wait.
            progress: Whether to show a bar while it waits.

        Raises:
            JobFailed: The job failed.
            TimeoutError: It is still at work.

        Example:
            >>> job.wait(60).status  # doctest: +SKIP
        """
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
        """The questions that are open now.

        Raises:
            ServiceError: The job has been deleted.

        Example:
            >>> [question.text for question in job.pending()]  # doctest: +SKIP
        """
        items = self.answers()
        return [Question.from_json(item, self._transport) for item in items if item["status"] == "pending"]

    def questions(self, *, progress: bool = True) -> Iterator[Question]:
        """Each question once, as it comes. Ends with the job, or when only skipped questions remain.

        Args:
            progress: Whether to show a bar while it waits.

        Raises:
            JobFailed: The job failed.

        Example:
            >>> for question in job.questions():  # doctest: +SKIP
            ...     question.unknown()
        """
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
        """Wait for a structure job's network, which is provisional while questions are open.

        Args:
            progress: Whether to show a bar while it waits.

        Raises:
            JobFailed: The job failed.

        Example:
            >>> job.result().edges  # doctest: +SKIP
        """
        return Result(self.result_json(progress=progress), self._transport, self._path)

    def result_json(self, *, progress: bool = True) -> Json:
        """Wait for the result of a job of any kind.

        Args:
            progress: Whether to show a bar while it waits.

        Raises:
            JobFailed: The job failed.

        Example:
            >>> job.result_json()["labels"]  # doctest: +SKIP
        """
        self.wait(progress=progress)
        return self._call("GET", "/result")

    def knowledge(self) -> Json:
        """The job's knowledge with its answers added. Give it to the next job, and nobody is asked twice.

        Raises:
            ServiceError: The job has been deleted.

        Example:
            >>> client.submit("other.csv", job.knowledge())  # doctest: +SKIP
        """
        return self._call("GET", "/knowledge")

    def revise(
        self, data: "Data | Dataset | None" = None, *, idempotency_key: str | None = None, **fields: Any
    ) -> "Job":
        """Run this job again, with its knowledge, answers, options and webhook.

        Args:
            data: The new table. By default, the same one.
            idempotency_key: As for `Client.submit`.
            **fields: The API's. Each replaces this job's, and None restores its default.

        Returns:
            The new job. Its `dropped` says what was left out because a column is gone.

        Raises:
            ServiceError: A field does not fit the table.

        Example:
            >>> job.revise("week-2.csv").changes()["items"]  # doctest: +SKIP
        """
        if data is not None:
            fields["dataset"] = uploaded(self._transport, data).id
        if "questions" in fields:
            fields["questions"] = asking(fields["questions"])
        once = idempotency_key or str(uuid4())
        return Job(self._call("POST", "/revisions", once=once, json=fields), self._transport)

    def changes(self, since: "Job | None" = None, *, progress: bool = True) -> Json:
        """Wait for the graph, and say which links changed, and which of those changes are real.

        Args:
            since: The job to compare with. By default, the one that this revises.
            progress: Whether to show a bar while it waits.

        Raises:
            ServiceError: There is no such job, or it has no graph.

        Example:
            >>> [item["verdict"] for item in job.changes()["items"]]  # doctest: +SKIP
        """
        self.wait(progress=progress)
        return self._call("GET", "/changes", params={"since": since and since.id})

    def compare(self, reference: "Job | Json") -> Json:
        """Wait for the graph, and compare it with another.

        Args:
            reference: Another job, or a graph as `{"edges": [{"from": ..., "to": ...}]}`.

        Raises:
            ServiceError: One has no graph, or they share no variable.

        Example:
            >>> job.compare({"edges": [{"from": "season", "to": "humidity"}]})["missing"]  # doctest: +SKIP
        """
        self.wait()
        body = {"job": reference.wait().id} if isinstance(reference, Job) else {"reference": reference}
        return self._call("POST", "/compare", json=body)

    def labels(self) -> bytes:
        """Wait for a clustering, and fetch each row's key, guess and cluster as CSV.

        Raises:
            ServiceError: The job is no clustering.

        Example:
            >>> Path("labels.csv").write_bytes(job.labels())  # doctest: +SKIP
        """
        self.wait()
        return self._transport.call("GET", f"{self._path}/labels").content

    def assign(self, data: "Data | Dataset") -> list[Json]:
        """Wait for a clustering, and place new rows in it.

        Args:
            data: A Dataset, or a table that is uploaded for this call and then deleted.

        Raises:
            ServiceError: The job is no clustering, or the table lacks a column.

        Example:
            >>> job.assign("new-shops.csv")[0]["cluster_name"]  # doctest: +SKIP
        """
        self.wait()
        dataset = uploaded(self._transport, data)
        try:
            return self._call("POST", "/assign", json={"dataset": dataset.id})["items"]
        finally:
            if dataset is not data:
                self._transport.call("DELETE", f"/v1/datasets/{dataset.id}")

    def ask(self, first: str, second: str, lag: int = 0) -> Question:
        """Open a question on a pair of variables. If the job has ended, a revision of it asks.

        Args:
            first, second: The variables.
            lag: How many steps of time the first comes before the second.

        Raises:
            ServiceError: A variable is unknown, or the job has no graph.

        Example:
            >>> job.ask("shift", "crust").callback_url  # doctest: +SKIP
        """
        asked = self._call("POST", "/questions", json={"variables": [first, second], "lag": lag})
        return Question.from_json(asked, self._transport)

    def answers(self) -> list[Json]:
        """Every question so far, each with its `answers`.

        Raises:
            ServiceError: The job has been deleted.

        Example:
            >>> job.answers()[0]["answers"]  # doctest: +SKIP
        """
        return self._call("GET", "/questions")["items"]

    def drop_answer(self, answer_id: str) -> None:
        """Learn without an answer. If the job has ended, a revision of it does.

        Args:
            answer_id: An answer's `id`.

        Raises:
            ServiceError: The job has no such answer.

        Example:
            >>> job.drop_answer(job.answers()[0]["answers"][0]["id"])  # doctest: +SKIP
        """
        self._transport.call("DELETE", f"{self._path}/answers/{answer_id}")

    def invite(self, expert: str | None = None, *, show_graph: bool = False) -> Json:
        """A link (`url`) that leads one person through the questions, until its `id` is revoked.

        Args:
            expert: Who the link is for.
            show_graph: Whether they may see the whole graph.

        Raises:
            ServiceError: The job has been deleted.

        Example:
            >>> job.invite("the miller")["url"]  # doctest: +SKIP
        """
        return self._call(
            "POST", "/links", once=str(uuid4()), json={"expert": expert, "show_graph": show_graph}
        )

    def revoke(self, link_id: str) -> None:
        """End a link that `invite` made. The answers given through it stay.

        Args:
            link_id: The link's `id`.

        Raises:
            ServiceError: The job has no such link.

        Example:
            >>> job.revoke(job.invite()["id"])  # doctest: +SKIP
        """
        self._transport.call("DELETE", f"{self._path}/links/{link_id}")

    def finish(self) -> None:
        """Stop asking, and keep the graph.

        Raises:
            ServiceError: The job has failed or was cancelled.

        Example:
            >>> job.finish()  # doctest: +SKIP
        """
        self.state = self._call("POST", "/finish")

    def cancel(self) -> None:
        """Stop the job.

        Raises:
            ServiceError: The job has succeeded or failed.

        Example:
            >>> job.cancel()  # doctest: +SKIP
        """
        self.state = self._call("POST", "/cancel")

    def delete(self) -> None:
        """Remove the job for good, with its result and answers. Its dataset stays.

        Raises:
            ServiceError: It is gone already.

        Example:
            >>> job.delete()  # doctest: +SKIP
        """
        self._transport.call("DELETE", self._path)

    def _is_working(self) -> bool:
        self.state = self._call("GET", "", params={"wait": POLL_SECONDS})
        return self.status in ("queued", "running")

    def _call(self, method: str, path: str, **request: Any) -> Json:
        return self._transport.call(method, self._path + path, **request).json()
