"""A step from the moment that a worker takes it: what follows when it is done, fails or is lost.

A worker holds a step on a lease, which it renews. Its output counts only if the step still exists and has
not been given to anybody since, so no step takes effect twice.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import select, update
from sqlalchemy.orm import Session, undefer

from orienteer.jobs import lifecycle
from orienteer.jobs.experts import rounds
from orienteer.jobs.kinds.work import Outcome, Work
from orienteer.jobs.queueing import broker, dispatch, presence
from orienteer.release import VERSION
from orienteer.runtime.settings import settings
from orienteer.store import storage
from orienteer.store.database import reading, writing
from orienteer.store.records import Job, Step

MOST_CRASHES = 3
# An interruption is seldom the job's fault: a machine was lost, or the storage was away.
MOST_INTERRUPTIONS = 12
OTHER_RELEASE_PAUSE = 0.5

_WITH_REQUEST = [undefer(Job.request)]


class LeaseLost(Exception):
    """The step was cancelled, superseded or given to another worker."""


@dataclass(frozen=True)
class Lease:
    step_id: str
    attempt: int
    work: Work
    seconds_left: float

    @property
    def output_file(self) -> str:
        return f"{storage.job_folder(self.work.job_id)}/{self.step_id}-{self.attempt}.npz"


def take(job_id: str, step_id: str, queue: str, worker: str) -> Lease | None:
    """The lease on the step that a message names. None if the message is a duplicate or out of date."""
    with writing(durable=False) as db:
        job = db.get(Job, job_id, options=_WITH_REQUEST, with_for_update=True)
        step = db.get(Step, step_id)
        if not job or not step or step.worker or step.queue != queue:
            return None
        if job.version != VERSION:
            _leave_or_adopt(db, job, step)
            return None
        return _take(db, job, step, worker)


def renew(lease: Lease, done: float) -> None:
    with _held(lease, durable=False) as (_, job, step):
        step.due_at = time.time() + settings().lease_seconds
        _show_progress(job, done)


def complete(lease: Lease, outcome: Outcome | None) -> None:
    """Record a step's outcome or, if it has none, the file that it wrote. Then queue what comes next."""
    with _held(lease, durable=outcome is not None) as (db, job, step):
        job.seconds_used += time.time() - (step.started_at or 0)
        job.retrying = None
        db.delete(step)
        dispatch.on_commit(db)
        if outcome:
            rounds.conclude(db, job, outcome)
            return
        files = list(job.outputs[step.phase])
        files[step.part] = lease.output_file
        job.outputs = job.outputs | {step.phase: files}
        _show_progress(job, 0)
        if all(files):
            phases = list(job.outputs)
            lifecycle.queue_phase(db, job, phases[phases.index(step.phase) + 1], step.turn)


def fail(lease: Lease, reason: str) -> None:
    with _held(lease) as (db, job, _):
        lifecycle.end(db, job, "failed", reason)


def start_over(lease: Lease, reason: str) -> None:
    """A stored file is missing or damaged. If an earlier phase made it, the job can make it again."""
    with _held(lease) as (db, job, _):
        if _has_outputs(job):
            lifecycle.restart(db, job, reason)
        else:
            lifecycle.end(db, job, "failed", reason)


def give_back(lease: Lease, long: bool = False) -> None:
    """Return a step to the queue, through no fault of its own."""
    with _held(lease) as (db, _, step):
        step.long |= long
        _requeue(db, step, 0)


def crashed(lease: Lease, reason: str) -> None:
    with _held(lease) as (db, job, step):
        step.crashes += 1
        _retry(db, job, step, reason, step.crashes, MOST_CRASHES, 0)


def interrupted(lease: Lease, reason: str) -> None:
    with _held(lease) as (db, job, step):
        step.interruptions += 1
        _retry(db, job, step, reason, step.interruptions, MOST_INTERRUPTIONS, 2 ** (step.interruptions - 1))


def reclaim_lost() -> None:
    """Requeue the steps whose leases have run out, and those whose messages never arrived."""
    with reading() as db:
        held = select(Step.id, Step.job_id, Step.queue, Step.worker).where(
            (Step.queue > "") | (Step.worker > "")
        )
        overdue = db.execute(held.where(Step.due_at < time.time())).all()
    for step_id, job_id, queue, worker in overdue:
        if worker is None and broker.count_waiting(str(queue)) != 0:
            continue  # its message may still be waiting
        with writing() as db:
            job = db.get(Job, job_id, with_for_update={"skip_locked": True})
            step = db.get(Step, step_id)
            if not job or not step or step.worker != worker or not 0 < step.due_at < time.time():
                continue
            if worker:
                step.interruptions += 1
                reason = f"The worker that ran the {step.phase} phase was lost."
                _retry(db, job, step, reason, step.interruptions, MOST_INTERRUPTIONS, 0)
            elif job.version != VERSION:  # this release may have no task for its phase
                _leave_or_adopt(db, job, step)
            else:
                _requeue(db, step, 0)


def _leave_or_adopt(db: Session, job: Job, step: Step) -> None:
    """A job stays with the release that began it, for as long as that has a worker.

    No release reads another's outputs, so taking a job over means starting it again.
    """
    if any(worker.release == job.version for worker in presence.live(db) if worker.slots):
        _requeue(db, step, OTHER_RELEASE_PAUSE)
    elif _has_outputs(job):
        lifecycle.restart(db, job, "Its earlier phases were run by another release.")
    else:
        lifecycle.stop_steps(db, job)
        lifecycle.start(db, job)


def _has_outputs(job: Job) -> bool:
    return any(map(any, job.outputs.values()))


def _take(db: Session, job: Job, step: Step, worker: str) -> Lease:
    now = time.time()
    step.worker, step.started_at, step.due_at = worker, now, now + settings().lease_seconds
    step.attempt += 1
    job.status = "running"
    if len(job.outputs[step.phase]) > 1:  # its other parts let the jobs that came meanwhile go first
        db.execute(update(Step).filter_by(job_id=job.id).values(turn=now))
    work = rounds.work(db, job, step.phase, step.part)
    return Lease(step.id, step.attempt, work, settings().job_seconds - job.seconds_used)


@contextmanager
def _held(lease: Lease, durable: bool = True) -> Iterator[tuple[Session, Job, Step]]:
    with writing(durable) as db:
        job = db.get(Job, lease.work.job_id, with_for_update=True)
        step = db.get(Step, lease.step_id)
        if not (job and step and step.worker and step.attempt == lease.attempt):
            raise LeaseLost
        yield db, job, step


def _show_progress(job: Job, done: float) -> None:
    files = job.outputs[job.phase]
    of_phase = (sum(map(bool, files)) + min(done, 1)) / len(files)
    whole = (list(job.outputs).index(job.phase) + of_phase) / len(job.outputs)
    job.progress = max(job.progress, min(whole, 0.99))


def _retry(db: Session, job: Job, step: Step, reason: str, tries: int, most: int, pause: float) -> None:
    if tries >= most:
        lifecycle.end(db, job, "failed", f"{reason} The job was given up after {tries} tries.")
    else:
        job.retrying = reason
        lifecycle.record(db, job, "step.retried", phase=step.phase, reason=reason)
        _requeue(db, step, pause)


def _requeue(db: Session, step: Step, pause: float) -> None:
    step.worker, step.queue, step.due_at = None, None, time.time() + pause if pause else 0
    dispatch.on_commit(db)
