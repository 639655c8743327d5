"""The route that changes a job's webhook, and the OpenAPI document's account of the messages."""

from flask import g
from flask_smorest import Blueprint

from orienteer.api.openapi import replies
from orienteer.api.schemas import JobSchema
from orienteer.jobs.webhooks import endpoints
from orienteer.json_types import Json

blueprint = Blueprint("webhooks", __name__, url_prefix="/v1/jobs", description="Where a job's messages go.")

_MESSAGES = {
    "question.created": ("A job has a question for an expert", "Question"),
    "job.succeeded": ("A job has its final result", "Job"),
    "job.failed": ("A job has failed", "Job"),
    "job.cancelled": ("A job was cancelled", "Job"),
}
_HEADERS = {
    "webhook-id": "The same on every attempt to send one message.",
    "webhook-timestamp": "The time of this attempt, in seconds since 1970.",
    "webhook-signature": "`v1,` and an HMAC-SHA256 in base64, for each secret, with spaces between.",
}
_REPLIES = {
    "2XX": "The message has arrived.",
    "410": "Send nothing more for this job.",
    "default": "Send it again later, and no sooner than any `Retry-After` says.",
}


@blueprint.put("/<job_id>/webhook")
@blueprint.arguments(endpoints.WebhookSchema)
@replies(200, JobSchema)
def replace(webhook: Json, job_id: str) -> Json:
    """Change a job's webhook: its address, or its secret"""
    return endpoints.replace(g.tenant, job_id, **webhook)


def documented() -> Json:
    """The document's `webhooks`."""
    headers = [
        {"name": name, "in": "header", "required": True, "description": text, "schema": {"type": "string"}}
        for name, text in _HEADERS.items()
    ]
    return {
        message_type: {
            "post": {
                "operationId": "on_" + message_type.replace(".", "_"),
                "summary": summary,
                "parameters": headers,
                "requestBody": {"content": {"application/json": {"schema": _body(message_type, data)}}},
                "responses": {status: {"description": text} for status, text in _REPLIES.items()},
            }
        }
        for message_type, (summary, data) in _MESSAGES.items()
    }


def _body(message_type: str, data: str) -> Json:
    properties = {
        "type": {"const": message_type},
        "timestamp": {"type": "string", "format": "date-time"},
        "data": {"$ref": f"#/components/schemas/{data}"},
    }
    return {"type": "object", "required": list(properties), "properties": properties}
