"""Questions to the model of a stored job.

Estimating, fitting, inference and drawing hold the GIL, so each runs in an offload process while the caller
waits.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from orienteer import effects, networks
from orienteer.effects import Drivers, Effect
from orienteer.effects.identification import Node
from orienteer.effects.variables import Value, Variables
from orienteer.graphs.result import Result
from orienteer.jobs import jobs
from orienteer.json_types import Json
from orienteer.networks.comparison import Comparison
from orienteer.networks.model import Description
from orienteer.networks.queries import Answer
from orienteer.runtime.errors import Conflict
from orienteer.runtime.offload import offload
from orienteer.store import storage
from orienteer.tables.names import require_known

Reply = TypeVar("Reply")


class Learned(NamedTuple):
    result: Result
    dataset: str
    options: Json
    """The choices that shaped the columns. A result of release 0.1.0 has no recipe to tell them."""


class Outline(NamedTuple):
    """What a form needs in order to ask about a job's effects."""

    variables: list[str]
    states: dict[str, tuple[str, ...]]
    ranges: dict[str, tuple[float, float]]
    timed: bool


def outline(tenant: str, job_id: str, names: Sequence[str]) -> Outline:
    """All the job's variables, with the states or the range of those in `names`."""
    learned = _learned(tenant, job_id)
    if names := [name for name in names if name in learned.result.variables]:
        return offload(_with_variables, _outline, learned, names)
    return Outline(learned.result.variables, {}, {}, False)


def effect(tenant: str, job_id: str, cause: str, outcome: str, **options: Any) -> Effect:
    """`options` are those of `orienteer.effects.effect`."""
    return offload(
        _with_variables, partial(effects.effect, **options), _learned(tenant, job_id), cause, outcome
    )


def drivers(tenant: str, job_id: str, outcome: str, state: Value | None = None) -> Drivers:
    return offload(_with_variables, partial(effects.drivers, state=state), _learned(tenant, job_id), outcome)


def describe(tenant: str, job_id: str) -> Description:
    """Each variable's states, parents and probability table."""
    return offload(_with_model, networks.Model.describe, _learned(tenant, job_id), {})


def query(
    tenant: str,
    job_id: str,
    target: str,
    do: Mapping[str, Value] | None = None,
    evidence: Mapping[str, Value] | None = None,
    bins: Json | None = None,
) -> Answer:
    """P(target | do, evidence), as `networks.intervene` gives it."""
    learned = _learned(tenant, job_id)
    for name in bins or ():
        require_known(name, learned.result.variables, "bins")
    return offload(_with_model, networks.intervene, learned, bins or {}, target, do or {}, evidence)


def export(tenant: str, job_id: str, format: str, focus: str | None = None, legend: bool = True) -> bytes:
    """The result in one of `networks.FORMATS`. `focus` and `legend` apply to pictures."""
    learned = _learned(tenant, job_id)
    require_known(format, networks.FORMATS, "format", "format")
    if format in ("svg", "png"):
        return offload(networks.draw, learned.result, format, focus, legend)
    return offload(_export, learned, format)


def file_name(tenant: str, job_id: str, format: str) -> str:
    """A name for an export that tells it from others: the job's title, and the day."""
    day = jobs.get(tenant, job_id)["created_at"][:10]
    words = [*re.findall(r"\w+", jobs.title(tenant, job_id)[:80]), "network", day]
    return "-".join(words) + networks.FORMATS[format].suffix


def needs_stand_ins(tenant: str, job_id: str) -> bool:
    """Whether the graph has what a Bayesian network cannot hold: a lag or a hidden cause."""
    with suppress(Conflict):  # it has no graph yet
        result = _learned(tenant, job_id).result
        return bool(result.hidden_factors) or any(
            edge.lag or edge.hidden_cause for edge in result.graph.edges
        )
    return False


def compare(tenant: str, job_id: str, job: str | None = None, reference: Json | None = None) -> Comparison:
    """How the job's graph differs from that of another `job`, or from a `reference`."""
    result = _learned(tenant, job_id).result
    return networks.compare(
        result, reference if reference is not None else _learned(tenant, job or "").result
    )


def _learned(tenant: str, job_id: str) -> Learned:
    request = jobs.request(tenant, job_id)
    if request["kind"] != "structure":
        raise Conflict(f"This is a {request['kind']} job, so it has no graph.")
    result = Result.from_dict(jobs.result(tenant, job_id))
    options = {} if result.recipe else {name: request.get(name) for name in ("kinds", "bins")}
    return Learned(result, request["dataset"], options)


def _with_variables(function: Callable[..., Reply], learned: Learned, *arguments: Any) -> Reply:
    variables = Variables(learned.result, storage.read_table(learned.dataset), learned.options)
    return function(learned.result, variables, *arguments)


def _with_model(function: Callable[..., Reply], learned: Learned, bins: Json, *arguments: Any) -> Reply:
    options = learned.options | {"bins": (learned.options.get("bins") or {}) | bins}
    return function(networks.fit(learned.result, storage.read_table(learned.dataset), options), *arguments)


def _outline(result: Result, variables: Variables, names: list[str]) -> Outline:
    columns = [variables[Node(name)] for name in names]
    return Outline(
        result.variables,
        {column.name: column.states for column in columns if column.states},
        {
            column.name: (float(np.nanmin(column.values)), float(np.nanmax(column.values)))
            for column in columns
            if not column.states
        },
        variables.recipe.max_lag > 0,
    )


def _export(learned: Learned, format: str) -> bytes:
    table = storage.read_table(learned.dataset) if networks.FORMATS[format].needs_table else None
    return networks.export(learned.result, format, table, learned.options)
