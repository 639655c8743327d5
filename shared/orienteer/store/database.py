"""Connections and transactions, alike for SQLite and PostgreSQL.

Nothing is set for a PostgreSQL session and no statement is prepared, so a pooler such as PgBouncer may give
each transaction another connection.
"""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sql
from sqlalchemy.orm import Session

from orienteer.errors import InputError
from orienteer.runtime.errors import Unavailable, outage
from orienteer.runtime.settings import settings
from orienteer.store import write_lock

log = logging.getLogger(__name__)

Value = TypeVar("Value")

LONGEST_PAUSE_SECONDS = 5
LOCK_WAIT_SECONDS = 30
IDLE_SECONDS = 5
"""PostgreSQL ends a writer that is silent for this long, and so frees the locks of a frozen or lost one."""


@cache
def engine() -> sql.Engine:
    url = _url()
    options: dict[str, Any] = {"hide_parameters": True, "pool_size": 6, "max_overflow": 0}
    if url.get_backend_name() == "sqlite" and url.database:
        with suppress(FileExistsError):  # it will hold tokens and secrets
            Path(url.database).touch(mode=0o600, exist_ok=False)
        made = sql.create_engine(url, connect_args={"timeout": LOCK_WAIT_SECONDS}, **options)
        sql.event.listen(made, "connect", _configure_sqlite)
    elif url.get_backend_name() in ("postgres", "postgresql"):
        # The timeouts free a process whose server has vanished.
        limits = {"connect_timeout": 5, "tcp_user_timeout": 15_000, "keepalives_idle": 15}
        made = sql.create_engine(
            url.set(drivername="postgresql+psycopg"),
            pool_pre_ping=True,
            connect_args=limits | {"prepare_threshold": None},
            **options,
        )
    else:
        raise InputError("ORIENTEER_DATABASE_URL must be postgresql://HOST/NAME or sqlite:///FILE.")
    # No connection may cross a fork: a child would think that it held SQLite's locks.
    os.register_at_fork(before=made.dispose)
    return made


def _url() -> sql.URL:
    with suppress(sql.exc.ArgumentError, ValueError):
        url = sql.make_url(settings().database_url or f"sqlite:///{settings().folder() / 'records.db'}")
        if "@" not in (url.host or ""):  # the rest of a password, which errors would quote as the host
            return url
    raise InputError("ORIENTEER_DATABASE_URL is not a URL. In a password, write @ as %40.")


def _configure_sqlite(connection: Any, _: object) -> None:
    connection.executescript(
        "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON"
    )


def is_sqlite() -> bool:
    return engine().dialect.name == "sqlite"


def sqlite_companion(suffix: str) -> Path:
    """A file of ours beside SQLite's."""
    return Path(f"{engine().url.database}.{suffix}")


@contextmanager
def reading() -> Iterator[Session]:
    """Raises Unavailable if the database is away."""
    try:
        with Session(engine(), expire_on_commit=False) as db:
            yield db
    except (sql.exc.DBAPIError, sql.exc.TimeoutError) as error:
        passing = (sql.exc.OperationalError, sql.exc.InterfaceError, sql.exc.TimeoutError)
        if isinstance(error, passing) or error.connection_invalidated:
            raise outage("its database", getattr(error, "orig", error)) from error
        raise


@contextmanager
def writing(durable: bool = True) -> Iterator[Session]:
    """A transaction that commits when the block ends. Do nothing slow inside it.

    One that is not `durable` spares SQLite the wait for the disk. A power cut may then undo it, unless a
    durable one has followed, so it must hold only what the workers would do again.
    """
    with _turn_to_write(), reading() as db:
        if is_sqlite():
            db.connection().exec_driver_sql(f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}")
            db.connection().exec_driver_sql("BEGIN IMMEDIATE")
        else:
            _limit_waits(db, IDLE_SECONDS, LOCK_WAIT_SECONDS)
        yield db
        for last_act in db.info.get("before_commit", ()):
            last_act(db)
        db.commit()
    for action in db.info.get("after_commit", ()):
        action()


def when_available(call: Callable[[], Value]) -> Value:
    """The value of `call`, which is tried again for as long as PostgreSQL is away.

    SQLite has no server that could come back, so its failures are raised.
    """
    pause = 0.25
    while True:
        try:
            return call()
        except Unavailable as error:
            if is_sqlite():
                raise
            log.warning("Waiting for the database: %s", error.reason)
        time.sleep(pause)
        pause = min(2 * pause, LONGEST_PAUSE_SECONDS)


def allow_pauses(db: Session) -> None:
    """Let a transaction be idle, and wait for locks, for as long as it takes."""
    if not is_sqlite():
        _limit_waits(db, 0, 0)


def before_commit(db: Session, last_act: Callable[[Session], object]) -> None:
    """Call `last_act` at the end of the transaction, once however often this is asked."""
    db.info.setdefault("before_commit", {})[last_act] = None


def after_commit(db: Session, action: Callable[[], object]) -> None:
    db.info.setdefault("after_commit", []).append(action)


def erase_deleted_rows() -> None:
    """Empty SQLite's write-ahead log, where deleted rows would otherwise linger.

    That cannot be done while a backup reads it, and waiting would stall all writers. The trash retries.
    """
    if is_sqlite():
        with _turn_to_write(), reading() as db:
            db.execute(sql.text("PRAGMA busy_timeout=200"))
            try:
                db.execute(sql.text("PRAGMA wal_checkpoint(TRUNCATE)"))
            finally:
                db.execute(sql.text(f"PRAGMA busy_timeout={LOCK_WAIT_SECONDS * 1000}"))


def _limit_waits(db: Session, idle_seconds: int, lock_seconds: int) -> None:
    db.connection().exec_driver_sql(
        f"SET LOCAL idle_in_transaction_session_timeout = '{idle_seconds}s'; "
        f"SET LOCAL lock_timeout = '{lock_seconds}s'"
    )


def _turn_to_write() -> AbstractContextManager[None]:
    return write_lock.held(sqlite_companion("lock"), LOCK_WAIT_SECONDS) if is_sqlite() else nullcontext()
