"""Connections and transactions, alike for SQLite and PostgreSQL."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy.orm import Session

from orienteer.errors import InputError
from orienteer.runtime.errors import outage
from orienteer.runtime.settings import settings


@cache
def engine() -> sql.Engine:
    try:
        url = sql.make_url(settings().database_url or f"sqlite:///{settings().folder() / 'records.db'}")
    except (sql.exc.ArgumentError, ValueError):
        raise InputError("ORIENTEER_DATABASE_URL is not a URL.") from None
    options: dict[str, Any] = {"hide_parameters": True, "pool_size": 6, "max_overflow": 0}
    if url.get_backend_name() == "sqlite" and url.database:
        with suppress(FileExistsError):  # it will hold tokens and secrets
            Path(url.database).touch(mode=0o600, exist_ok=False)
        made = sql.create_engine(url, connect_args={"timeout": 30}, **options)
        sql.event.listen(made, "connect", _configure_sqlite)
    elif url.get_backend_name() in ("postgres", "postgresql"):
        # The timeouts free a process whose server has vanished, and the locks of a machine that has.
        limits = {"connect_timeout": 5, "tcp_user_timeout": 15_000, "keepalives_idle": 15}
        made = sql.create_engine(
            url.set(drivername="postgresql+psycopg"), pool_pre_ping=True, connect_args=limits, **options
        )
        sql.event.listen(made, "connect", _configure_postgresql)
    else:
        raise InputError("ORIENTEER_DATABASE_URL must be postgresql://HOST/NAME or sqlite:///FILE.")
    # No connection may cross a fork: a child would think that it held SQLite's locks.
    os.register_at_fork(before=made.dispose)
    return made


def _configure_sqlite(connection: Any, _: object) -> None:
    connection.executescript(
        "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON"
    )


def _configure_postgresql(connection: Any, _: object) -> None:
    connection.execute("SET idle_in_transaction_session_timeout = '60s'")
    connection.commit()


def is_sqlite() -> bool:
    return engine().dialect.name == "sqlite"


@contextmanager
def reading() -> Iterator[Session]:
    try:
        with Session(engine(), expire_on_commit=False) as db:
            yield db
    except (sql.exc.OperationalError, sql.exc.InterfaceError, sql.exc.TimeoutError) as error:
        raise outage("its database", getattr(error, "orig", error)) from error


@contextmanager
def writing() -> Iterator[Session]:
    """A transaction that commits when the block ends."""
    with _turn_to_write(), reading() as db:
        if is_sqlite():
            db.execute(sql.text("BEGIN IMMEDIATE"))
        yield db
        db.commit()
    for action in db.info.get("after_commit", ()):
        action()


def after_commit(db: Session, action: Callable[[], object]) -> None:
    db.info.setdefault("after_commit", []).append(action)


@contextmanager
def _turn_to_write() -> Iterator[None]:
    """SQLite's writers wait for each other by sleeping and retrying. A file lock hands over at once."""
    if not is_sqlite():
        yield
        return
    with Path(f"{engine().url.database}.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def erase_deleted_rows() -> None:
    """Empty SQLite's write-ahead log, where deleted rows would otherwise linger."""
    if is_sqlite():
        with _turn_to_write(), reading() as db:
            db.execute(sql.text("PRAGMA wal_checkpoint(TRUNCATE)"))
