"""The client's entry point: uploads and submissions."""

import os
from collections.abc import Iterator
from typing import Any, Self
from urllib.parse import quote
from uuid import uuid4

from orienteer.client.dataset import Data, Dataset, upload, uploaded
from orienteer.client.job import Job, asking
from orienteer.client.transport import RETRIES, Transport, without_gaps
from orienteer.errors import InputError
from orienteer.json_types import Json

DEFAULT_URL = "http://127.0.0.1:8000"


class Client:
    """A connection to a running service.

    Args:
        url: The service's address. By default ORIENTEER_URL, or else port 8000 of this machine.
        key: An API key. By default ORIENTEER_API_KEY.
        retries: How often a call is tried again after a passing fault.

    Raises:
        InputError: There is no key.

    Example:
        >>> client = Client("http://127.0.0.1:8000", key)  # doctest: +SKIP
    """

    def __init__(self, url: str | None = None, key: str | None = None, *, retries: int = RETRIES) -> None:
        url = url or os.environ.get("ORIENTEER_URL") or DEFAULT_URL
        key = (key or os.environ.get("ORIENTEER_API_KEY", "")).strip()
        if not key:
            where = "A new service keeps its first one in the file api-key in its data folder."
            raise InputError(f"No API key: set ORIENTEER_API_KEY. {where}", "key")
        self._transport = Transport(url.rstrip("/"), key, retries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._transport.close()

    def upload(self, data: Data, name: str | None = None, **reading: Any) -> Dataset:
        """Store a table, which can then serve many jobs.

        Args:
            data: A pandas, polars or Arrow table, a NumPy array, a file, or a folder of Parquet files.
            name: What lists and messages call it. By default, the file's name.
            **reading: `header_row`, `names`, `encoding`, `sheet`, `decimal`, `kinds` and `missing`.

        Raises:
            ServiceError: The service could not read it, and says why.

        Example:
            >>> client.upload("sales.csv", header_row=3, missing=["unknown"])  # doctest: +SKIP
        """
        return upload(self._transport, data, name, reading)

    def submit(
        self,
        data: "Data | Dataset",
        knowledge: Json | None = None,
        *,
        questions: int | Json | None = None,
        idempotency_key: str | None = None,
        **fields: Any,
    ) -> Job:
        """Start a job.

        Args:
            data: A Dataset, or anything that `upload` takes.
            knowledge: What experts know, as the API takes it.
            questions: The most to ask, or the API's object.
            idempotency_key: Submitting the same Dataset and fields again under it returns the first job.
            **fields: The API's, such as `method`, `webhook` or `kind="clustering"`.

        Raises:
            ServiceError: A field does not fit the table.

        Example:
            >>> client.submit("bakery.csv", {"fixed": ["season"]}, questions=5).result()  # doctest: +SKIP
        """
        dataset = uploaded(self._transport, data)
        body = without_gaps(
            {"dataset": dataset.id, "knowledge": knowledge, "questions": asking(questions), **fields}
        )
        reply = self._transport.call("POST", "/v1/jobs", idempotency_key or str(uuid4()), json=body)
        return Job(reply.json(), self._transport)

    def job(self, job_id: str) -> Job:
        """A job by its id.

        Args:
            job_id: As `Job.id` has it.

        Raises:
            ServiceError: There is no such job.

        Example:
            >>> client.job(job_id).status  # doctest: +SKIP
        """
        return Job(self._transport.call("GET", f"/v1/jobs/{quote(job_id, safe='')}").json(), self._transport)

    def jobs(self, status: str | None = None) -> Iterator[Job]:
        """All jobs, newest first.

        Args:
            status: Only jobs with this one, such as `waiting`.

        Raises:
            ServiceError: The status is unknown.

        Example:
            >>> [job.id for job in client.jobs("waiting")]  # doctest: +SKIP
        """
        cursor = None
        while True:
            page = self._transport.call("GET", "/v1/jobs", params={"status": status, "cursor": cursor}).json()
            yield from (Job(state, self._transport) for state in page["items"])
            if not (cursor := page["next"]):
                return
