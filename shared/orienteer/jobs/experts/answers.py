"""Taking, correcting and withdrawing answers. A question keeps one for each expert."""

import time
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from orienteer.errors import InputError
from orienteer.jobs import lifecycle
from orienteer.jobs.experts import amending, questions, replies
from orienteer.jobs.experts.authors import CALLBACK, INVITED, Author
from orienteer.jobs.experts.questioning import MOST_ANSWERS
from orienteer.jobs.kinds import structure
from orienteer.json_types import Json
from orienteer.learning import read_answers
from orienteer.learning.certainty import CertainCycle
from orienteer.runtime.errors import Conflict, NotFound
from orienteer.store.database import writing
from orienteer.store.lookup import find, find_by_token
from orienteer.store.records import ENDED, Answer, Dataset, Job, Question, new_id
from orienteer.store.views import question_view


def give(token: str, body: object, sender: Author, *, correcting: bool = False) -> Json:
    """Keep an answer beside the other experts'. The same one again changes nothing.

    A different one from the same expert replaces theirs if `correcting`, and is refused otherwise.
    """
    with writing() as db:
        line, question = _locked(db, token)
        reply = replies.read(body, question.content)
        author = sender if sender.holder == INVITED else replace(sender, name=reply["expert"])
        reply["expert"] = author.name
        earlier = _earlier(line[-1], question, author)
        if earlier is None:
            _require_open(line[-1], question)
        elif not (correcting and author.owns(earlier)):
            if not replies.same(reply, earlier.content) or (correcting and reply["comment"]):
                raise Conflict(_why_taken(earlier, author))
            return question_view(line[-1], question, [earlier])
        elif replies.claim_of(reply) == replies.claim_of(earlier.content):
            earlier.content = reply  # a comment changes no graph
            return question_view(line[-1], question, [earlier])

        job = amending.changeable(db, line)
        question = _numbered(db, job, question.number)
        if earlier:
            _remove(db, job, question, earlier.author)
        answer = Answer(id=new_id("answer"), tenant=job.tenant, job_id=job.id, created_at=time.time())
        answer.author, answer.holder, answer.content = author.key, author.holder, reply
        _check(db, job, answer)
        question.answers.append(answer)
        enough = len(question.answers) >= questions.panel_size(job)
        if question.status == "withdrawn" or (question.status == "pending" and enough):
            question.status, question.deadline = "answered", None
        lifecycle.record(db, job, "question.answered", question=question.id, answer=reply)
        lifecycle.reconsider(db, job)
        return question_view(job, question, [answer])


def withdraw(token: str, author: Author, *, revise: bool = False) -> Json:
    """Take the author's own answer back. After the job's end that takes a revision, and so `revise`."""
    with writing() as db:
        line, question = _locked(db, token)
        answer = _earlier(line[-1], question, author)
        if answer is None and not question.answers and question.status in ("expired", "closed"):
            raise Conflict(f"This question is {question.status}, and has no answer to withdraw.")
        if answer is None and (author.name or author.holder != CALLBACK or not question.answers):
            return question_view(line[-1], question, [])
        if answer is None or not author.owns(answer):
            raise Conflict(
                "Only its author or the analyst may withdraw an answer. "
                "If you sent it here, name its `expert`."
            )
        if line[-1].status in ENDED and not revise:
            raise Conflict(
                "The job has ended, so a change makes a revision of it. "
                "PUT the right answer, or add `?revise=true`."
            )
        return question_view(*_drop(db, line, question, answer), [])


def drop(tenant: str, job_id: str, answer_id: str) -> Json:
    """The analyst removes any answer. Gives its question, which is a revision's if the job has ended."""
    with writing() as db:
        line = amending.line_of(db, find(db, Job, tenant, job_id, lock=True), lock=True)
        shown = find(db, Answer, tenant, answer_id)
        if shown.job_id != job_id:
            raise NotFound(f"The job has no answer {answer_id!r}.")
        question = _numbered(db, line[-1], db.get_one(Question, shown.question_id).number)
        for answer in question.answers:
            if (answer.author, answer.created_at) == (shown.author, shown.created_at):
                return questions.analysts_view(*_drop(db, line, question, answer))
        raise Conflict(f"That answer has been changed or withdrawn since, in the revision {line[-1].id}.")


