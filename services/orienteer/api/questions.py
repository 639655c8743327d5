"""Routes for questions, their answers, and links for experts."""

from flask import g
from flask_smorest import Blueprint
from marshmallow import Schema, fields
from marshmallow.validate import Length

from orienteer.api.openapi import IDEMPOTENCY_KEY, idempotency_key, replies, takes_json
from orienteer.api.schemas import LinkSchema, QuestionSchema, list_of
from orienteer.jobs.experts import answers, links, questions
from orienteer.jobs.experts.authors import Author
from orienteer.jobs.experts.replies import ReplySchema
from orienteer.json_types import Json
from orienteer.validation import about
from orienteer.web.limits import json_body

blueprint = Blueprint("questions", __name__, url_prefix="/v1", description="What experts are asked.")


class AnswerRequestSchema(ReplySchema):
    """Has a name of its own in the document, because a request leaves out what its question says."""


class ChosenPairSchema(Schema):
    variables = fields.List(fields.String(), required=True, validate=Length(equal=2))
    lag = fields.Integer(load_default=0, strict=True, **about("How many steps the first comes earlier."))


class WithdrawalQuery(Schema):
    expert = fields.String(load_default=None, **about("Whose answer. Needed where there are several."))
    revise = fields.Boolean(load_default=False, **about("If the job has ended, make a revision of it."))


_ANSWER = takes_json(
    AnswerRequestSchema(partial=True), {"from": "smoking", "to": "cancer", "probability": 0.9}
)


@blueprint.get("/jobs/<job_id>/questions")
@replies(200, list_of(QuestionSchema))
def of_job(job_id: str) -> Json:
    """List a job's questions with their answers, oldest first"""
    return {"items": questions.of_job(g.tenant, job_id)}


@blueprint.post("/jobs/<job_id>/questions")
@blueprint.arguments(ChosenPairSchema)
@replies(201, QuestionSchema)
def ask_about(pair: Json, job_id: str) -> tuple[Json, int]:
    """Ask about the link between two variables

    If the job has ended, a revision of it asks. The question's `job` says which.
    """
    return questions.ask_about(g.tenant, job_id, **pair), 201


@blueprint.delete("/jobs/<job_id>/answers/<answer_id>")
@replies(200, QuestionSchema)
def drop_answer(job_id: str, answer_id: str) -> Json:
    """Drop any expert's answer

    If the job has ended, a revision of it goes without. The question's `job` says which.
    """
    return answers.drop(g.tenant, job_id, answer_id)


@blueprint.post("/callbacks/<token>")
@blueprint.doc(requestBody=_ANSWER)
@replies(200, QuestionSchema)
def answer(token: str) -> Json:
    """Answer a question at its `callback_url`

    For a pair, send `{from, to}`, `{answer: "unrelated"}` or `{answer: "hidden_cause"}`. For the other
    kinds, send `{fixed}` or `{groups}`. Any question takes `{answer: "unknown"}`.
    Each `expert` has one answer: the same again is accepted, and a different one gets 409.
    """
    return answers.give(token, json_body(), Author())


@blueprint.put("/callbacks/<token>")
@blueprint.doc(requestBody=_ANSWER)
@replies(200, QuestionSchema)
def correct(token: str) -> Json:
    """Answer a question, in place of this expert's earlier answer

    If the job has ended, this makes a revision of it. The question's `job` says which.
    """
    return answers.give(token, json_body(), Author(), correcting=True)


@blueprint.delete("/callbacks/<token>")
@blueprint.arguments(WithdrawalQuery, location="query")
@replies(200, QuestionSchema)
def withdraw(query: Json, token: str) -> Json:
    """Withdraw an answer that was sent here"""
    return answers.withdraw(token, Author(query["expert"]), revise=query["revise"])


@blueprint.post("/jobs/<job_id>/links")
@blueprint.doc(parameters=[IDEMPOTENCY_KEY])
@blueprint.arguments(links.LinkRequestSchema, required=False)
@replies(201, LinkSchema)
def issue_link(wanted: Json, job_id: str) -> tuple[Json, int]:
    """Make a link that leads one expert through the job's questions"""
    return links.issue(g.tenant, job_id, **wanted, idempotency_key=idempotency_key()), 201


@blueprint.get("/jobs/<job_id>/links")
@replies(200, list_of(LinkSchema))
def list_links(job_id: str) -> Json:
    """List a job's links"""
    return {"items": links.of_job(g.tenant, job_id)}


@blueprint.delete("/jobs/<job_id>/links/<link_id>")
@blueprint.response(204)
def revoke_link(job_id: str, link_id: str) -> None:
    """Revoke a link"""
    links.revoke(g.tenant, job_id, link_id)
