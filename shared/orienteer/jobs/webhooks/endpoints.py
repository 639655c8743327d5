"""Where a job's webhooks go and what signs them. The job stores its secrets with a space between."""

import base64
from contextlib import suppress
from typing import Any

from marshmallow import Schema, ValidationError, post_load, validates
from sqlalchemy import update
from sqlalchemy.orm import Session

from orienteer.jobs import lifecycle
from orienteer.jobs.text_fields import line_of_text
from orienteer.jobs.webhooks import addresses
from orienteer.json_types import Json
from orienteer.store.database import writing
from orienteer.store.lookup import find
from orienteer.store.records import Delivery, Job
from orienteer.store.views import job_view
from orienteer.validation import about

LEAST_SECRET_BYTES = 24


class WebhookSchema(Schema):
    url = line_of_text(2000, required=True)
    secret = line_of_text(500, required=True, **about("`whsec_` and then 24 or more random bytes in base64."))
    previous_secret = line_of_text(500, **about("Signs each message too, while a receiver changes secrets."))

    @validates("secret", "previous_secret")
    def _check(self, secret: str, data_key: str) -> None:
        least = LEAST_SECRET_BYTES if data_key == "secret" else 1  # a weak one can be rotated out
        with suppress(ValueError):
            if " " not in secret and len(base64.b64decode(secret.removeprefix("whsec_") + "==")) >= least:
                return
        raise ValidationError(
            f"Must be 'whsec_' and then {LEAST_SECRET_BYTES} or more random bytes in base64."
        )

    @post_load
    def _as_stored(self, given: Json, **_: Any) -> dict[str, str]:
        return {
            "url": given["url"],
            "secret": f"{given['secret']} {given.get('previous_secret', '')}".strip(),
        }


def check_address(url: str) -> None:
    """Raise InputError for an address that no webhook may go to."""
    with suppress(OSError):  # the name may resolve by the time it is needed, and is checked again then
        addresses.resolve(addresses.parse(url))


def replace(tenant: str, job_id: str, url: str, secret: str) -> Json:
    """Give a job another webhook. Messages that are still to be sent go there, signed anew."""
    check_address(url)
    with writing() as db:
        job = find(db, Job, tenant, job_id, lock=True)
        job.webhook_url, job.webhook_secret = url, secret
        lifecycle.record(db, job, "webhook.replaced")
        return job_view(job)


def disable(db: Session, job: Job) -> None:
    """The receiver has said that it is gone for good. The caller holds the lock on the job's row."""
    job.webhook_url = job.webhook_secret = None
    unsent = update(Delivery).where(Delivery.job_id == job.id, Delivery.due_at.is_not(None))
    db.execute(unsent.values(status="failed", due_at=None))
    lifecycle.record(db, job, "webhook.disabled")
