"""Questions to experts: asking them, listing them, and their deadlines."""

import time
from collections.abc import Collection, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from orienteer import learning
from orienteer.errors import InputError
from orienteer.jobs import lifecycle
from orienteer.jobs.experts import amending, replies
from orienteer.json_types import Json
from orienteer.learning.questions import worded
from orienteer.runtime.errors import Conflict
from orienteer.store.database import reading, writing
from orienteer.store.lookup import find
from orienteer.store.records import ENDED, Answer, Job, Question, new_id, new_token
from orienteer.store.views import question_view
from orienteer.tables.names import require_known

MOST_QUESTIONS = 2000


def of_job(tenant: str, job_id: str) -> list[Json]:
    with reading() as db:
        job = find(db, Job, tenant, job_id)
        return [analysts_view(job, question) for question in asked(db, job)]


def analysts_view(job: Job, question: Question) -> Json:
    disagreement = replies.disagree([answer.content for answer in question.answers])
    return question_view(job, question) | {"disagreement": disagreement}


def ask_about(tenant: str, job_id: str, variables: Sequence[str], lag: int = 0) -> Json:
    """Open a question on a pair that the analyst chose. If the job has ended, a revision asks it."""
    with writing() as db:
        line = amending.line_of(db, find(db, Job, tenant, job_id, lock=True), lock=True)
        job = line[-1]
        if job.kind != "structure" or job.result is None:
            raise Conflict("The job has no graph to ask about.")
        first, second = variables
        for name in variables:
            require_known(name, job.result["variables"], "variables")
        if first == second:
            raise InputError(f"{first!r} cannot be linked to itself.", "variables")
        known = [*job.result["edges"], *(job.result.get("likely_missing") or ())]
        longest = max((edge.get("lag", 0) for edge in known), default=0)
        if not 0 <= lag <= longest:
            raise InputError(f"The graph has no lag of {lag}.", "lag")
        chosen = worded("pair", variables, "The analyst would like your view of this link.", lag)
        earlier = asked(db, job)
        for question in earlier:
            if question.status == "pending" and _topic(as_asked(question)) == _topic(chosen):
                return analysts_view(job, question)
        if job.finishing and job.status not in ENDED:
            raise Conflict("The job is finishing. Ask again once it has.")
        if len(earlier) >= MOST_QUESTIONS:
            raise Conflict(f"This job has {MOST_QUESTIONS:,} questions, which is the limit.")
        job = amending.changeable(db, line)
        return analysts_view(job, ask(db, job, len(earlier) + 1, vars(chosen) | {"chosen": True}))


def _topic(question: learning.Question) -> tuple[object, ...]:
    return question.kind, question.lag, *(question.variables if question.lag else sorted(question.variables))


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


def given(db: Session, job: Job) -> list[Json]:
    """The answers, as a later job's knowledge takes them. That job may ask again what went unanswered."""
    return as_evidence([question for question in asked(db, job) if question.answers])


def as_evidence(questions: Sequence[Question], without: Collection[Answer] = ()) -> list[Json]:
    """The answers in the learner's form. A question that nobody answered in time counts as unknown."""
    evidence = []
    unnamed: dict[str, str | None] = {}
    for question in questions:
        if question.status == "expired" and not question.answers:
            evidence.append(replies.unknown(question.content))
        for answer in question.answers:
            # The learner tells experts apart by name, and would take two without one for the same person.
            name = answer.content["expert"] or unnamed.setdefault(
                answer.author, f"Unnamed expert {len(unnamed) + 1}" if unnamed else None
            )
            if answer not in without:
                evidence.append(replies.claim_of(answer.content) | {"expert": name})
    return evidence


def as_asked(question: Question) -> learning.Question:
    content: Json = {"kind": "pair", "lag": 0} | question.content  # the first release asked nothing else
    variables = tuple(content["variables"])
    return learning.Question(variables, content["text"], content["reason"], content["kind"], content["lag"])


def room(job: Job, questions: Sequence[Question]) -> int:
    """How many new questions the job may ask, beside those that it has."""
    wanted = job.request.get("questions")
    if job.finishing or job.amends or not wanted:
        return 0
    own = sum(not question.content.get("chosen") for question in questions)
    pending = sum(question.status == "pending" for question in questions)
    return max(0, min(wanted["max"] - own, wanted["open"] - pending))


def panel_size(job: Job) -> int:
    """How many answers close a question."""
    return int((job.request.get("questions") or {}).get("experts", 1))


def ask(db: Session, job: Job, number: int, content: Json) -> Question:
    described, variables = job.request["descriptions"], list(content["variables"])
    descriptions = {name: described[name] for name in variables if name in described}
    question = Question(
        id=new_id("question"),
        tenant=job.tenant,
        job_id=job.id,
        created_at=time.time(),
        number=number,
        token=new_token("ask"),
        content=content | {"variables": variables, "descriptions": descriptions},
        answers=[],
    )
    reopen(job, question)
    db.add(question)
    lifecycle.record(db, job, "question.created", question=question.id, variables=variables)
    lifecycle.announce(db, job, "question.created", question_view(job, question))
    return question


def reopen(job: Job, question: Question) -> None:
    seconds = (job.request.get("questions") or {}).get("deadline")
    question.status, question.deadline = "pending", time.time() + seconds if seconds else None
