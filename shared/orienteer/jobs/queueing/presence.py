"""Which workers are alive, of which release, and with how many slots."""

import os
import socket
import time
from collections.abc import Mapping, Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from orienteer.release import VERSION
from orienteer.runtime.settings import settings
from orienteer.store.database import reading, writing
from orienteer.store.records import Worker

FORGOTTEN_SECONDS = 3600


def own_name() -> str:
    """The name of a worker that this process runs."""
    return f"{socket.gethostname()}:{os.getpid()}"


def beat(name: str, slots: Mapping[str, int]) -> None:
    """Report that a worker is alive, and how many steps of each queue it runs at once."""
    with writing(durable=False) as db:
        alive_until = time.time() + settings().lease_seconds
        db.merge(Worker(name=name, alive_until=alive_until, release=VERSION, slots=dict(slots)))


def sign_off(name: str) -> None:
    with writing() as db:
        db.execute(delete(Worker).filter_by(name=name))


def forget_the_lost() -> None:
    with writing() as db:
        db.execute(delete(Worker).where(Worker.alive_until < time.time() - FORGOTTEN_SECONDS))


def live(db: Session) -> Sequence[Worker]:
    return db.scalars(select(Worker).where(Worker.alive_until > time.time())).all()


def live_names() -> list[str]:
    with reading() as db:
        return [worker.name for worker in live(db)]


def any_with_slots() -> bool:
    with reading() as db:
        return any(worker.slots for worker in live(db))


def any_on_this_host() -> bool:
    return any(name.startswith(f"{socket.gethostname()}:") for name in live_names())
