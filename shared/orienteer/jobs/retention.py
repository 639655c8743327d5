"""Deletes what has been kept for long enough."""

import time
from contextlib import suppress

from sqlalchemy import delete, exists, select

from orienteer.jobs import jobs
from orienteer.runtime.errors import Conflict, NotFound
from orienteer.runtime.settings import settings
from orienteer.store import datasets, idempotency
from orienteer.store.database import reading, writing
from orienteer.store.records import Dataset, Job, Receipt

BATCH = 100


def apply() -> None:
    """Jobs count their age from their end. A dataset stays as long as any job uses it."""
    stale = Receipt.created_at < time.time() - idempotency.KEPT_SECONDS
    with reading() as db:
        any_stale = db.scalar(select(exists().where(stale)))
    if any_stale:
        with writing() as db:
            db.execute(delete(Receipt).where(stale))
    if not settings().retention_days:
        return
    cutoff = time.time() - settings().retention_days * 86400
    unused = ~exists().where(Job.dataset_id == Dataset.id)
    for remove, old in (
        (jobs.delete, select(Job.tenant, Job.id).where(Job.finished_at < cutoff)),
        (datasets.delete, select(Dataset.tenant, Dataset.id).where(Dataset.created_at < cutoff, unused)),
    ):
        with reading() as db:
            found = db.execute(old.limit(BATCH)).all()
        for tenant, record_id in found:
            with suppress(NotFound, Conflict):  # another sweeper was quicker, or a new job uses it
                remove(tenant, record_id)
