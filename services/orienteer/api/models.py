"""Routes that fit, query, export and compare a job's graph."""

from typing import Any

from flask import Response, g
from flask_smorest import Blueprint

from orienteer.api.model_schemas import (
    ComparisonRequestSchema,
    ComparisonSchema,
    DistributionSchema,
    FittedModelSchema,
    ModelQuerySchema,
    PictureOptionsSchema,
)
from orienteer.jobs import models
from orienteer.networks import FORMATS

blueprint = Blueprint(
    "model", __name__, url_prefix="/v1/jobs", description="What a learned graph can tell you."
)


@blueprint.get("/<job_id>/model")
@blueprint.response(200, FittedModelSchema)
def fitted_model(job_id: str) -> dict[str, Any]:
    """Get the fitted network."""
    return models.describe(g.tenant, job_id)


@blueprint.post("/<job_id>/query")
@blueprint.arguments(ModelQuerySchema)
@blueprint.response(200, DistributionSchema)
def query(body: dict[str, Any], job_id: str) -> dict[str, Any]:
    """Ask for P(target | do, evidence).

    Where undirected edges change the answer, it is a range, and `ask` names the edge to settle.
    """
    return models.query(g.tenant, job_id, **body)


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
    disposition = f'attachment; filename="graph{FORMATS[format].suffix}"'
    return Response(
        content, mimetype=FORMATS[format].media_type, headers={"Content-Disposition": disposition}
    )


@blueprint.post("/<job_id>/compare")
@blueprint.arguments(ComparisonRequestSchema)
@blueprint.response(200, ComparisonSchema)
def compare(body: dict[str, Any], job_id: str) -> dict[str, Any]:
    """Compare the graph with another job's, or with a reference."""
    return models.compare(g.tenant, job_id, **body)
