"""Finds records for a tenant. Another tenant's record looks exactly like a missing one."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from sqlalchemy import select
from sqlalchemy.orm import Session

from orienteer.errors import InputError
from orienteer.json_types import Json
from orienteer.runtime.errors import NotFound
from orienteer.store.records import Link, Owned, Question

Row = TypeVar("Row", bound=Owned)
Opened = TypeVar("Opened", Question, Link)

ID_PATTERN = r"^[a-z]+_[0-9a-f]{26}$"
_TOKEN = re.compile(r"[a-z]+_[0-9a-f]{48}")


def find(db: Session, table: type[Row], tenant: str, row_id: str, lock: Any = None) -> Row:
    row = db.get(table, row_id, with_for_update=lock) if re.match(ID_PATTERN, row_id) else None
    if row is None or row.tenant != tenant:
        raise NotFound(f"There is no {table.__name__.lower()} {row_id[:60]!r}.")
    return row


def find_by_token(db: Session, table: type[Opened], token: str) -> Opened:
    row = db.scalar(select(table).where(table.token == token)) if _TOKEN.fullmatch(token) else None
    if row is None:
        raise NotFound("This link is not valid. It may be incomplete or revoked, or its job was deleted.")
    return row


def find_page(
    db: Session, table: type[Row], view: Callable[[Row], Json], cursor: str | None, limit: int, **equal: Any
) -> Json:
    """The newest rows before `cursor`, among those that equal every filter which is not None."""
    query = select(table).filter_by(**{name: value for name, value in equal.items() if value is not None})
    if cursor:
        if not re.match(ID_PATTERN, cursor):
            raise InputError("The cursor must be the `next` of an earlier page.", "cursor")
        query = query.where(table.id < cursor)
    rows = db.scalars(query.order_by(table.id.desc()).limit(limit + 1)).all()
    last = rows[limit - 1].id if len(rows) > limit else None
    return {"items": [view(row) for row in rows[:limit]], "next": last}
