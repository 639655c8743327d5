"""Routes for jobs and their webhooks."""

from typing import Any

from flask import g, request
from flask_smorest import Blueprint
from marshmallow import INCLUDE, fields

from orienteer.api import revision_schemas, schemas
from orienteer.api.openapi import IDEMPOTENCY_KEY, idempotency_key, replies, takes_json
from orienteer.api.schemas import DeliverySchema, JobSchema, list_of
from orienteer.jobs import jobs, revisions, submission, waiting
from orienteer.jobs.webhooks import deliveries
from orienteer.json_types import Json
from orienteer.learning.schemas import KnowledgeSchema, ResultSchema
from orienteer.partitions.schemas import ClusteringResultSchema
from orienteer.web.limits import json_body
from orienteer.web.responses import Made, job_accepted

blueprint = Blueprint("jobs", __name__, url_prefix="/v1/jobs", description="Learning and clustering.")

_EXAMPLE = {
    "dataset": "the id of an uploaded table",
    "knowledge": {"statements": [{"from": "smoking", "to": "cancer", "probability": 0.9}]},
    "questions": {"max": 5},
}


class NetworkResultSchema(ResultSchema):
    provisional = fields.Boolean()


class ClusteringJobResultSchema(ClusteringResultSchema):
    provisional = fields.Boolean()


@blueprint.post("")
@blueprint.doc(requestBody=takes_json(schemas.JOB_REQUEST, _EXAMPLE), parameters=[IDEMPOTENCY_KEY])
@replies(202, JobSchema)
def submit() -> Made:
    """Submit a job"""
    return job_accepted(submission.submit(g.tenant, json_body(), request.url_root, idempotency_key()))


@blueprint.post("/batch")
@blueprint.doc(parameters=[IDEMPOTENCY_KEY])
@blueprint.arguments(schemas.BatchSchema)
@replies(202, list_of(JobSchema))
def submit_batch(batch: Json) -> tuple[Json, int]:
    """Submit many jobs: all of them or, if one is at fault, none"""
    return {
        "items": submission.submit_batch(g.tenant, batch["jobs"], request.url_root, idempotency_key())
    }, 202


@blueprint.get("")
@blueprint.arguments(schemas.JobsQuery, location="query", as_kwargs=True)
@replies(200, list_of(JobSchema, paged=True))
def page(**query: Any) -> Json:
    """List jobs, newest first"""
    return jobs.page(g.tenant, **query)


@blueprint.get("/<job_id>")
@blueprint.arguments(schemas.WaitQuery, location="query", as_kwargs=True)
@replies(200, JobSchema)
def get(job_id: str, wait: float) -> Json:
    """See how a job is doing, or wait for it"""
    return waiting.wait(g.tenant, job_id, min(wait, schemas.LONGEST_WAIT))


@blueprint.delete("/<job_id>")
@blueprint.response(204)
def delete(job_id: str) -> None:
    """Delete a job for good"""
    jobs.delete(g.tenant, job_id)


@blueprint.post("/<job_id>/finish")
@replies(200, JobSchema)
def finish(job_id: str) -> Json:
    """Stop asking questions, and keep the graph"""
    return jobs.finish(g.tenant, job_id)


@blueprint.post("/<job_id>/cancel")
@replies(200, JobSchema)
def cancel(job_id: str) -> Json:
    """Stop a job"""
    return jobs.cancel(g.tenant, job_id)


@blueprint.get("/<job_id>/result")
@replies(200, {"anyOf": [NetworkResultSchema, ClusteringJobResultSchema]})
def result(job_id: str) -> Json:
    """Fetch the result, which is `provisional` until the job has succeeded"""
    return jobs.result(g.tenant, job_id)


@blueprint.post("/<job_id>/revisions")
@blueprint.doc(parameters=[IDEMPOTENCY_KEY])
@blueprint.arguments(revision_schemas.RevisionRequestSchema, unknown=INCLUDE, required=False)
@replies(202, revision_schemas.RevisionSchema)
def revise(changed: Json, job_id: str) -> Made:
    """Run a job again, with its knowledge and answers, on another dataset or with other fields"""
    return job_accepted(revisions.revise(g.tenant, job_id, changed, request.url_root, idempotency_key()))


@blueprint.get("/<job_id>/changes")
@blueprint.arguments(revision_schemas.SinceQuery, location="query", as_kwargs=True)
@replies(200, revision_schemas.ChangeReportSchema)
def changes(job_id: str, since: str | None = None) -> Json:
    """See which links changed since an earlier job, and which changes are more than sampling noise"""
    return revisions.changes_of(g.tenant, job_id, since)


@blueprint.get("/<job_id>/knowledge")
@replies(200, KnowledgeSchema)
def knowledge(job_id: str) -> Json:
    """Fetch the job's knowledge with its answers, to give to the next job"""
    return jobs.knowledge(g.tenant, job_id)


@blueprint.get("/<job_id>/audit")
@replies(200, schemas.AuditSchema)
def audit(job_id: str) -> Json:
    """Fetch the audit trail"""
    return jobs.audit(g.tenant, job_id)


@blueprint.get("/<job_id>/deliveries")
@blueprint.arguments(schemas.PageQuery, location="query", as_kwargs=True)
@replies(200, list_of(DeliverySchema, paged=True))
def delivery_log(job_id: str, **query: Any) -> Json:
    """List the job's webhooks, with each attempt to send them"""
    return deliveries.page(g.tenant, job_id, **query)


@blueprint.post("/<job_id>/deliveries/<delivery_id>/redeliver")
@replies(202, DeliverySchema)
def redeliver(job_id: str, delivery_id: str) -> tuple[Json, int]:
    """Send a webhook again"""
    return deliveries.redeliver(g.tenant, job_id, delivery_id), 202
