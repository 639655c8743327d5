"""Checks requests for jobs and, if all are sound, queues them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from marshmallow import Schema, ValidationError, fields, validate

from orienteer.errors import InputError
from orienteer.jobs import lifecycle
from orienteer.jobs.kinds import KINDS
from orienteer.jobs.text_fields import line_of_text
from orienteer.jobs.webhooks.endpoints import WebhookSchema, check_address
from orienteer.json_types import Json
from orienteer.release import VERSION
from orienteer.store import datasets, idempotency
from orienteer.store.database import writing
from orienteer.store.lookup import find
from orienteer.store.records import Dataset, Job, new_id
from orienteer.store.views import job_view
from orienteer.tables.names import require_known
from orienteer.validation import about

MOST_IN_BATCH = 1000


class CommonSchema(Schema):
    dataset = fields.String(required=True)
    name = line_of_text(200, load_default=None)
    descriptions = fields.Dict(
        fields.String(),
        fields.String(validate=validate.Length(max=2000)),
        load_default=dict,
        **about("What each variable means, for the experts."),
    )
    webhook = fields.Nested(WebhookSchema, load_default=None)


def _request_schema(kind: str) -> Schema:
    presence: Json = {"load_default": kind} if kind == "structure" else {"required": True}
    own = {"kind": fields.String(validate=validate.OneOf([kind]), **presence)}
    return type(f"{kind.title()}JobRequest", (CommonSchema, KINDS[kind].RequestSchema), own)()


REQUEST_SCHEMAS = {kind: _request_schema(kind) for kind in KINDS}


@dataclass(frozen=True)
class Ancestry:
    """What makes a job a revision."""

    parent: str
    dropped: list[str]
    """A sentence on each thing that could not be carried over."""
    sent: object
    """What the caller asked for. Unlike the parent's answers, it is the same when it is sent again."""


def submit(
    tenant: str, body: Any, origin: str, idempotency_key: str | None = None, ancestry: Ancestry | None = None
) -> Json:
    job = _checked_job(tenant, body, origin, {}, set())
    if ancestry:
        job.parent_id, job.request, body = (
            ancestry.parent,
            job.request | {"dropped": ancestry.dropped},
            ancestry.sent,
        )
    return _accept(tenant, [job], idempotency_key, body)[0]


def submit_batch(
    tenant: str, bodies: list[Any], origin: str, idempotency_key: str | None = None
) -> list[Json]:
    """Queue all of the jobs or, if one is at fault, none."""
    known_datasets: dict[str, Json] = {}
    known_urls: set[str] = set()
    jobs = []
    for position, body in enumerate(bodies):
        with _blaming(f"jobs.{position}"):
            jobs.append(_checked_job(tenant, body, origin, known_datasets, known_urls))
    return _accept(tenant, jobs, idempotency_key, bodies)


def _checked_job(
    tenant: str, body: Any, origin: str, known_datasets: dict[str, Json], known_urls: set[str]
) -> Job:
    if not isinstance(body, dict):
        raise InputError("A job must be a JSON object.")
    kind = str(body.get("kind", "structure"))
    if kind not in KINDS:
        raise InputError(f"The kind must be one of: {', '.join(KINDS)}.", "kind")
    request = REQUEST_SCHEMAS[kind].load(body)
    webhook = request.pop("webhook") or {}

    if request["dataset"] not in known_datasets:
        known_datasets[request["dataset"]] = datasets.get(tenant, request["dataset"])
    dataset = known_datasets[request["dataset"]]
    variables = [column["name"] for column in dataset["columns"]]
    for variable in request["descriptions"]:
        require_known(variable, variables, "descriptions")
    KINDS[kind].check(request, dataset)
    if webhook and webhook["url"] not in known_urls:
        check_address(webhook["url"])
        known_urls.add(webhook["url"])

    return Job(
        id=new_id("job"),
        tenant=tenant,
        created_at=time.time(),
        dataset_id=dataset["id"],
        kind=kind,
        name=request["name"],
        request=request,
        origin=origin,
        webhook_url=webhook.get("url"),
        webhook_secret=webhook.get("secret"),
    )


def _accept(tenant: str, jobs: list[Job], idempotency_key: str | None, sent: object) -> list[Json]:
    with writing() as db:
        ids = [job.id for job in jobs]
        first_ids = idempotency.claim(db, tenant, idempotency_key, sent, ids)
        if first_ids != ids:
            return [job_view(find(db, Job, tenant, job_id)) for job_id in first_ids]
        for dataset_id in {job.dataset_id for job in jobs}:
            find(db, Dataset, tenant, dataset_id, lock={"read": True})  # keeps it from being deleted
        for job in jobs:
            db.add(job)
            lifecycle.record(db, job, "job.submitted", version=VERSION)
            lifecycle.start(db, job)
        return [job_view(job) for job in jobs]


@contextmanager
def _blaming(field: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise ValidationError({field: error.messages}) from None
    except InputError as error:
        raise InputError(f"{field}: {error}", f"{field}.{error.field}" if error.field else field) from None
