"""Runs a job again, perhaps on new data, and says what changed. The earlier job stays as it is."""

from collections.abc import Mapping

from orienteer.changes import changes
from orienteer.errors import InputError
from orienteer.jobs import jobs, submission
from orienteer.jobs.experts import amending
from orienteer.json_types import Json
from orienteer.learning.carrying import carried_over
from orienteer.runtime.errors import Conflict, NotFound
from orienteer.runtime.offload import offload
from orienteer.store import datasets, storage
from orienteer.store.database import reading
from orienteer.store.lookup import find
from orienteer.store.records import Job

_BY_COLUMN = ("kinds", "bins", "missing", "descriptions")
_ONE_COLUMN = ("outcome", "time", "unit", "count")


def in_force(tenant: str, job_id: str) -> str:
    """The job itself or, if its answers were corrected after its end, the revision that has them."""
    with reading() as db:
        return amending.line_of(db, find(db, Job, tenant, job_id))[-1].id


def carried(tenant: str, job_id: str, dataset: Json) -> tuple[Json, list[str]]:
    """The request that repeats a job on a dataset, with its answers, and what had to be left out."""
    job_id = in_force(tenant, job_id)
    request = {key: value for key, value in jobs.request(tenant, job_id).items() if key != "dropped"}
    if request["kind"] == "structure":
        request["knowledge"] = jobs.knowledge(tenant, job_id)
    return (request, []) if request["dataset"] == dataset["id"] else _fitted(request, dataset)


def revise(tenant: str, job_id: str, changed: Json, origin: str, idempotency_key: str | None = None) -> Json:
    """A new job like this one, but for the fields in `changed`. A null field goes back to its default."""
    parent = in_force(tenant, job_id)
    with reading() as db:
        job = find(db, Job, tenant, parent)
        dataset_id, kind = changed.get("dataset") or job.dataset_id, job.kind
        webhook = job.webhook_url and {"url": job.webhook_url, "secret": job.webhook_secret}
    if changed.get("kind", kind) != kind:
        raise InputError(f"A revision of a {kind} job is a {kind} job too.", "kind")
    request, dropped = carried(tenant, parent, datasets.get(tenant, str(dataset_id)))
    if changed.keys() & {"psi", "trust"} or changed.get("guess", "kept") is None:
        request |= {"psi": None, "trust": None}
    body = {**request, "webhook": webhook, **changed, "dataset": dataset_id}
    body = {key: value for key, value in body.items() if value is not None}
    ancestry = submission.Ancestry(parent, dropped, sent=[job_id, changed])
    return submission.submit(tenant, body, origin, idempotency_key, ancestry) | {"dropped": dropped}


def changes_of(tenant: str, job_id: str, since: str | None = None) -> Json:
    """How a job's links differ from those of the job that it revises, or of another."""
    job = jobs.get(tenant, job_id)
    if not (since or job["parent"]):
        raise Conflict("This job revises no other. Name the one to compare it with in `since`.")
    try:
        earlier = jobs.get(tenant, since or job["parent"])
    except NotFound:
        if since:
            raise
        raise Conflict(
            "The job that this one revises has been deleted, so there is nothing to compare."
        ) from None
    if {job["kind"], earlier["kind"]} != {"structure"}:
        raise Conflict("Only jobs that learn a network have links to compare.")
    before, after = jobs.result(tenant, earlier["id"]), jobs.result(tenant, job_id)
    report = offload(_changes, before, after, earlier["dataset"], job["dataset"])
    return {"since": earlier["id"], **report, "dropped": jobs.request(tenant, job_id).get("dropped", [])}


def _changes(before: Json, after: Json, before_id: str, after_id: str) -> Json:
    tables = [storage.read_table(each) for each in dict.fromkeys([before_id, after_id])]
    return changes(before, after, *tables)


def _fitted(request: Json, dataset: Json) -> tuple[Json, list[str]]:
    names = {
        column.get(key) or column["name"] for column in dataset["columns"] for key in ("name", "merged_into")
    }
    request, notes = request | {"dataset": dataset["id"]}, list[str]()
    if request["kind"] == "structure":
        request["knowledge"], notes = carried_over(request["knowledge"], names)

    def has(name: str, outcome: str) -> bool:
        if name not in names:
            notes.append(f"The table has no column {name!r}, so {outcome}.")
        return name in names

    if request.get("columns"):
        request["columns"] = [name for name in request["columns"] if has(name, "it is not used")]
        if not request["columns"]:
            raise InputError("The table has none of the columns that the job used.", "dataset")
    for option in _BY_COLUMN:
        if isinstance(request.get(option), Mapping):
            request[option] = {name: value for name, value in request[option].items() if name in names}
    for option in _ONE_COLUMN:
        if isinstance(request.get(option), str) and not has(request[option], f"it is no longer the {option}"):
            del request[option]
    if (guess := request.get("guess")) is not None:
        by_row = not isinstance(guess, str) or (guess not in names and "|" in guess)
        if by_row:
            notes.append("The guess was given row by row for the earlier table, so it is left out.")
        if by_row or not has(guess, "there is no guess"):
            request = {key: value for key, value in request.items() if key not in ("guess", "trust", "psi")}
    return request, notes
