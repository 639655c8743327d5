"""The client's entry point: uploads and submissions."""

import io
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Self, TypeAlias
from urllib.parse import quote
from uuid import uuid4

from orienteer.client.job import Job
from orienteer.client.transport import RETRIES, Transport
from orienteer.errors import InputError
from orienteer.json_types import Json

if TYPE_CHECKING:
    import pandas

DEFAULT_URL = "http://127.0.0.1:8000"


@dataclass(frozen=True)
class Dataset:
    """An uploaded table, and how it was read."""

    id: str
    rows: int
    columns: list[Json] = field(repr=False)
    warnings: list[str]


Data: TypeAlias = "pandas.DataFrame | str | os.PathLike[str]"


class Client:
    """`url` and `key` default to ORIENTEER_URL and ORIENTEER_API_KEY."""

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

    def upload(self, data: Data, name: str | None = None) -> Dataset:
        """Store a DataFrame, or a file in any format that the service reads."""
        file: IO[bytes]
        if isinstance(data, str | os.PathLike):
            file, name = Path(data).open("rb"), name or Path(data).name  # noqa: SIM115
        else:
            file = _as_parquet(data)
        with file:
            reply = self._transport.call(
                "POST", "/v1/datasets", str(uuid4()), data=file, params={"name": name}
            )
        described = reply.json()
        return Dataset(*(described[key] for key in ("id", "rows", "columns", "warnings")))

    def submit(
        self,
        data: "Data | Dataset",
        knowledge: Json | None = None,
        *,
        questions: int | Json | None = None,
        idempotency_key: str | None = None,
        **fields: Any,
    ) -> Job:
        """Start a job. `questions` is the most to ask, or the API's object; `fields` are the API's too.

        Submitting the same Dataset and fields again under one `idempotency_key` returns the first job.
        """
        dataset = data if isinstance(data, Dataset) else self.upload(data)
        asking = {"max": questions} if isinstance(questions, int) else questions
        body = {
            "dataset": dataset.id,
            "knowledge": knowledge,
            "questions": asking if questions else None,
            **fields,
        }
        body = {name: value for name, value in body.items() if value is not None}
        reply = self._transport.call("POST", "/v1/jobs", idempotency_key or str(uuid4()), json=body)
        return Job(reply.json(), self._transport)

    def job(self, job_id: str) -> Job:
        return Job(self._transport.call("GET", f"/v1/jobs/{quote(job_id, safe='')}").json(), self._transport)

    def jobs(self, status: str | None = None) -> Iterator[Job]:
        """All jobs, newest first."""
        cursor = None
        while True:
            page = self._transport.call("GET", "/v1/jobs", params={"status": status, "cursor": cursor}).json()
            yield from (Job(state, self._transport) for state in page["items"])
            if not (cursor := page["next"]):
                return


def _as_parquet(frame: "pandas.DataFrame") -> io.BytesIO:
    # Parquet wants text for names and one type a column, which a column of objects may not have.
    frame = frame.rename(columns=str).infer_objects()
    if frame.columns.has_duplicates:
        raise InputError(
            f"Two columns are named {frame.columns[frame.columns.duplicated()][0]!r}.", "dataset"
        )
    as_text = {name: "string" for name, dtype in frame.dtypes.items() if dtype == "object"}
    return io.BytesIO(frame.astype(as_text).to_parquet(index=False))
