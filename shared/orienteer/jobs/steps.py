"""The queue of steps: who gets which, and what follows when one is done, fails or is lost.

A worker holds a step on a lease, which it renews. Its output counts only if the step still exists and has
not been given to anybody since, so no step takes effect twice.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Select, exists, func, select, update
from sqlalchemy.orm import Session

from orienteer.jobs import broker, lifecycle
from orienteer.jobs.experts import questions
from orienteer.jobs.experts.changes import changes
from orienteer.jobs.kinds.work import Outcome, Work
from orienteer.runtime.settings import VERSION, settings
from orienteer.store import storage
from orienteer.store.database import reading, writing
from orienteer.store.records import Job, Step, Tenant

MOST_CRASHES = 3
# An interruption is seldom the job's fault: a machine was lost, or the storage was away.
MOST_INTERRUPTIONS = 12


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


def ready() -> ColumnElement[bool]:
    return Step.worker.is_(None) & (Step.due_at <= time.time())


def claim(worker: str, express: bool = False) -> Lease | None:
    """Take the step whose turn it is: one of the tenant with the fewest running, served longest ago."""
    while True:
        with reading() as db:
            if not db.scalar(select(exists().where(_wanted(express)))):
                return None
        with writing() as db:
            tenant = db.scalar(_next_tenant(express))
            queue = select(Step.id, Step.job_id).where(Step.tenant == tenant, _wanted(express))
            candidate = db.execute(queue.order_by(Step.turn).limit(1)).first()
            job = candidate and db.get(Job, candidate.job_id, with_for_update=True)
            step = candidate and db.scalar(select(Step).where(Step.id == candidate.id, ready()))
            if not job or not step:
                continue  # another worker was quicker
            if job.version != VERSION and _has_outputs(job):
                lifecycle.restart(db, job, "Its earlier phases were run by another release.")
                continue
            return _take(db, job, step, worker)


def renew(lease: Lease, done: float) -> None:
    with _held(lease) as (_, job, step):
        step.due_at = time.time() + settings().lease_seconds
        _show_progress(job, done)


def complete(lease: Lease, outcome: Outcome | None) -> None:
    """Record a step's outcome or, if it has none, the file that it wrote. Then queue what comes next."""
    with _held(lease) as (db, job, step):
        job.seconds_used += time.time() - (step.started_at or 0)
        job.retrying = None
        db.delete(step)
        if outcome:
            _conclude(db, job, outcome)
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
    """A stored file is gone. If an earlier phase made it, the job can make it again."""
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


def crashed(lease: Lease, how: str) -> None:
    with _held(lease) as (db, job, step):
        step.crashes += 1
        _retry(db, job, step, f"The {step.phase} phase crashed: {how}.", step.crashes, MOST_CRASHES, 0)


def interrupted(lease: Lease, reason: str) -> None:
    with _held(lease) as (db, job, step):
        step.interruptions += 1
        _retry(db, job, step, reason, step.interruptions, MOST_INTERRUPTIONS, 2 ** (step.interruptions - 1))


def reclaim_lost() -> None:
    """Requeue the steps whose leases have run out."""
    lost = Step.worker.is_not(None) & (Step.due_at < time.time())
    with reading() as db:
        found = db.execute(select(Step.id, Step.job_id).where(lost)).all()
    for step_id, job_id in found:
        with writing() as db:
            job = db.get(Job, job_id, with_for_update=True)
            if job and (step := db.scalar(select(Step).where(Step.id == step_id, lost))):
                step.interruptions += 1
                reason = f"The worker that ran the {step.phase} phase was lost."
                _retry(db, job, step, reason, step.interruptions, MOST_INTERRUPTIONS, 0)


def count_ready(most: int) -> int:
    with reading() as db:
        return len(db.scalars(select(Step.id).where(ready()).limit(most)).all())


def count_running(worker: str, for_seconds: float) -> int:
    with reading() as db:
        running = select(func.count()).where(
            Step.worker == worker, Step.started_at < time.time() - for_seconds
        )
        return db.scalar(running) or 0


def _has_outputs(job: Job) -> bool:
    return any(map(any, job.outputs.values()))


def _wanted(express: bool) -> ColumnElement[bool]:
    return ready() & ~Step.long if express else ready()


def _next_tenant(express: bool) -> Select[str]:
    own = Step.tenant == Tenant.name
    running = select(func.count()).where(own, Step.worker > "").scalar_subquery()  # a range can use the index
    waiting = select(Tenant.name).where(exists().where(own, _wanted(express)))
    return waiting.order_by(running, Tenant.served_at).limit(1)


def _take(db: Session, job: Job, step: Step, worker: str) -> Lease:
    now = time.time()
    step.worker, step.started_at, step.due_at = worker, now, now + settings().lease_seconds
    step.attempt += 1
    job.status, job.version = "running", VERSION
    if len(job.outputs[step.phase]) > 1:  # its other parts let the jobs that came meanwhile go first
        db.execute(update(Step).filter_by(job_id=job.id).values(turn=now))
    asked = questions.asked(db, job) if job.request.get("questions") else ()
    work = Work(
        job.id,
        job.request,
        step.phase,
        step.part,
        job.outputs,
        answers=questions.as_evidence(asked),
        open_pairs=[tuple(each.content["variables"]) for each in asked if each.status == "pending"],
        ask=questions.room(job, asked),
    )
    db.execute(update(Tenant).filter_by(name=job.tenant).values(served_at=now))
    return Lease(step.id, step.attempt, work, settings().job_seconds - job.seconds_used)


@contextmanager
def _held(lease: Lease) -> Iterator[tuple[Session, Job, Step]]:
    with writing() as db:
        job = db.get(Job, lease.work.job_id, with_for_update=True)
        step = db.get(Step, lease.step_id)
        if not (job and step and step.worker and step.attempt == lease.attempt):
            raise LeaseLost
        yield db, job, step


def _conclude(db: Session, job: Job, outcome: Outcome) -> None:
    asked = questions.asked(db, job)
    for question in asked:
        if question.answer and question.settled is None and job.result:
            question.settled = changes(job.result, outcome.result)
    job.result = outcome.result
    new = outcome.questions[: questions.room(job, asked)]  # none, if it was told to finish meanwhile
    for number, content in enumerate(new, len(asked) + 1):
        questions.ask(db, job, number, content)
    if new or any(question.status == "pending" for question in asked):
        job.status = "waiting"
    else:
        lifecycle.end(db, job, "succeeded")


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
    step.worker, step.due_at = None, time.time() + pause if pause else 0
    broker.wake_after_commit(db, broker.STEPS)
