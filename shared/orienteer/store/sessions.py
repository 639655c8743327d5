"""Who is signed in to the pages. A cookie counts only while its row is here, so signing out ends it."""

import secrets
import time

from sqlalchemy import delete

from orienteer.store.database import reading, writing
from orienteer.store.records import Secret

LONGEST_SECONDS = 31 * 86400
_PREFIX = "session:"


def begin() -> str:
    """A new session's id."""
    session_id = secrets.token_hex(16)
    with writing() as db:
        db.execute(delete(Secret).where(Secret.name.startswith(_PREFIX), Secret.value < _oldest()))
        db.add(Secret(name=_PREFIX + session_id, value=_stamp(time.time())))
    return session_id


def is_open(session_id: str) -> bool:
    with reading() as db:
        row = db.get(Secret, _PREFIX + session_id)
        return row is not None and row.value >= _oldest()


def end(session_id: str) -> None:
    with writing() as db:
        db.execute(delete(Secret).filter_by(name=_PREFIX + session_id))


def _oldest() -> str:
    return _stamp(time.time() - LONGEST_SECONDS)


def _stamp(seconds: float) -> str:
    """As text that sorts by time."""
    return f"{int(seconds):012}"
