"""Questions to the model of a stored job.

Fitting, inference and drawing hold the GIL, so each runs in an offload process while the caller waits.
"""

from collections.abc import Callable, Mapping
from typing import Any

from orienteer import networks
from orienteer.jobs import jobs
from orienteer.jobs.kinds.structure import options_of
from orienteer.json_types import Json
from orienteer.runtime.errors import Conflict
from orienteer.runtime.offload import offload
from orienteer.store import storage
from orienteer.tables.names import require_known


def describe(tenant: str, job_id: str) -> Json:
    """Each variable's states, parents and probability table."""
    return offload(_with_model, networks.Model.describe, *_graph_job(tenant, job_id))


def states(tenant: str, job_id: str) -> dict[str, list[str]]:
    """The values that a query may give each variable."""
    return offload(_with_model, _states, *_graph_job(tenant, job_id))


def query(
    tenant: str,
    job_id: str,
    target: str,
    do: Mapping[str, Any] | None = None,
    evidence: Mapping[str, Any] | None = None,
) -> Json:
    """P(target | do, evidence), as `networks.intervene` gives it."""
    return offload(_with_model, networks.intervene, *_graph_job(tenant, job_id), target, do or {}, evidence)


def export(tenant: str, job_id: str, format: str, focus: str | None = None, legend: bool = True) -> bytes:
    """The result in one of `networks.FORMATS`. `focus` and `legend` apply to pictures."""
    result, request = _graph_job(tenant, job_id)
    require_known(format, networks.FORMATS, "format", "format")
    if format in ("svg", "png"):
        return offload(networks.draw, result, format, focus, legend)
    return offload(_export, result, request, format)


def compare(tenant: str, job_id: str, job: str | None = None, reference: Json | None = None) -> Json:
    """How the job's graph differs from that of another `job`, or from a `reference`."""
    result, _ = _graph_job(tenant, job_id)
    return networks.compare(result, reference if reference is not None else _graph_job(tenant, job or "")[0])


def _graph_job(tenant: str, job_id: str) -> tuple[Json, Json]:
    """The job's result and request."""
    request = jobs.request(tenant, job_id)
    if request["kind"] != "structure":
        raise Conflict(f"This is a {request['kind']} job, so it has no graph.")
    return jobs.result(tenant, job_id), request


def _with_model(function: Callable[..., Any], result: Json, request: Json, *arguments: Any) -> Any:
    table = storage.read_table(request["dataset"])
    return function(networks.fit(result, table, options_of(request)), *arguments)


def _states(model: networks.Model) -> dict[str, list[str]]:
    return model.states


def _export(result: Json, request: Json, format: str) -> bytes:
    table = storage.read_table(request["dataset"]) if networks.FORMATS[format].needs_table else None
    return networks.export(result, format, table, options_of(request))
