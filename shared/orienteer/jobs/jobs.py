"""What a tenant can ask of a job that has been submitted."""

from pathlib import PurePath

from sqlalchemy import select

from orienteer.jobs import lifecycle
from orienteer.jobs.experts import questions
from orienteer.json_types import Json
from orienteer.runtime.errors import Conflict
from orienteer.store import storage, trash
from orienteer.store.database import reading, writing
from orienteer.store.lookup import find, find_page
from orienteer.store.records import ENDED, Dataset, Event, Job
from orienteer.store.views import event_view, job_view


def get(tenant: str, job_id: str) -> Json:
    with reading() as db:
        return job_view(find(db, Job, tenant, job_id))


def page(
    tenant: str,
    cursor: str | None = None,
    limit: int = 50,
    status: str | None = None,
    dataset: str | None = None,
    parent: str | None = None,
) -> Json:
    with reading() as db:
        filters = {"status": status, "dataset_id": dataset, "parent_id": parent}
        return find_page(db, Job, job_view, cursor, limit, tenant=tenant, **filters)


def title(tenant: str, job_id: str) -> str:
    """The job's name or else its table's, for naming files. It may be empty."""
    with reading() as db:
        job = find(db, Job, tenant, job_id)
        return job.name or PurePath(db.get_one(Dataset, job.dataset_id).name or "").stem


def request(tenant: str, job_id: str) -> Json:
    """The job as it was submitted, with defaults filled in and without its webhook."""
    with reading() as db:
        return find(db, Job, tenant, job_id).request


def result(tenant: str, job_id: str) -> Json:
    with reading() as db:
        job = find(db, Job, tenant, job_id)
        if job.result is not None:
            return job.result | {"provisional": job.status != "succeeded"}
    if job.status in ENDED:
        raise Conflict(
            f"The job has no result, because it {lifecycle.ending(job)}. {job.error or ''}".strip()
        )
    raise Conflict(f"The job is {job.status}, and has no result yet.")


def knowledge(tenant: str, job_id: str) -> Json:
    """The job's knowledge with the answers that it received, ready for another job."""
    with reading() as db:
        job = find(db, Job, tenant, job_id)
        given = job.request.get("knowledge") or {}
        return given | {"answers": [*given.get("answers", ()), *questions.given(db, job)]}


def audit(tenant: str, job_id: str) -> Json:
    """Everything needed to reproduce the job's graph, and who did what."""
    with reading() as db:
        job = find(db, Job, tenant, job_id)
        dataset = db.get_one(Dataset, job.dataset_id)
        events = db.scalars(select(Event).filter_by(job_id=job_id).order_by(Event.id))
        return {
            "job": job_view(job),
            "version": job.version,
            "dataset": {"id": dataset.id, "name": dataset.name, "sha256": dataset.sha256},
            "request": job.request,
            "answers": questions.as_evidence(questions.asked(db, job)),
            "events": [event_view(event) for event in events],
        }


def finish(tenant: str, job_id: str) -> Json:
    """Stop asking and keep the graph. A job that is still at work runs to its end."""
    with writing() as db:
        job = find(db, Job, tenant, job_id, lock=True)
        if job.status in ("failed", "cancelled"):
            raise Conflict(f"The job cannot be finished, because it {lifecycle.ending(job)}.")
        if job.status != "succeeded" and not job.finishing:
            job.finishing = True
            lifecycle.record(db, job, "job.finishing")
            lifecycle.close_questions(db, job)
            if job.status == "waiting":
                lifecycle.end(db, job, "succeeded")
        return job_view(job)


def cancel(tenant: str, job_id: str) -> Json:
    with writing() as db:
        job = find(db, Job, tenant, job_id, lock=True)
        if job.status in ("succeeded", "failed"):
            raise Conflict(f"The job cannot be cancelled, because it {lifecycle.ending(job)}.")
        if job.status != "cancelled":
            lifecycle.end(db, job, "cancelled")
        return job_view(job)


def delete(tenant: str, job_id: str) -> None:
    """Remove the job with its questions, links, webhooks, audit trail and files."""
    with writing() as db:
        db.delete(find(db, Job, tenant, job_id, lock=True))
        trash.remove_now(db, [storage.job_folder(job_id)])
