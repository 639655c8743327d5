"""Routes for questions, their answers, and links for experts."""

from flask import g
from flask_smorest import Blueprint

from orienteer.api.openapi import replies, takes_json
from orienteer.api.schemas import LinkSchema, QuestionSchema, list_of
from orienteer.jobs.experts import links, questions
from orienteer.json_types import Json
from orienteer.web.limits import json_body

blueprint = Blueprint("questions", __name__, url_prefix="/v1", description="What experts are asked.")

_EXAMPLE = {"from": "smoking", "to": "cancer", "probability": 0.9}


class AnswerRequestSchema(questions.ReplySchema):
    """Has a name of its own in the document, because `from` and `to` can be left out of a request."""


@blueprint.get("/jobs/<job_id>/questions")
@replies(200, list_of(QuestionSchema))
def of_job(job_id: str) -> Json:
    """List a job's questions, oldest first"""
    return {"items": questions.of_job(g.tenant, job_id)}


@blueprint.post("/callbacks/<token>")
@blueprint.doc(requestBody=takes_json(AnswerRequestSchema(partial=True), _EXAMPLE))
@replies(200, QuestionSchema)
def answer(token: str) -> Json:
    """Answer a question at its `callback_url`

    Send `{from, to, probability}`, `{answer: "unrelated", probability}` or `{answer: "unknown"}`.
    The same answer again is accepted. A different one gets 409.
    """
    return questions.answer(token, json_body())


@blueprint.delete("/callbacks/<token>")
@replies(200, QuestionSchema)
def withdraw(token: str) -> Json:
    """Withdraw the answer, which opens the question again"""
    return questions.withdraw(token)


@blueprint.post("/jobs/<job_id>/links")
@blueprint.arguments(links.LinkRequestSchema, required=False)
@replies(201, LinkSchema)
def issue_link(wanted: Json, job_id: str) -> tuple[Json, int]:
    """Make a link that leads one expert through the job's questions"""
    return links.issue(g.tenant, job_id, **wanted), 201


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
