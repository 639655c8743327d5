"""Routes that estimate effects, and that fit, query, export and compare a job's graph."""

from typing import Any

from flask import Response, g
from flask_smorest import Blueprint

from orienteer.api.model_schemas import (
    ComparisonRequestSchema,
    ComparisonSchema,
    DistributionSchema,
    DriversRequestSchema,
    DriversSchema,
    EffectRequestSchema,
    EffectSchema,
    FittedModelSchema,
    ModelQuerySchema,
    PictureOptionsSchema,
)
from orienteer.jobs import models
from orienteer.networks import FORMATS
from orienteer.web.responses import attachment

blueprint = Blueprint(
    "model", __name__, url_prefix="/v1/jobs", description="What a learned graph can tell you."
)


@blueprint.get("/<job_id>/model")
@blueprint.response(200, FittedModelSchema)
def fitted_model(job_id: str) -> object:
    """Get the fitted network."""
    return models.describe(g.tenant, job_id)


@blueprint.post("/<job_id>/query")
@blueprint.arguments(ModelQuerySchema)
@blueprint.response(200, DistributionSchema)
def query(body: dict[str, Any], job_id: str) -> object:
    """Ask for P(target | do, evidence).

    Where undirected edges change the answer, it is a range, and `ask` names the edge to settle.
    """
    return models.query(g.tenant, job_id, **body)


@blueprint.post("/<job_id>/effect")
@blueprint.arguments(EffectRequestSchema)
@blueprint.response(200, EffectSchema)
def effect(body: dict[str, Any], job_id: str) -> object:
    """Estimate by how much a cause moves an outcome.

    The estimate is in the outcome's own units, or is a change in the chance of one state.
    """
    return models.effect(g.tenant, job_id, **body)


@blueprint.post("/<job_id>/drivers")
@blueprint.arguments(DriversRequestSchema)
@blueprint.response(200, DriversSchema)
def drivers(body: dict[str, Any], job_id: str) -> object:
    """Rank what moves an outcome."""
    return models.drivers(g.tenant, job_id, **body)


@blueprint.get("/<job_id>/export/<format>")
@blueprint.arguments(PictureOptionsSchema, location="query")
@blueprint.doc(
    parameters=[
        {"in": "path", "name": "format", "required": True, "schema": {"type": "string", "enum": [*FORMATS]}}
    ],
    responses={
        200: {"description": "The file.", "content": {kind.media_type: {} for kind in FORMATS.values()}}
    },
)
def export(options: dict[str, Any], job_id: str, format: str) -> Response:
    """Download the graph, the fitted network or a picture."""
    content = models.export(g.tenant, job_id, format, **options)
    return attachment(content, FORMATS[format].media_type, models.file_name(g.tenant, job_id, format))


@blueprint.post("/<job_id>/compare")
@blueprint.arguments(ComparisonRequestSchema)
@blueprint.response(200, ComparisonSchema)
def compare(body: dict[str, Any], job_id: str) -> object:
    """Compare the graph with another job's, or with a reference."""
    return models.compare(g.tenant, job_id, **body)
