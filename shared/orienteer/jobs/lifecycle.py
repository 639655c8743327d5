"""The changes of state that a job goes through. The caller holds the lock on the job's row."""

import logging
import time

from sqlalchemy import delete, update
from sqlalchemy.orm import Session

from orienteer.jobs.kinds import KINDS
from orienteer.jobs.queueing import broker, dispatch
from orienteer.json_types import Json
from orienteer.release import VERSION
from orienteer.runtime import logs
from orienteer.store import storage, trash
from orienteer.store.database import after_commit
from orienteer.store.records import Delivery, Event, Job, Question, Step, new_id
from orienteer.store.views import job_view, moment

log = logging.getLogger(__name__)

# An expert is waiting for what follows an answer, so it goes before the tenant's other work.
FRONT_OF_QUEUE = 0.0


def start(db: Session, job: Job) -> None:
    """Queue the first phase, forgetting any that were done."""
    job.outputs = {phase: [None] * parts for phase, parts in KINDS[job.kind].plan(job.request).items()}
    job.status, job.version, job.progress = "queued", VERSION, 0
    queue_phase(db, job, next(iter(job.outputs)), job.created_at)


def restart(db: Session, job: Job, reason: str) -> None:
    stop_steps(db, job)
    record(db, job, "job.restarted", reason=reason, version=VERSION)
    start(db, job)


def queue_phase(db: Session, job: Job, phase: str, turn: float) -> None:
    job.phase = phase
    parts = len(job.outputs[phase])
    for part in range(parts):
        db.add(Step(id=new_id("step"), tenant=job.tenant, job_id=job.id, phase=phase, part=part, turn=turn))
    dispatch.on_commit(db)


def reconsider(db: Session, job: Job) -> None:
    """Run the last phase afresh, because the answers or the wish for questions have changed."""
    if job.phase == list(job.outputs)[-1]:  # otherwise it is still to come
        stop_steps(db, job)
        job.status = "queued"
        queue_phase(db, job, job.phase, FRONT_OF_QUEUE)


def end(db: Session, job: Job, status: str, error: str | None = None) -> None:
    job.status, job.error, job.retrying, job.finished_at = status, error, None, time.time()
    if status == "succeeded":
        job.progress = 1
    stop_steps(db, job)
    close_questions(db, job)
    trash.remove_later(db, storage.job_folder(job.id))
    record(db, job, f"job.{status}", **({"error": error} if error else {}))
    announce(db, job, f"job.{status}", job_view(job))


def ending(job: Job) -> str:
    """How a job ended, in words that follow "the job"."""
    return "was cancelled" if job.status == "cancelled" else f"has {job.status}"


def stop_steps(db: Session, job: Job) -> None:
    db.execute(delete(Step).filter_by(job_id=job.id))
    dispatch.on_commit(db)


def close_questions(db: Session, job: Job) -> None:
    db.execute(
        update(Question).filter_by(job_id=job.id, status="pending").values(status="closed", deadline=None)
    )


def record(db: Session, job: Job, event_type: str, **details: object) -> None:
    """Add to the job's audit trail, with the key and the request that caused the event."""
    cause = {name: value for name, value in logs.context.get({}).items() if name in ("key_id", "request_id")}
    db.add(
        Event(id=new_id("event"), tenant=job.tenant, job_id=job.id, type=event_type, details=details | cause)
    )
    after_commit(db, lambda: log.info(event_type, extra={"facts": {"job_id": job.id}}))


def announce(db: Session, job: Job, message_type: str, data: Json) -> None:
    """Queue a webhook in the transaction of its event, so that neither exists without the other."""
    if job.webhook_url:
        now = time.time()
        message = {"type": message_type, "timestamp": moment(now), "data": data}
        delivery = Delivery(id=new_id("msg"), tenant=job.tenant, job_id=job.id, message=message)
        delivery.status, delivery.due_at = "pending", now
        db.add(delivery)
        broker.wake_sender_after_commit(db)
