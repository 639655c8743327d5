"""Whose turn it is to write to SQLite.

SQLite's own writers wait for each other in long sleeps, and cannot tell who holds them up. A lock on a file
beside the database hands over sooner, and the system says which process has it.
"""

import fcntl
import logging
import os
import struct
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import psutil

from orienteer.runtime.errors import outage

log = logging.getLogger(__name__)

FROZEN_SECONDS = 2
_FLOCK = struct.Struct("hhqqi4x")  # type, whence, start, length, pid

_in_this_process = threading.Lock()


def _release_in_child() -> None:
    global _in_this_process
    _in_this_process = threading.Lock()


os.register_at_fork(after_in_child=_release_in_child)


@contextmanager
def held(path: Path, seconds: float) -> Iterator[None]:
    """Raises Unavailable if the lock is not free within `seconds`."""
    deadline = time.monotonic() + seconds
    if not _in_this_process.acquire(timeout=seconds):
        raise _too_long()
    try:
        with path.open("a") as file:
            _acquire(file, deadline)
            yield
    finally:
        _in_this_process.release()


def _acquire(file: IO[str], deadline: float) -> None:
    started = running_at = time.monotonic()
    while True:
        with suppress(BlockingIOError, PermissionError):
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        now = time.monotonic()
        if now > deadline:
            raise _too_long()
        time.sleep(min(0.0003 + (now - started) / 50, 0.02))
        if now > started + 0.1:
            frozen = _frozen_holder(file)
            if frozen is None:
                running_at = now
            elif now > running_at + FROZEN_SECONDS:
                # Nothing else frees SQLite. Its transaction is rolled back, and its supervisor replaces it.
                log.warning("Process %d is stopped while it holds the database, and is ended", frozen.pid)
                with suppress(psutil.Error):
                    frozen.kill()
                running_at = now


def _frozen_holder(file: IO[str]) -> psutil.Process | None:
    pid = _FLOCK.unpack(fcntl.fcntl(file, fcntl.F_GETLK, _FLOCK.pack(fcntl.F_WRLCK, 0, 0, 0, 0)))[-1]
    with suppress(psutil.Error):
        if pid > 0 and (holder := psutil.Process(pid)).status() == psutil.STATUS_STOPPED:
            return holder  # the pid is 0 if the lock is free, or its holder is in another container
    return None


def _too_long() -> Exception:
    cause = TimeoutError("another process has held the write lock for too long")
    error = outage("its database", cause)
    error.__cause__ = cause
    return error