def _drop(db: Session, line: list[Job], question: Question, answer: Answer) -> tuple[Job, Question]:
    job = amending.changeable(db, line)
    question = _numbered(db, job, question.number)
    _remove(db, job, question, answer.author)
    if question.status == "answered":
        if job.finishing or job.amends:  # it waits for nobody
            question.status = "answered" if question.answers else "withdrawn"
        elif len(question.answers) < questions.panel_size(job):
            questions.reopen(job, question)
    lifecycle.reconsider(db, job)
    return job, question


def _remove(db: Session, job: Job, question: Question, author: str) -> None:
    [answer] = [answer for answer in question.answers if answer.author == author]
    job.outdated = job.outdated or answer.settled is not None
    question.answers.remove(answer)
    lifecycle.record(db, job, "question.withdrawn", question=question.id, answer=answer.content)
    db.flush()  # before the author's next answer takes its place


def _earlier(job: Job, question: Question, author: Author) -> Answer | None:
    """The answer that this author is taken to have given."""
    for answer in question.answers:
        if answer.author == author.key:
            return answer
    own = [answer for answer in question.answers if author.owns(answer)]
    if author.holder == CALLBACK:
        # A program that names nobody, where one answer is wanted, means the question's one answer.
        alone = not author.name and len(question.answers) == questions.panel_size(job) == 1
        return own[0] if own and alone else None
    # Somebody who adds their name, or leaves it out, is no second expert.
    return next((answer for answer in own if not (author.name and answer.content["expert"])), None)


def _why_taken(earlier: Answer, author: Author) -> str:
    if author.holder == CALLBACK:
        return (
            "This question has a different answer already. Withdraw that one to change it or, "
            "if this is another expert's, give their name as `expert`."
        )
    return (
        f"Somebody has answered this as {earlier.content['expert']!r} already, from elsewhere. "
        "If that was you, change it there. If not, add something to your name."
    )


def _require_open(job: Job, question: Question) -> None:
    if question.status == "expired" or time.time() > (question.deadline or float("inf")):
        raise Conflict("This answer is too late: the question's deadline has passed.")
    if question.status == "closed":
        ending = {"failed": "failed", "cancelled": "was cancelled"}.get(job.status, "finished")
        raise Conflict(f"This answer is too late: the question was closed when its job {ending}.")
    if len(question.answers) >= MOST_ANSWERS:
        raise Conflict(f"This question has {MOST_ANSWERS:,} answers, which is the limit.")


def _check(db: Session, job: Job, answer: Answer) -> None:
    """Refuse what certain knowledge rules out. To differ from another expert is no fault."""
    if 0 < answer.content["probability"] < 1:
        return
    own = db.scalars(select(Answer.content).filter_by(job_id=job.id, author=answer.author))
    claims = read_answers([replies.claim_of(reply) for reply in (*own, answer.content)])
    try:
        structure.check(job.request, db.get_one(Dataset, job.dataset_id).description, claims)
    except CertainCycle:  # its message names variables that the question does not
        if answer.content["answer"] != "direction":
            raise InputError("With what is certain already, this answer would close a cycle.") from None
        cause, effect = repr(answer.content["from"]), repr(answer.content["to"])
        problem = f"It is certain that {effect} leads to {cause}, so this answer would close a cycle."
        raise InputError(problem, "from") from None


def _locked(db: Session, token: str) -> tuple[list[Job], Question]:
    """A question's job with its revisions, and the question as the last of them has it."""
    asked = find_by_token(db, Question, token)
    line = amending.line_of(db, find(db, Job, asked.tenant, asked.job_id, lock=True), lock=True)
    number = asked.number
    db.expire(asked)  # a rival may have changed it before the lock was ours
    return line, _numbered(db, line[-1], number)


def _numbered(db: Session, job: Job, number: int) -> Question:
    return db.scalars(select(Question).filter_by(job_id=job.id, number=number)).one()
