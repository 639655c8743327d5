"""Routes for probes and scrapers. They need no key, and tell nothing about any tenant."""

from flask import Response
from flask_smorest import Blueprint
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from orienteer.api.openapi import replies
from orienteer.api.schemas import ReadinessSchema
from orienteer.jobs import health
from orienteer.json_types import Json
from orienteer.web import telemetry

blueprint = Blueprint("service", __name__, description="Health and metrics.")


@blueprint.get("/healthz")
@replies(200, ReadinessSchema)
def alive() -> Json:
    """Check that the API answers"""
    return {"status": "ok"}


@blueprint.get("/readyz")
@replies(200, ReadinessSchema)
@replies(503, ReadinessSchema)
def ready() -> tuple[Json, int]:
    """Check the database, the broker, the storage and the workers"""
    checks = health.readiness()
    passed = all(checks.values())
    return {"status": "ok" if passed else "unavailable", "checks": checks}, 200 if passed else 503


@blueprint.get("/metrics")
@replies(200, {"type": "string"}, content_type="text/plain")
def metrics() -> Response:
    """Read the metrics, in Prometheus's format"""
    return Response(generate_latest(telemetry.registry), content_type=CONTENT_TYPE_LATEST)
