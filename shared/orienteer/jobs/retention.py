"""Deletes what has been kept for long enough."""

import time
from contextlib import suppress

from sqlalchemy import delete, exists, select

from orienteer.jobs import datasets, jobs, receipts
from orienteer.jobs.database import reading, writing
from orienteer.jobs.errors import Conflict, NotFound
from orienteer.jobs.records import Dataset, Job, Receipt
from orienteer.jobs.settings import settings

BATCH = 100


def apply() -> None:
    """Jobs count their age from their end. A dataset stays as long as any job uses it."""
    stale = Receipt.created_at < time.time() - receipts.KEPT_SECONDS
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
