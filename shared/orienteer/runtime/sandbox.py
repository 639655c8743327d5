"""Runs a function in a child process that stays warm, and that is killed when it passes a limit."""

import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar

import psutil

from orienteer.errors import InputError
from orienteer.progress import Progress, unwatched
from orienteer.runtime.errors import ServiceError
from orienteer.runtime.settings import MEGABYTE

Value = TypeVar("Value")

WATCH_SECONDS = 0.05


class Crashed(Exception):
    """The process died, or the function raised an error that nobody expected."""


class OutOfTime(Exception):
    pass


class OutOfMemory(Exception):
    pass


class Sandbox:
    """One child process, for one caller at a time. It is replaced whenever it has to be killed."""

    def __init__(self, start_method: str) -> None:
        self._context: Any = multiprocessing.get_context(start_method)
        self._process: Any = None

    def start(self) -> None:
        if self._process is None or not self._process.is_alive():
            self._pipe, far_end = self._context.Pipe()
            self._process = self._context.Process(target=_serve, args=(far_end,))
            self._process.start()
            far_end.close()

    def stop(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._process = None

    def run(
        self, call: Callable[[], Value], seconds: float, megabytes: int, watch: Progress = unwatched
    ) -> Value:
        """The value of `call`. Meanwhile `watch` is told its latest `report`, and stops it by raising."""
        self.start()
        try:
            self._pipe.send(call)
            kind, value = self._outcome(time.monotonic() + seconds, megabytes, watch)
        except (EOFError, ConnectionError):
            self._process.join(5)
            code = self._process.exitcode or 0
            self.stop()
            cause = signal.Signals(-code).name if code < 0 else f"exit code {code}"
            raise Crashed(f"its process ended with {cause}") from None
        except BaseException:
            self.stop()
            raise
        if self._megabytes() > megabytes / 2:
            self.stop()  # the next call must not be blamed for memory that this one left behind
        if kind == "error":
            raise value
        return value

    def _outcome(self, deadline: float, megabytes: int, watch: Progress) -> tuple[str, Any]:
        done = 0.0
        while time.monotonic() < deadline:
            if self._pipe.poll(WATCH_SECONDS):
                kind, value = self._pipe.recv()
                if kind != "progress":
                    return kind, value
                done = value
            if self._megabytes() > megabytes:
                raise OutOfMemory
            watch(done)
        raise OutOfTime

    def _megabytes(self) -> float:
        try:
            return psutil.Process(self._process.pid).memory_info().rss / MEGABYTE
        except psutil.NoSuchProcess:
            return 0


_parent: Connection
_next_report = 0.0
_reporting = threading.Lock()


def report(done: float) -> None:
    """The progress callback of a function that runs in a sandbox."""
    global _next_report
    if time.monotonic() >= _next_report:
        with _reporting:
            _next_report = time.monotonic() + WATCH_SECONDS
            _parent.send(("progress", float(done)))


def end_with_parent() -> None:
    """Make this child process exit when its parent does, however that happens."""

    def wait() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def _serve(parent: Connection) -> None:
    global _parent
    _parent = parent
    end_with_parent()
    # Ctrl-C reaches the whole process group. The parent decides when this one stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    while True:
        try:
            call = parent.recv()
        except (EOFError, ConnectionError):
            return
        parent.send(_attempt(call))


def _attempt(call: Callable[[], object]) -> tuple[str, object]:
    try:
        return "value", call()
    except (InputError, ServiceError) as error:
        error.add_note(traceback.format_exc())
        return "error", error
    except MemoryError:
        return "error", OutOfMemory()
    except Exception as error:  # it may not survive pickling, so only its description travels
        crash = Crashed(f"it raised {type(error).__name__}")
        crash.add_note(traceback.format_exc())
        return "error", crash
