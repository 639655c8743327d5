"""Routes about partitions, which store nothing, and those for a clustering job's labels."""

from collections.abc import Callable
from typing import Any

from flask import Response, g, request
from flask_smorest import Blueprint

from orienteer.api import partition_replies as reply
from orienteer.api import partition_schemas as schemas
from orienteer.api.openapi import IDEMPOTENCY_KEY, idempotency_key, replies
from orienteer.api.schemas import DatasetSchema
from orienteer.jobs import labels
from orienteer.json_types import Json
from orienteer.partitions import Baseline, genji_mon_svg, hasse_svg
from orienteer.runtime.offload import offload
from orienteer.web.responses import Made, attachment, dataset_made

SMALL_BODY_BYTES = 50_000
SVG = "image/svg+xml"

blueprint = Blueprint(
    "partitions",
    __name__,
    url_prefix="/v1",
    description="Distances and priors over partitions, and clusters.",
)


def _sends(media_type: str) -> Any:
    return blueprint.doc(responses={200: {"description": "The file.", "content": {media_type: {}}}})


def _linear(function: Callable[..., Json], body: Json) -> Json:
    """Work that grows only with the body. When that is small, it need not queue behind heavy requests."""
    return function(**body) if len(request.get_data()) < SMALL_BODY_BYTES else offload(function, **body)


@blueprint.post("/partitions/distance")
@blueprint.arguments(schemas.DistanceRequestSchema)
@replies(200, schemas.DistanceSchema)
def distance(body: Json) -> Json:
    """Measure the distance between two partitions"""
    return _linear(reply.distance, body)


@blueprint.post("/partitions/distances")
@blueprint.arguments(schemas.DistancesRequestSchema)
@replies(200, schemas.DistancesSchema)
def distances(body: Json) -> Json:
    """Measure one partition against many"""
    return _linear(reply.distances, body)


@blueprint.post("/partitions/matrix")
@blueprint.arguments(schemas.MatrixRequestSchema)
@replies(200, schemas.DistanceMatrixSchema)
def matrix(body: Json) -> Json:
    """Measure every partition against every other"""
    return offload(reply.matrix, **body)


@blueprint.post("/partitions/lattice")
@blueprint.arguments(schemas.PartitionPairSchema)
@replies(200, schemas.LatticeSchema)
def lattice(body: Json) -> Json:
    """Find two partitions' meet, join, order and covering"""
    return _linear(reply.lattice, body)


@blueprint.get("/partitions/counts")
@blueprint.arguments(schemas.CountsQuery, location="query")
@replies(200, schemas.CountsSchema)
def counts(query: Json) -> Json:
    """Count the partitions of n items: the Bell and Stirling numbers"""
    return offload(reply.counts, **query)


@blueprint.get("/partitions/enumeration")
@blueprint.arguments(schemas.EnumerationQuery, location="query")
@replies(200, schemas.PartitionPageSchema)
def enumeration(query: Json) -> Json:
    """List the partitions of n items"""
    return reply.enumeration(**query)


@blueprint.post("/partitions/neighbourhoods")
@blueprint.arguments(schemas.NeighbourhoodsRequestSchema)
@replies(200, schemas.ShellsSchema)
def neighbourhoods(body: Json) -> Json:
    """List the shells of equal distance around a base partition"""
    return offload(reply.shells, **body)


@blueprint.post("/partitions/neighbourhoods/members")
@blueprint.arguments(schemas.MembersRequestSchema)
@replies(200, schemas.PartitionPageSchema)
def members(body: Json) -> Json:
    """List the partitions in one shell"""
    return offload(reply.members, **body)


@blueprint.post("/partitions/prior/probability")
@blueprint.arguments(schemas.PriorProbabilityRequestSchema)
@replies(200, schemas.PriorProbabilitySchema)
def prior_probability(body: Json) -> Json:
    """Get a partition's probability under the centered prior"""
    return offload(reply.probability, **body)


@blueprint.post("/partitions/prior/distribution")
@blueprint.arguments(schemas.PriorRequestSchema)
@replies(200, schemas.DistanceDistributionSchema)
def prior_distribution(body: Json) -> Json:
    """Get the distribution of the distance from the base"""
    return offload(reply.distribution, **body)


@blueprint.post("/partitions/prior/draws")
@blueprint.arguments(schemas.PriorDrawsRequestSchema)
@replies(200, schemas.PriorDrawsSchema)
def prior_draws(body: Json) -> Json:
    """Draw partitions from the centered prior"""
    return offload(reply.draws, **body)


@blueprint.post("/partitions/prior/psi")
@blueprint.arguments(schemas.PsiRequestSchema)
@replies(200, schemas.PsiSchema)
def prior_psi(body: Json) -> Json:
    """Solve for psi, from how sure you are that the truth is near the base"""
    return offload(reply.solved_psi, **body)


@blueprint.post("/partitions/pictures/hasse")
@blueprint.arguments(schemas.HasseRequestSchema)
@_sends(SVG)
def hasse(body: Json) -> Response:
    """Draw the Hasse diagram, plain or shaded by distance or prior"""
    subject, baseline = body.get("base") or body["n"], Baseline(**body["baseline"])
    return Response(offload(hasse_svg, subject, body["metric"], body.get("psi"), baseline), mimetype=SVG)


@blueprint.post("/partitions/pictures/genji-mon")
@blueprint.arguments(schemas.GenjiMonRequestSchema)
@_sends(SVG)
def genji_mon(body: Json) -> Response:
    """Draw partitions as genji-mon symbols"""
    return Response(offload(genji_mon_svg, body.get("partitions") or body["n"]), mimetype=SVG)


@blueprint.get("/jobs/<job_id>/labels")
@_sends("text/csv")
def download_labels(job_id: str) -> Response:
    """Download each row's key, guess, cluster and certainty"""
    return attachment(labels.labels_csv(g.tenant, job_id), "text/csv", labels.file_name(g.tenant, job_id))


@blueprint.post("/jobs/<job_id>/labels")
@blueprint.doc(parameters=[IDEMPOTENCY_KEY])
@blueprint.arguments(schemas.LabelsRequestSchema, required=False)
@replies(201, DatasetSchema)
def add_labels(body: Json, job_id: str) -> Made:
    """Make a copy of the job's dataset with a column of its clusters, for a structure job to use"""
    return dataset_made(labels.add_labels(g.tenant, job_id, **body, idempotency_key=idempotency_key()))


@blueprint.post("/jobs/<job_id>/assign")
@blueprint.arguments(schemas.AssignRequestSchema)
@replies(200, schemas.AssignmentsSchema)
def assign(body: Json, job_id: str) -> Json:
    """Place new rows in a finished clustering"""
    return labels.assign(g.tenant, job_id, **body)
