"""The queue of webhooks. Its back-off is a time in the database, so it survives any restart."""

import random
import threading
import time
from dataclasses import dataclass
from http import HTTPStatus

from sqlalchemy import ColumnElement, func, select

from orienteer.jobs.queueing import broker
from orienteer.jobs.webhooks import endpoints
from orienteer.json_types import Json
from orienteer.runtime.errors import Conflict, NotFound
from orienteer.runtime.settings import settings
from orienteer.store.database import reading, writing
from orienteer.store.lookup import find, find_page
from orienteer.store.records import Delivery, Job
from orienteer.store.views import delivery_view, moment

LONGEST_PAUSE = 3600
LONGEST_REQUESTED_PAUSE = 86400
MOST_TRIES = 84  # about three days
# A tenant whose receiver hangs must leave senders for the others.
MOST_SENDING_FOR_A_TENANT = 16

_claiming = threading.Lock()


@dataclass(frozen=True)
class Parcel:
    id: str
    job_id: str
    attempt: int
    url: str
    secrets: str
    """One, or two with a space between."""
    message: Json


@dataclass(frozen=True)
class Attempt:
    status: int | None
    error: str | None = None
    retry_after: float = 0
    """The seconds that the receiver asked to be left alone for."""


def page(tenant: str, job_id: str, cursor: str | None = None, limit: int = 50) -> Json:
    with reading() as db:
        find(db, Job, tenant, job_id)
        return find_page(db, Delivery, delivery_view, cursor, limit, job_id=job_id)


def redeliver(tenant: str, job_id: str, delivery_id: str) -> Json:
    with writing() as db:
        job = find(db, Job, tenant, job_id, lock=True)
        delivery = find(db, Delivery, tenant, delivery_id, lock=True)
        if delivery.job_id != job_id:
            raise NotFound(f"The job has no delivery {delivery_id!r}.")
        if not job.webhook_url:
            raise Conflict("The job's receiver answered 410 Gone. Give the job a webhook again first.")
        delivery.status, delivery.due_at, delivery.tries = "pending", time.time(), 0
        broker.wake_sender_after_commit(db)
        return delivery_view(delivery)


def count_due(most: int) -> int:
    """How many webhooks could be sent now, up to `most`."""
    with reading() as db:
        return len(db.scalars(select(Delivery.id).where(_sendable()).limit(most)).all())


def claim() -> Parcel | None:
    """Take the webhook that has been due longest. If its sender is lost, it falls due again."""
    with _claiming:  # or every idle sender would queue up to write, for the sake of one webhook
        if not count_due(1):
            return None
        with writing() as db:
            first = select(Delivery).where(_sendable()).order_by(Delivery.due_at).limit(1)
            delivery = db.scalar(first.with_for_update(skip_locked=True))
            if delivery is None:
                return None
            delivery.status = "sending"
            delivery.due_at = time.time() + settings().webhook_timeout_seconds + settings().lease_seconds
            delivery.tries += 1
            job = db.get_one(Job, delivery.job_id)
            assert job.webhook_url and job.webhook_secret
            return Parcel(
                delivery.id, job.id, delivery.tries, job.webhook_url, job.webhook_secret, delivery.message
            )


def record_attempt(parcel: Parcel, attempt: Attempt) -> None:
    """Log what the receiver answered, or why it did not, and set the time of the next try."""
    with writing() as db:
        gone = db.get(Job, parcel.job_id, with_for_update=True) if attempt.status == HTTPStatus.GONE else None
        delivery = db.get(Delivery, parcel.id, with_for_update=True)
        if delivery is None:
            return
        now = time.time()
        line = {"time": moment(now), "status": attempt.status, "error": attempt.error}
        delivery.log = [*delivery.log, line][-MOST_TRIES:]
        if (delivery.status, delivery.tries) != ("sending", parcel.attempt):
            return  # it was redelivered, or taken for lost, in the meantime
        if gone and gone.webhook_url == parcel.url:
            endpoints.disable(db, gone)
        elif attempt.error is None or parcel.attempt >= MOST_TRIES:
            delivery.status, delivery.due_at = "failed" if attempt.error else "delivered", None
        else:
            pause = min(settings().webhook_retry_seconds * 2 ** (parcel.attempt - 1), LONGEST_PAUSE)
            pause = max(pause * random.uniform(0.9, 1.1), min(attempt.retry_after, LONGEST_REQUESTED_PAUSE))
            delivery.status, delivery.due_at = "pending", now + pause


def _sendable() -> ColumnElement[bool]:
    now = time.time()
    sending = select(Delivery.tenant).where(Delivery.status == "sending", Delivery.due_at > now)
    busy = sending.group_by(Delivery.tenant).having(func.count() >= MOST_SENDING_FOR_A_TENANT)
    return (Delivery.due_at <= now) & Delivery.tenant.not_in(busy)
