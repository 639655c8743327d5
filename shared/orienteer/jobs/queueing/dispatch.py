"""Chooses whose turn it is, and sends those steps to Celery.

Steps wait in the database, and only as many are sent as workers have slots free. So Celery's queues stay
almost empty, and the choice is made at the last moment, when it can be fair.
"""

import time
from collections import Counter
from functools import partial

from sqlalchemy import ColumnElement, exists, select
from sqlalchemy.orm import Session

from orienteer.jobs.queueing import broker, presence
from orienteer.store.database import after_commit, before_commit, reading, writing
from orienteer.store.records import Step, Tenant

EXPRESS_AFTER_SECONDS = 1.0
"""How long every slot must have been taken before steps go to the express queue."""
ARRIVAL_SECONDS = 2.0
"""How long a message may take to reach a worker before it can count as lost."""


def on_commit(db: Session) -> None:
    """Fill the free slots as the last act of this transaction, which has queued a step or freed a slot."""
    before_commit(db, _fill_slots)


def catch_up() -> None:
    """Fill the slots that no transaction has: those of a new worker, say, or for a step that had to wait."""
    with reading() as db:
        wanted = any(
            db.scalar(select(exists().where(_ready(queue))))
            for queue, count in _free(db)[0].items()
            if count > 0
        )
    if wanted:
        with writing() as db:
            on_commit(db)


def _ready(queue: str) -> ColumnElement[bool]:
    waiting = Step.worker.is_(None) & Step.queue.is_(None) & (Step.due_at <= time.time())
    return waiting & ~Step.long if queue == broker.EXPRESS else waiting


def _free(db: Session) -> tuple[Counter[str], Counter[str]]:
    """The free slots of each queue, and the slots that each tenant holds."""
    workers = presence.live(db)
    free = sum((Counter(worker.slots) for worker in workers), Counter[str]())
    holders = {None, *(worker.name for worker in workers)}
    held, latest_start, now = Counter[str](), 0.0, time.time()
    sent = select(Step.queue, Step.tenant, Step.worker, Step.started_at).where(Step.queue > "")
    for queue, tenant, worker, started_at in db.execute(sent):
        held[tenant] += 1
        free[str(queue)] -= worker in holders
        if queue == broker.STEPS:
            latest_start = max(latest_start, started_at or now)
    if free[broker.STEPS] > 0 or latest_start > now - EXPRESS_AFTER_SECONDS:
        del free[broker.EXPRESS]
    return free, held


def _fill_slots(db: Session) -> None:
    """Serve the tenant that holds the fewest slots and, among those, the one served longest ago.

    Rows that another transaction has locked are passed over, so this never waits, and cannot deadlock.
    """
    free, held = _free(db)
    for queue, count in free.items():
        if count <= 0:
            continue
        has_steps = exists().where(Step.tenant == Tenant.name, _ready(queue))
        served = dict(db.execute(select(Tenant.name, Tenant.served_at).where(has_steps)).all())
        while served and count > 0:
            tenant = min(served, key=lambda name: (held[name], served[name]))
            if _send_next(db, tenant, queue):
                held[tenant], served[tenant], count = held[tenant] + 1, time.time(), count - 1
            else:
                del served[tenant]


def _send_next(db: Session, tenant: str, queue: str) -> bool:
    first = select(Step).where(Step.tenant == tenant, _ready(queue)).order_by(Step.turn).limit(1)
    step = db.scalar(first.with_for_update(skip_locked=True))
    if step is None:
        return False
    step.queue, step.started_at, step.due_at = queue, None, time.time() + ARRIVAL_SECONDS
    if row := db.get(Tenant, tenant, with_for_update={"skip_locked": True}):
        row.served_at = time.time()
    arguments = {"job_id": step.job_id, "step_id": step.id, "part": step.part}
    after_commit(db, partial(broker.send, broker.task_name(step.phase), queue, arguments))
    return True
