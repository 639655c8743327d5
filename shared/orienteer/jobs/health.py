"""Whether the service can do its work, and how much it has in hand."""

import logging
from collections.abc import Callable, Collection

from sqlalchemy import func, select

from orienteer.jobs.queueing import broker, presence
from orienteer.store import storage, trash
from orienteer.store.database import reading
from orienteer.store.records import STATUSES, Delivery, Job, Question, Step

log = logging.getLogger(__name__)

_PROBES: dict[str, Callable[[], object]] = {
    "database": presence.live_names,
    "broker": broker.check,
    "storage": storage.check,
    "workers": presence.any_with_slots,
}
PARTS = tuple(_PROBES)

# A series that vanished at zero would silence the alerts that watch it.
_ALWAYS_COUNTED: dict[type[Job | Question | Delivery], tuple[str, ...]] = {
    Job: STATUSES,
    Question: ("pending", "answered", "expired", "closed"),
    Delivery: ("pending", "sending", "delivered", "failed"),
}


def readiness(parts: Collection[str] = PARTS) -> dict[str, bool]:
    passed: dict[str, bool] = {}
    for part in filter(parts.__contains__, PARTS):
        try:
            unknowable = part == "workers" and passed.get("database") is False
            passed[part] = not unknowable and _PROBES[part]() is not False
        except Exception as error:  # whatever it is, the part is not ready
            log.warning("The check of the %s failed: %s", part, error.__cause__ or error)
            passed[part] = False
    return passed


def census() -> dict[str, dict[str, int]]:
    """For jobs, questions, webhooks, steps and removals of files, how many are in each state."""
    with reading() as db:
        counts = {
            table.__tablename__: dict.fromkeys(statuses, 0)
            | dict(db.execute(select(table.status, func.count()).group_by(table.status)).all())
            for table, statuses in _ALWAYS_COUNTED.items()
        }
        steps, running = db.execute(select(func.count(Step.id), func.count(Step.worker))).one()
        counts["removals"] = {"overdue": trash.count_overdue(db)}
    return counts | {"steps": {"queued": steps - running, "running": running}}
