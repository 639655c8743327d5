"""Long polling. One thread watches the database for all the requests that wait in this process."""

import threading
import time
from contextlib import suppress

from sqlalchemy import select

from orienteer.jobs import jobs
from orienteer.json_types import Json
from orienteer.runtime.concurrency import ConcurrencyLimit
from orienteer.runtime.errors import Busy, Unavailable
from orienteer.store.database import reading
from orienteer.store.records import ACTIVE, Job

SHORTEST_PAUSE = 0.005
LONGEST_PAUSE = 0.1

_limit = ConcurrencyLimit("long polls", total=400, each=200)
_waiters: dict[threading.Event, str] = {}
_watching = threading.Lock()
_arrival = threading.Event()
closing = threading.Event()
"""Set when the process is shutting down, which releases every waiting request."""


def wait(tenant: str, job_id: str, seconds: float) -> Json:
    """The job, once it is neither queued nor running or the time is up. Past the limit, at once."""
    job = jobs.get(tenant, job_id)
    if job["status"] not in ACTIVE or seconds <= 0:
        return job
    if _watching.acquire(blocking=False):
        threading.Thread(target=_watch, name="long-polls", daemon=True).start()
    with suppress(Busy), _limit.taken(tenant):
        changed = threading.Event()
        _waiters[changed] = job_id
        _arrival.set()
        changed.wait(seconds)
        del _waiters[changed]
    return jobs.get(tenant, job_id)


def _watch() -> None:
    last_arrival = 0.0
    while True:
        # Most jobs are short, so look often at first, and less often as the wait or the crowd grows.
        if _arrival.wait(0 if _waiters else None):
            _arrival.clear()
            last_arrival = time.monotonic()
        pause = max((time.monotonic() - last_arrival) / 20, len(_waiters) / 2000, SHORTEST_PAUSE)
        time.sleep(min(pause, LONGEST_PAUSE))
        waiters = _waiters.copy()
        active = set()
        if not closing.is_set():
            with suppress(Unavailable), reading() as db:  # in an outage, each request reports it
                watched = select(Job.id, Job.status).where(Job.id.in_(set(waiters.values())))
                active = {job_id for job_id, status in db.execute(watched) if status in ACTIVE}
        for changed, job_id in waiters.items():
            if job_id not in active:
                changed.set()
