"""Routes for probes and scrapers. They need no key, and tell nothing about any tenant."""

from flask import Response
from flask_smorest import Blueprint
from marshmallow import Schema, fields, validate
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from orienteer.api.openapi import replies
from orienteer.api.schemas import ReadinessSchema
from orienteer.jobs import health
from orienteer.json_types import Json
from orienteer.validation import about
from orienteer.web import telemetry

blueprint = Blueprint("service", __name__, description="Health and metrics.")


class ReadinessQuery(Schema):
    check = fields.List(
        fields.String(validate=validate.OneOf(health.PARTS)),
        load_default=list(health.PARTS),
        **about("The parts to check. A load balancer should check `database` alone."),
    )


@blueprint.get("/healthz")
@replies(200, ReadinessSchema)
def alive() -> Json:
    """Check that the API answers"""
    return {"status": "ok"}


@blueprint.get("/readyz")
@blueprint.arguments(ReadinessQuery, location="query", as_kwargs=True)
@replies(200, ReadinessSchema)
@replies(503, ReadinessSchema)
def ready(check: list[str]) -> tuple[Json, int]:
    """Check the database, the broker, the storage and the workers"""
    checks = health.readiness(check)
    passed = all(checks.values())
    return {"status": "ok" if passed else "unavailable", "checks": checks}, 200 if passed else 503


@blueprint.get("/metrics")
@replies(200, {"type": "string"}, content_type="text/plain")
def metrics() -> Response:
    """Read the metrics, in Prometheus's format"""
    return Response(generate_latest(telemetry.registry), content_type=CONTENT_TYPE_LATEST)
