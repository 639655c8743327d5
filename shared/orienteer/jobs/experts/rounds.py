"""A round of a job's last phase: which answers it learns from, and what follows from its outcome."""

from sqlalchemy.orm import Session

from orienteer.jobs import lifecycle
from orienteer.jobs.experts import questions
from orienteer.jobs.experts.changes import changes
from orienteer.jobs.kinds.work import Outcome, Work
from orienteer.store.records import Job


def work(db: Session, job: Job, phase: str, part: int) -> Work:
    asked = questions.asked(db, job) if job.request.get("questions") else ()
    return Work(
        job.id,
        job.request,
        phase,
        part,
        job.outputs,
        answers=questions.as_evidence(asked),
        open_pairs=[tuple(each.content["variables"]) for each in asked if each.status == "pending"],
        ask=questions.room(job, asked),
    )


def conclude(db: Session, job: Job, outcome: Outcome) -> None:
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
