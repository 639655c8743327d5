"""Chooses whose turn it is, and sends those steps to Celery.

Steps wait in the database, and only as many are sent as workers have slots free. So Celery's queues stay
almost empty, and the choice is made at the last moment, when it can be fair.
"""

import time
from collections import Counter
from functools import partial

from sqlalchemy import Connection, bindparam, exists, select, update
from sqlalchemy.orm import Session

from orienteer.jobs.queueing import broker
from orienteer.store.database import after_commit, before_commit, reading, writing
from orienteer.store.records import Step, Tenant, Worker

EXPRESS_AFTER_SECONDS = 1.0
"""How long every slot must have been taken before steps go to the express queue."""
ARRIVAL_SECONDS = 2.0
"""How long a message may take to reach a worker before it can count as lost."""

# Every step of every job runs these, and building a statement costs more than running it.
_WAITING = Step.worker.is_(None) & Step.queue.is_(None) & (Step.due_at <= bindparam("now"))
_READY = {broker.STEPS: _WAITING, broker.EXPRESS: _WAITING & ~Step.long}
_LIVE_WORKERS = select(Worker.name, Worker.slots).where(Worker.alive_until > bindparam("now"))
_SENT_STEPS = select(Step.queue, Step.tenant, Step.worker, Step.started_at).where(Step.queue > "")
_WAITING_TENANTS = {
    queue: select(Tenant.name, Tenant.served_at).where(exists().where(Step.tenant == Tenant.name, ready))
    for queue, ready in _READY.items()
}
_NEXT_STEP = {
    queue: select(Step.id, Step.job_id, Step.phase, Step.part)
    .where(Step.tenant == bindparam("tenant"), ready)
    .order_by(Step.turn)
    .limit(1)
    .with_for_update(skip_locked=True)
    for queue, ready in _READY.items()
}
_CHANGE_STEP = update(Step).where(Step.id == bindparam("step_id"))
_UNLOCKED_TENANT = select(Tenant.name).filter_by(name=bindparam("tenant")).with_for_update(skip_locked=True)
_CHANGE_TENANT = update(Tenant).where(Tenant.name.in_(_UNLOCKED_TENANT.correlate(None)))


def on_commit(db: Session) -> None:
    """Fill the free slots as the last act of this transaction, which has queued a step or freed a slot."""
    before_commit(db, _fill_slots)


def catch_up() -> None:
    """Fill the slots that no transaction has: those of a new worker, say, or for a step that had to wait."""
    with reading() as db:
        free, _ = _slots(db.connection())
        wanted = any(_waiting_tenants(db.connection(), queue) for queue in free)
    if wanted:
        with writing(durable=False) as db:
            on_commit(db)


def _slots(connection: Connection) -> tuple[Counter[str], Counter[str]]:
    """The free slots of each queue that has any, and the slots that each tenant holds."""
    now = time.time()
    workers = dict(connection.execute(_LIVE_WORKERS, {"now": now}).all())
    free = sum((Counter(slots) for slots in workers.values()), Counter[str]())
    held, latest_start = Counter[str](), 0.0
    for queue, tenant, worker, started_at in connection.execute(_SENT_STEPS):
        held[tenant] += 1
        free[str(queue)] -= worker is None or worker in workers
        if queue == broker.STEPS:
            latest_start = max(latest_start, started_at or now)
    if free[broker.STEPS] > 0 or latest_start > now - EXPRESS_AFTER_SECONDS:
        del free[broker.EXPRESS]
    return +free, held


def _waiting_tenants(connection: Connection, queue: str) -> dict[str, float]:
    """Those with a step that could go to this queue, each with the time at which it was last served."""
    return dict(connection.execute(_WAITING_TENANTS[queue], {"now": time.time()}).all())


def _fill_slots(db: Session) -> None:
    """Serve the tenant that holds the fewest slots and, among those, the one served longest ago.

    Rows that another transaction has locked are passed over, so this never waits, and cannot deadlock.
    """
    db.flush()
    free, held = _slots(db.connection())
    for queue, count in free.items():
        served = _waiting_tenants(db.connection(), queue)
        while served and count > 0:
            tenant = min(served, key=lambda name: (held[name], served[name]))
            if _send_next(db, tenant, queue):
                held[tenant], served[tenant], count = held[tenant] + 1, time.time(), count - 1
            else:
                del served[tenant]


def _send_next(db: Session, tenant: str, queue: str) -> bool:
    execute, now = db.connection().execute, time.time()
    step = execute(_NEXT_STEP[queue], {"tenant": tenant, "now": now}).first()
    if step is None:
        return False
    execute(
        _CHANGE_STEP,
        {"step_id": step.id, "queue": queue, "started_at": None, "due_at": now + ARRIVAL_SECONDS},
    )
    execute(_CHANGE_TENANT, {"tenant": tenant, "served_at": now})
    arguments = {"job_id": step.job_id, "step_id": step.id, "part": step.part}
    after_commit(db, partial(broker.send, broker.task_name(step.phase), queue, arguments))
    return True
