"""Removes stored files reliably: the intent is committed with the deletion, and kept until it is done."""

import logging
import time

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from orienteer.runtime.errors import Unavailable
from orienteer.store import reserve, storage
from orienteer.store.database import after_commit, erase_deleted_rows, reading, writing
from orienteer.store.records import Trash, new_id

log = logging.getLogger(__name__)

# Long enough for a worker that was still writing into the folder to have stopped.
STRAGGLER_SECONDS = 60
BATCH = 100

_resume_after = ""


def remove_later(db: Session, folder: str, seconds: float = STRAGGLER_SECONDS) -> str:
    entry = Trash(id=new_id("trash"), folder=folder, due_at=time.time() + seconds)
    db.add(entry)
    return entry.id


def remove_now(db: Session, folders: list[str]) -> None:
    """Remove the folders once `db` commits, and again later in case that fails."""
    reserve.release_if_needed()
    for folder in folders:
        remove_later(db, folder)

    def remove() -> None:
        try:
            for folder in folders:
                storage.remove(folder)
            erase_deleted_rows()
        except Unavailable as error:
            log.warning("Deleted files will be removed later (%s)", error.reason)

    after_commit(db, remove)


def empty() -> None:
    """Remove what is due. After a failure, the next call starts behind it, so that it holds up no other."""
    global _resume_after
    with reading() as db:
        due = select(Trash).where(Trash.due_at <= time.time(), Trash.id > _resume_after)
        entries = db.scalars(due.order_by(Trash.id).limit(BATCH)).all()
    removed = []
    try:
        for entry in entries:
            _resume_after = entry.id
            storage.remove(entry.folder)
            removed.append(entry.id)
        _resume_after = ""
    finally:
        if removed:
            with writing() as db:
                db.execute(delete(Trash).where(Trash.id.in_(removed)))
            erase_deleted_rows()


def count_overdue(db: Session) -> int:
    """Folders that should be gone by now, as when the storage denies deletes."""
    return db.scalar(select(func.count()).where(Trash.due_at < time.time() - STRAGGLER_SECONDS)) or 0
