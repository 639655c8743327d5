"""Removes stored files reliably: the intent is committed with the deletion, and kept until it is done."""

import logging
import time

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from orienteer.runtime.errors import Unavailable
from orienteer.store import storage
from orienteer.store.database import after_commit, erase_deleted_rows, reading, writing
from orienteer.store.records import Trash, new_id

log = logging.getLogger(__name__)

# Long enough for a worker that was still writing into the folder to have stopped.
STRAGGLER_SECONDS = 60


def remove_later(db: Session, folder: str, seconds: float = STRAGGLER_SECONDS) -> str:
    entry = Trash(id=new_id("trash"), folder=folder, due_at=time.time() + seconds)
    db.add(entry)
    return entry.id


def remove_now(db: Session, folders: list[str]) -> None:
    """Remove the folders once `db` commits, and again later in case that fails."""
    for folder in folders:
        remove_later(db, folder)

    def remove() -> None:
        try:
            for folder in folders:
                storage.remove(folder)
            erase_deleted_rows()
        except Unavailable:
            log.warning("Deleted files will be removed later", exc_info=True)

    after_commit(db, remove)


def empty() -> None:
    with reading() as db:
        due = db.scalars(select(Trash).where(Trash.due_at <= time.time()).limit(100)).all()
    for entry in due:
        storage.remove(entry.folder)
    if due:
        with writing() as db:
            db.execute(delete(Trash).where(Trash.id.in_([entry.id for entry in due])))
