"""Whose turn it is to write to SQLite.

SQLite's own writers wait for each other by sleeping and retrying, which starves some of them under load. A
lock on a file beside the database hands over at once, and the system says which process has it.
"""

import fcntl
import logging
import os
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from orienteer.runtime.errors import outage

log = logging.getLogger(__name__)

LOOK_SECONDS = 2
"""A holder that is found stopped at two looks in a row is ended."""


@contextmanager
def held(path: Path, seconds: float) -> Iterator[None]:
    """Raises Unavailable if the lock is not free within `seconds`."""
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            _wait_for(file.fileno(), path, seconds)
        yield


def _wait_for(descriptor: int, path: Path, seconds: float) -> None:
    """The system's wait has no time limit, so a thread does it, with a copy that shares the lock.

    If the caller has given up by then, that copy is the last, and closing it passes the lock on.
    """
    granted = threading.Event()

    def queue_up(copy: int) -> None:
        try:
            fcntl.flock(copy, fcntl.LOCK_EX)
        finally:
            os.close(copy)
        granted.set()

    threading.Thread(target=queue_up, args=(os.dup(descriptor),), daemon=True).start()
    deadline, suspect = time.monotonic() + seconds, None
    while not granted.wait(LOOK_SECONDS):
        if time.monotonic() > deadline:
            cause = TimeoutError("others have held the write lock for too long")
            raise outage("its database", cause) from cause
        before, suspect = suspect, _stopped_holder(path)
        if suspect and suspect == before:
            # Nothing else frees SQLite. Its transaction is rolled back, and its supervisor replaces it.
            log.warning("Process %d is stopped while it holds the database, and is ended", suspect.pid)
            with suppress(psutil.Error):
                suspect.kill()


def _stopped_holder(path: Path) -> psutil.Process | None:
    """None also if the holder is in another container, where it cannot be seen."""
    holders = rf"^\d+: FLOCK +ADVISORY +WRITE +([1-9]\d*) \w+:\w+:{path.stat().st_ino} "
    with suppress(OSError, psutil.Error):
        for pid in re.findall(holders, Path("/proc/locks").read_text(), re.MULTILINE):
            holder = psutil.Process(int(pid))
            if holder.status() == psutil.STATUS_STOPPED and any(
                path.samefile(file.path) for file in holder.open_files()
            ):
                return holder
    return None
