"""A job that has ended never changes. A change to its answers goes to a revision, which its links follow."""

import time

from sqlalchemy import select
from sqlalchemy.orm import Session

from orienteer.jobs import lifecycle
from orienteer.release import VERSION
from orienteer.runtime.errors import Conflict
from orienteer.store.records import ENDED, Answer, Job, Question, new_id, new_token

MOST_REVISIONS = 200
"""In one line of them. Each is a whole job, and an expert's link needs no key."""


def line_of(db: Session, job: Job, lock: bool = False) -> list[Job]:
    """The job, and then each revision that carries on its questions. The last is the one in force."""
    line = [job]
    while line[-1].status in ENDED:
        following = select(Job).filter_by(parent_id=line[-1].id, amends=True)
        revision = db.scalar(following.with_for_update() if lock else following)
        if revision is None:
            break
        line.append(revision)
    return line


def changeable(db: Session, line: list[Job]) -> Job:
    """The last of a locked line of jobs or, if it has ended, a new revision of it."""
    job = line[-1]
    if job.status not in ENDED:
        return job
    if job.status != "succeeded" and not job.amends:
        raise Conflict(f"It is too late for that: the job {lifecycle.ending(job)}.")
    if len(line) > MOST_REVISIONS:
        raise Conflict(f"This job has been revised {MOST_REVISIONS} times, which is the limit.")
    revision = Job(
        id=new_id("job"),
        tenant=job.tenant,
        created_at=time.time(),
        parent_id=job.id,
        amends=True,
        dataset_id=job.dataset_id,
        kind=job.kind,
        name=job.name,
        request=job.request,
        origin=job.origin,
        webhook_url=job.webhook_url,
        webhook_secret=job.webhook_secret,
        result=job.result,  # for telling what the change settles
        outdated=job.outdated or job.version != VERSION,
    )
    lifecycle.record(db, job, "job.revised", revision=revision.id)
    lifecycle.record(db, revision, "job.submitted", version=VERSION, parent=job.id)
    lifecycle.start(db, revision)
    db.add(revision)
    for question in db.scalars(select(Question).filter_by(job_id=job.id)).all():
        db.add(_copy(question, revision))
    return revision


def _copy(question: Question, job: Job) -> Question:
    return Question(
        id=new_id("question"),
        tenant=job.tenant,
        job_id=job.id,
        created_at=question.created_at,
        number=question.number,
        token=new_token("ask"),
        status=question.status,
        content=question.content,
        answers=[
            Answer(
                id=new_id("answer"),
                tenant=job.tenant,
                job_id=job.id,
                created_at=answer.created_at,
                author=answer.author,
                holder=answer.holder,
                content=answer.content,
                settled=answer.settled,
            )
            for answer in question.answers
        ],
    )
