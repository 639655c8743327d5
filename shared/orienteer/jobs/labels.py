"""What can be done with a clustering job's labels."""

import numpy as np

from orienteer.errors import InputError
from orienteer.jobs import jobs
from orienteer.json_types import Json
from orienteer.partitions.mixture.labels_file import labels_as_csv
from orienteer.runtime.errors import Conflict
from orienteer.runtime.offload import offload
from orienteer.store import datasets
from orienteer.tables import Column
from orienteer.tables.names import tidy


def add_labels(tenant: str, job_id: str, column: str = "cluster") -> Json:
    """A new dataset: the job's, with each row's cluster as one more column."""
    result = _result(tenant, job_id)
    if not tidy(column):
        raise InputError("The column's name must not be blank.", "column")
    states = tuple(str(each["label"]) for each in result["clusters"])
    kind = "categorical" if len(states) > 1 else "constant"
    labels = Column(tidy(column), kind, np.array(result["labels"], np.uint8) - 1, states)
    return datasets.derive(tenant, jobs.get(tenant, job_id)["dataset"], labels)


def labels_csv(tenant: str, job_id: str) -> bytes:
    return offload(labels_as_csv, _result(tenant, job_id))


def _result(tenant: str, job_id: str) -> Json:
    kind = jobs.get(tenant, job_id)["kind"]
    if kind != "clustering":
        raise Conflict(f"This is a {kind} job, so it has no labels.")
    return jobs.result(tenant, job_id)
