"""Uploaded tables."""

import io
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeAlias
from uuid import uuid4

from orienteer.client.transport import Transport
from orienteer.json_types import Json

if TYPE_CHECKING:
    from orienteer.tables import Tabular


@dataclass(frozen=True)
class Dataset:
    """An uploaded table, and how it was read."""

    id: str
    rows: int
    columns: list[Json] = field(repr=False)
    warnings: list[str]


Data: TypeAlias = "Tabular | str | os.PathLike[str]"


def upload(transport: Transport, data: Data, name: str | None = None, reading: Json | None = None) -> Dataset:
    path = Path(data) if isinstance(data, str | os.PathLike) else None
    file: IO[bytes]
    if path and not path.is_dir():
        file = path.open("rb")
    else:
        from orienteer.tables import as_parquet  # it needs pandas, which the client otherwise does not

        file = io.BytesIO(as_parquet(path or data))
    params = {"name": name or (path and path.name), "reading": json.dumps(reading) if reading else None}
    with file:
        described = transport.call("POST", "/v1/datasets", str(uuid4()), data=file, params=params).json()
    return Dataset(*(described[key] for key in ("id", "rows", "columns", "warnings")))


def uploaded(transport: Transport, data: "Data | Dataset") -> Dataset:
    return data if isinstance(data, Dataset) else upload(transport, data)
