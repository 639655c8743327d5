"""Uses of a finished clustering: download its labels, add them to a table, or place new rows."""

import json
from collections.abc import Collection
from itertools import count
from pathlib import PurePath

import numpy as np
import pandas as pd

from orienteer.errors import InputError
from orienteer.jobs import jobs
from orienteer.json_types import Json
from orienteer.partitions.clusters.result import Clustering, as_csv, name_of
from orienteer.runtime.errors import Conflict
from orienteer.runtime.offload import offload
from orienteer.store import datasets, storage
from orienteer.tables import Column
from orienteer.tables.names import tidy


def add_labels(
    tenant: str,
    job_id: str,
    column: str | None = None,
    name: str | None = None,
    values: str = "labels",
    idempotency_key: str | None = None,
) -> Json:
    """A copy of the job's dataset, with each row's cluster as one more column, by its label or its name."""
    result, source = _result(tenant, job_id), datasets.get(tenant, jobs.get(tenant, job_id)["dataset"])
    column = free_column(source) if column is None else tidy(column)
    if not column:
        raise InputError("The column's name must not be blank.", "column")
    states = tuple(name_of(each) if values == "names" else str(each["label"]) for each in result["clusters"])
    if len(set(states)) < len(states):
        states = tuple(f"{label}: {state}" for label, state in enumerate(states, 1))
    kind = "categorical" if len(states) > 1 else "constant"
    labels = Column(column, kind, np.array(result["labels"], np.uint8) - 1, states)
    return datasets.derive(tenant, source["id"], labels, name or copy_name(source), idempotency_key)


def free_column(dataset: Json) -> str:
    taken: Collection[str] = {column["name"] for column in dataset["columns"]}
    return next(name for n in count(1) if (name := f"cluster_{n}" if n > 1 else "cluster") not in taken)


def copy_name(dataset: Json) -> str:
    return f"{PurePath(dataset['name'] or 'Table').stem} with clusters"


def file_name(tenant: str, job_id: str, what: str = "clusters") -> str:
    return f"{jobs.title(tenant, job_id)} {what}.csv".replace("/", "-").replace("\\", "-").strip()


def labels_csv(tenant: str, job_id: str) -> bytes:
    return offload(_labels_csv, *_stored(tenant, job_id))


def assign(tenant: str, job_id: str, dataset: str | None = None, rows: list[Json] | None = None) -> Json:
    """The cluster of each row of another dataset, or of each of some rows."""
    if (dataset is None) == (rows is None):
        raise InputError("Give either a dataset or rows.", "dataset")
    new = rows if dataset is None else datasets.get(tenant, dataset)["id"]
    return offload(_assigned_json, *_stored(tenant, job_id), new or [])


def assigned_csv(tenant: str, job_id: str, dataset_id: str) -> bytes:
    return offload(_assigned_csv, *_stored(tenant, job_id), datasets.get(tenant, dataset_id)["id"])


def _result(tenant: str, job_id: str) -> Json:
    kind = jobs.get(tenant, job_id)["kind"]
    if kind != "clustering":
        raise Conflict(f"This is a {kind} job, so it has no labels.")
    return jobs.result(tenant, job_id)


def _stored(tenant: str, job_id: str) -> tuple[Json, Json]:
    return _result(tenant, job_id), jobs.request(tenant, job_id)


def _clustering(result: Json, request: Json) -> Clustering:
    return Clustering.from_dict(result, storage.read_table(request["dataset"]), **request)


def _labels_csv(result: Json, request: Json) -> bytes:
    return as_csv(_clustering(result, request).to_frame())


def _assigned(result: Json, request: Json, new: str | list[Json]) -> pd.DataFrame:
    return _clustering(result, request).assign(
        storage.read_table(new) if isinstance(new, str) else pd.DataFrame(new)
    )


def _assigned_json(result: Json, request: Json, new: str | list[Json]) -> Json:
    lines = _assigned(result, request, new)
    keys = dict.fromkeys(lines.columns[lines.columns.get_loc("unfamiliar") + 1 :], "id")
    return {"items": json.loads(lines.rename(columns=keys).to_json(orient="records"))}


def _assigned_csv(result: Json, request: Json, dataset_id: str) -> bytes:
    return as_csv(_assigned(result, request, dataset_id))
