"""Space kept back on SQLite's disk. Deleting is a write too, and must work when the disk is full."""

import os
import shutil
from contextlib import suppress

from orienteer.runtime.settings import MEGABYTE
from orienteer.store.database import is_sqlite, sqlite_companion

BYTES = 32 * MEGABYTE


def keep() -> None:
    """Set the space aside, if there is plenty."""
    if is_sqlite():
        path = sqlite_companion("reserve")
        if shutil.disk_usage(path.parent).free > BYTES * 1.25:
            with suppress(OSError), path.open("ab") as file:
                if file.tell() < BYTES:
                    os.posix_fallocate(file.fileno(), 0, BYTES)


def release_if_needed() -> None:
    """Call this before a deletion. It gives up a quarter at a time, so some is left for the next ones."""
    if is_sqlite():
        path = sqlite_companion("reserve")
        with suppress(FileNotFoundError):
            if shutil.disk_usage(path.parent).free < BYTES // 4:
                os.truncate(path, max(path.stat().st_size - BYTES // 4, 0))
