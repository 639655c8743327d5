"""A round of a job's last phase: which answers it learns from, and what follows from its outcome.

Answers that arrive together are taken in one at a time, so that each is credited with its own changes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy.orm import Session

from orienteer.jobs import lifecycle
from orienteer.jobs.experts import questions
from orienteer.jobs.experts.changes import changes
from orienteer.jobs.kinds.work import Outcome, Work
from orienteer.learning import Asking, read_answers
from orienteer.store.records import Answer, Job, Question

MOST_IN_TURN = 8
"""More new answers than this are taken in at once, and each is credited with its own variables' changes."""


@dataclass(frozen=True)
class _Round:
    """Any change to the answers stops the step, so this is the same at its start and at its end."""

    new: list[Answer]
    later: set[Answer]


def work(db: Session, job: Job, phase: str, part: int) -> Work:
    """A step's work. That of the last phase has the answers to learn from, and what may be asked."""
    plain = Work(job.id, job.request, phase, part, job.outputs)
    if phase != list(job.outputs)[-1]:
        return plain
    asked = questions.asked(db, job)
    later = _round(job, asked).later
    asking = Asking(
        0 if later else questions.room(job, asked),
        tuple((job.request.get("questions") or {}).get("kinds", ["pair"])),
        job.request.get("outcome"),
        tuple(questions.as_asked(question) for question in asked if question.status == "pending"),
    )
    return replace(plain, answers=read_answers(questions.as_evidence(asked, without=later)), asking=asking)


def conclude(db: Session, job: Job, outcome: Outcome) -> None:
    """Keep the result. Then learn from the next answer, wait for one, or end the job."""
    asked = questions.asked(db, job)
    this = _round(job, asked)
    changed = changes(job.result, outcome.result) if this.new and job.result else []
    variables = {question.id: set(question.content["variables"]) for question in asked}
    for answer in this.new:
        own = variables[answer.question_id]
        answer.settled = [edge for edge in changed if len(this.new) == 1 or {edge["from"], edge["to"]} <= own]
    job.result, job.outdated = outcome.result, False
    if this.later:
        lifecycle.reconsider(db, job)
        return
    new = outcome.next_questions[: questions.room(job, asked)]  # none, if told to finish meanwhile
    for number, question in enumerate(new, len(asked) + 1):
        questions.ask(db, job, number, vars(question))
    if new or any(question.status == "pending" for question in asked):
        job.status = "waiting"
    else:
        lifecycle.end(db, job, "succeeded")


def _round(job: Job, asked: Sequence[Question]) -> _Round:
    waiting = [answer for question in asked for answer in question.answers if answer.settled is None]
    waiting.sort(key=lambda answer: answer.id)
    taken = len(waiting) if len(waiting) > MOST_IN_TURN else 0 if job.outdated else 1
    return _Round(waiting[:taken], set(waiting[taken:]))
