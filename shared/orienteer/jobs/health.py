"""Whether the service can do its work, and how much it has in hand."""

import logging
import os
import socket
import time

from sqlalchemy import delete, func, select

from orienteer.jobs import broker
from orienteer.runtime.settings import settings
from orienteer.store import storage
from orienteer.store.database import reading, writing
from orienteer.store.records import Delivery, Job, Question, Step, Worker

log = logging.getLogger(__name__)


def worker_name() -> str:
    """The name of a worker that this process runs."""
    return f"{socket.gethostname()}:{os.getpid()}"


def worker_lives_here() -> bool:
    return any(name.startswith(f"{socket.gethostname()}:") for name in live_workers())


def beat(worker: str) -> None:
    now = time.time()
    with writing() as db:
        db.merge(Worker(name=worker, alive_until=now + settings().lease_seconds))
        db.execute(delete(Worker).where(Worker.alive_until < now - 3600))


def sign_off(worker: str) -> None:
    with writing() as db:
        db.execute(delete(Worker).filter_by(name=worker))


def live_workers() -> list[str]:
    with reading() as db:
        return list(db.scalars(select(Worker.name).where(Worker.alive_until > time.time())))


def readiness() -> dict[str, bool]:
    checks = {"database": live_workers, "broker": broker.check, "storage": storage.check}
    passed, found = {}, {}
    for name, check in checks.items():
        try:
            found[name] = check()
        except Exception as error:  # whatever it is, the part is not ready
            log.warning("The %s is not ready: %s", name, error.__cause__ or error)
        passed[name] = name in found
    return passed | {"workers": bool(found.get("database"))}


def census() -> dict[str, dict[str, int]]:
    """For jobs, questions, webhooks and steps, how many are in each state."""
    with reading() as db:
        counts = {
            table.__tablename__: dict(
                db.execute(select(table.status, func.count()).group_by(table.status)).all()
            )
            for table in (Job, Question, Delivery)
        }
        steps, running = db.execute(select(func.count(Step.id), func.count(Step.worker))).one()
    return counts | {"steps": {"queued": steps - running, "running": running}}
