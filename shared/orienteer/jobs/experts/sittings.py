"""What a link or a question's address shows one expert: the questions, with their own answers alone."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from orienteer.jobs.experts import amending, questions
from orienteer.jobs.experts.authors import INVITED, Author
from orienteer.json_types import Json
from orienteer.store.database import reading
from orienteer.store.lookup import find, find_by_token
from orienteer.store.records import Job, Link, Question
from orienteer.store.views import job_view, question_view


@dataclass(frozen=True)
class Sitting:
    tenant: str
    job: Json
    """The revision in force, if the job has been amended."""
    amended: bool
    author: Author
    questions: dict[str, Json]
    """By id. Each keeps the id that it had when first asked, so that a page left open still works."""
    tokens: dict[str, str]
    panel_size: int
    show_graph: bool

    @property
    def answered(self) -> list[Json]:
        return [question for question in self.questions.values() if question["answers"]]

    @property
    def unanswered(self) -> list[Json]:
        """The open questions that await this expert."""
        return [
            each for each in self.questions.values() if each["status"] == "pending" and not each["answers"]
        ]

    @property
    def optional(self) -> list[Json]:
        """The questions that the job no longer waits for, and that this expert may still answer."""
        others = (each for each in self.questions.values() if each["status"] != "pending")
        return [each for each in others if not each["answers"] and self.takes_answer(each)]

    @property
    def stopped(self) -> bool:
        return self.job["status"] in ("failed", "cancelled") and not self.amended

    def takes_answer(self, question: Json) -> bool:
        closed = question["status"] in ("expired", "closed") and not question["answers"]
        return not closed and not self.stopped

    def may_see_graph(self, shown: Json | None) -> bool:
        """Not while it would give away what others answered to a question that this expert has yet to."""
        ahead = [*self.unanswered, *([shown] if shown and not shown["answers"] else [])]
        return self.show_graph and not any(question["answer_count"] for question in ahead)


def at_link(token: str, visitor: Author) -> Sitting:
    with reading() as db:
        link = find_by_token(db, Link, token)
        author = Author(link.expert, INVITED) if link.expert else visitor
        return _sitting(db, find(db, Job, link.tenant, link.job_id), author, None, link.show_graph)


def at_question(token: str, visitor: Author) -> Sitting:
    with reading() as db:
        question = find_by_token(db, Question, token)
        return _sitting(db, find(db, Job, question.tenant, question.job_id), visitor, question.number, False)


def _sitting(db: Session, job: Job, author: Author, only: int | None, show_graph: bool) -> Sitting:
    line = amending.line_of(db, job)
    wanted = Question.number == only if only else Question.number > 0
    asked = db.scalars(select(Question).filter_by(job_id=line[-1].id).where(wanted).order_by(Question.number))
    in_force = asked.all()
    copies = select(Question.number, Question.id, Question.token).where(
        Question.job_id.in_([each.id for each in line]), wanted
    )
    first = {row.number: row for row in db.execute(copies.order_by(Question.id.desc()))}
    views, tokens = {}, {}
    for question in in_force:
        original = first[question.number]
        own = [answer for answer in question.answers if author.owns(answer)]
        views[original.id] = question_view(line[-1], question, own) | {"id": original.id}
        tokens[original.id] = original.token
    return Sitting(
        job.tenant,
        job_view(line[-1]),
        line[-1].amends,
        author,
        views,
        tokens,
        questions.panel_size(job),
        show_graph,
    )
