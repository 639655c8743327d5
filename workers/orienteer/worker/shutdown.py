"""Ends a worker's process on SIGTERM or SIGINT, as soon as it has nothing in hand."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from orienteer.runtime.errors import Unavailable

log = logging.getLogger(__name__)

GRACE_SECONDS = 5

_requested_at: float | None = None
_in_hand: set[object] = set()


def listen() -> None:
    signal.signal(signal.SIGTERM, _request)
    signal.signal(signal.SIGINT, _request)


def requested() -> bool:
    return _requested_at is not None


def overdue() -> bool:
    """Whether work that is still going on should now be given back."""
    return _requested_at is not None and time.monotonic() > _requested_at + GRACE_SECONDS


@contextmanager
def postponed() -> Iterator[None]:
    mark = object()
    _in_hand.add(mark)
    try:
        yield
    finally:
        _in_hand.remove(mark)


def attempt(work: Callable[[], object]) -> None:
    """Run `work` to its end, unless the process is stopping. The sweeper makes up for a failure."""
    with postponed():
        try:
            if not requested():
                work()
        except Unavailable as error:
            log.warning("%s (%s)", error, error.reason)
        except Exception:
            log.exception("Unexpected failure")


def _request(*_: object) -> None:
    global _requested_at
    if _requested_at is None:
        _requested_at = time.monotonic()
        threading.Thread(target=_exit_when_idle).start()


def _exit_when_idle() -> None:
    while _in_hand:
        time.sleep(0.02)
    os._exit(0)  # nothing is left to tidy: all state is in the database
