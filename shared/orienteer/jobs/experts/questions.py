"""Questions to experts: asking them, taking and withdrawing answers, and deadlines."""

import time
from collections.abc import Sequence
from typing import Any

from marshmallow import fields, validate
from sqlalchemy import select
from sqlalchemy.orm import Session

from orienteer.errors import InputError
from orienteer.jobs import lifecycle
from orienteer.jobs.kinds import structure
from orienteer.json_types import Json
from orienteer.learning.knowledge import CertainCycle
from orienteer.learning.schemas import AnswerSchema
from orienteer.runtime.errors import Conflict
from orienteer.store.database import reading, writing
from orienteer.store.lookup import find, find_by_token
from orienteer.store.records import ENDED, Dataset, Job, Question, new_id, new_token
from orienteer.store.views import question_view


class ReplySchema(AnswerSchema):
    comment = fields.String(load_default=None, validate=validate.Length(max=4000))


def of_job(tenant: str, job_id: str) -> list[Json]:
    with reading() as db:
        job = find(db, Job, tenant, job_id)
        return [question_view(job, question) for question in asked(db, job)]


def by_token(token: str) -> Json:
    with reading() as db:
        question = find_by_token(db, Question, token)
        return question_view(find(db, Job, question.tenant, question.job_id), question)


def owner(token: str) -> tuple[str, str]:
    """The tenant and the job of a question."""
    with reading() as db:
        question = find_by_token(db, Question, token)
        return question.tenant, question.job_id


def token_of(question: Json) -> str:
    return question["callback_url"].rpartition("/")[2]


def answer(token: str, body: Any) -> Json:
    """Take the first answer to a question. The same answer again changes nothing."""
    with writing() as db:
        job, question = _locked(db, token)
        reply = _read_reply(body, question.content["variables"])
        if question.answer:
            if any(reply[part] != question.answer[part] for part in ("answer", "from", "to", "probability")):
                raise Conflict(
                    "This question has a different answer already. Withdraw that one to change it."
                )
            return question_view(job, question)
        if question.status == "expired" or time.time() > (question.deadline or float("inf")):
            raise Conflict("This answer is too late: the question's deadline has passed.")
        if question.status == "closed":
            ending = job.status if job.status in ("failed", "cancelled") else "finished"
            raise Conflict(f"This answer is too late: the question was closed when its job {ending}.")

        question.status, question.answer, question.answered_at = "answered", reply, time.time()
        question.deadline = None
        dataset = db.get_one(Dataset, job.dataset_id)
        try:
            structure.check(job.request, dataset.description, as_evidence(asked(db, job)))
        except CertainCycle:  # whoever holds a token may learn of its two variables alone
            cause, effect = repr(reply["from"]), repr(reply["to"])
            problem = f"It is certain that {effect} leads to {cause}, so this answer would close a cycle."
            raise InputError(problem, "from") from None
        lifecycle.record(db, job, "question.answered", question=question.id, answer=reply)
        lifecycle.reconsider(db, job)
        return question_view(job, question)


def withdraw(token: str) -> Json:
    """Take an answer back. The graph is learned without it, and the question is open again."""
    with writing() as db:
        job, question = _locked(db, token)
        if question.status == "pending":
            return question_view(job, question)
        if not question.answer:
            raise Conflict(f"This question is {question.status}, and has no answer to withdraw.")
        if job.status in ENDED or job.finishing:
            raise Conflict("The job has ended, so its answers stand. Start a new job to change one.")
        lifecycle.record(db, job, "question.withdrawn", question=question.id, answer=question.answer)
        question.answer = question.answered_at = question.settled = None
        _open(job, question)
        lifecycle.reconsider(db, job)
        return question_view(job, question)


def expire_overdue() -> None:
    overdue = Question.deadline <= time.time()
    with reading() as db:
        job_ids = db.scalars(select(Question.job_id).where(overdue).limit(200)).all()
    for job_id in set(job_ids):
        with writing() as db:
            job = db.get(Job, job_id, with_for_update=True)
            late = db.scalars(select(Question).filter_by(job_id=job_id).where(overdue)).all()
            if job and late:
                for question in late:
                    question.status, question.deadline = "expired", None
                    lifecycle.record(db, job, "question.expired", question=question.id)
                lifecycle.reconsider(db, job)


def asked(db: Session, job: Job) -> Sequence[Question]:
    return db.scalars(select(Question).filter_by(job_id=job.id).order_by(Question.number)).all()


def as_evidence(questions: Sequence[Question]) -> list[Json]:
    """The answers in the learner's form. A question that ran past its deadline counts as unknown."""
    evidence = []
    for question in questions:
        if question.answer:
            evidence.append({part: value for part, value in question.answer.items() if part != "comment"})
        elif question.status == "expired":
            first, second = question.content["variables"]
            evidence.append({"from": first, "to": second, "answer": "unknown"})
    return evidence


def room(job: Job, questions: Sequence[Question]) -> int:
    """How many new questions the job may ask, beside those that it has."""
    wanted = job.request.get("questions")
    if job.finishing or not wanted:
        return 0
    pending = sum(question.status == "pending" for question in questions)
    return max(0, min(wanted["max"] - len(questions), wanted["open"] - pending))


def ask(db: Session, job: Job, number: int, content: Json) -> None:
    described = job.request["descriptions"]
    descriptions = {name: described[name] for name in content["variables"] if name in described}
    question = Question(
        id=new_id("question"),
        tenant=job.tenant,
        job_id=job.id,
        created_at=time.time(),
        number=number,
        token=new_token("ask"),
        content=content | {"descriptions": descriptions},
    )
    _open(job, question)
    db.add(question)
    lifecycle.record(db, job, "question.created", question=question.id, variables=content["variables"])
    lifecycle.announce(db, job, "question.created", question_view(job, question))


def _open(job: Job, question: Question) -> None:
    seconds = job.request["questions"]["deadline"]
    question.status, question.deadline = "pending", time.time() + seconds if seconds else None


def _locked(db: Session, token: str) -> tuple[Job, Question]:
    question = find_by_token(db, Question, token)
    job = find(db, Job, question.tenant, question.job_id, lock=True)
    db.refresh(question)  # a rival may have changed it before the lock was ours
    return job, question


def _read_reply(body: Any, variables: list[str]) -> Json:
    if not isinstance(body, dict):
        raise InputError("An answer must be a JSON object.")
    pair = dict(zip(("from", "to"), variables, strict=True))
    undirected = body.get("answer") in ("unknown", "unrelated")
    reply = ReplySchema().load(pair | body if undirected else body)
    if {reply["from"], reply["to"]} != set(variables):
        first, second = variables
        stray = "to" if reply["from"] in variables else "from"
        raise InputError(f"This question is about {first!r} and {second!r}, not {reply[stray]!r}.", stray)
    return reply | pair if undirected else reply
