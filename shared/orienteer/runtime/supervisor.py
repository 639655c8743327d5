"""Keeps the service's processes running, and stops them together.

They are forked from this process once it has loaded the code and the kernels, so each starts at once.
"""

import gc
import logging
import multiprocessing
import os
import signal
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any

import psutil

from orienteer.runtime import logs
from orienteer.runtime.sandbox import end_with_parent
from orienteer.runtime.settings import settings

log = logging.getLogger(__name__)

STOP_SECONDS = 25
SHORTEST_LIFE_SECONDS = 1
LOOKS_IN_A_LEASE = 3


class Supervisor:
    def __init__(self) -> None:
        self._running: dict[str, tuple[Any, Callable[[], None], float]] = {}
        self._seen_stopped: Counter[psutil.Process] = Counter()

    def __enter__(self) -> "Supervisor":
        _on_signals(self._leave)
        return self

    def __exit__(self, *_: object) -> None:
        _on_signals(signal.SIG_DFL)  # a second signal ends this process now, and the others with it
        processes = [process for process, *_ in self._running.values()]
        for process in processes:
            process.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        for process in processes:
            process.join(max(deadline - time.monotonic(), 0))
        for child in psutil.Process().children():  # those that would not stop, and any that help to compile
            with suppress(psutil.Error):
                child.kill()

    def _leave(self, *_: object) -> None:
        # An exception raised here could land in one of the compiler's callbacks, which swallow them.
        self.__exit__()
        os._exit(0)

    def start(self, name: str, function: Callable[[], None]) -> None:
        gc.freeze()  # the child's collector then never pauses to walk, and so copy, all that is loaded
        process = multiprocessing.get_context("fork").Process(target=_run, args=(name, function), name=name)
        process.start()
        self._running[name] = process, function, time.monotonic()

    def watch(self) -> None:
        """Replace each process that ends or stays frozen, until a signal comes."""
        next_look = 0.0
        while True:
            if time.monotonic() > next_look:
                next_look = time.monotonic() + settings().lease_seconds / LOOKS_IN_A_LEASE
                self._end_the_frozen()
            # A dead process's own children can hold its sentinel open, hence the timeout.
            wait([process.sentinel for process, *_ in self._running.values()], timeout=0.5)
            for name, (process, function, started) in list(self._running.items()):
                if not process.is_alive():
                    time.sleep(max(started + SHORTEST_LIFE_SECONDS - time.monotonic(), 0.1))
                    log.warning("The %s process ended with code %s, and is replaced", name, process.exitcode)
                    self.start(name, function)

    def _end_the_frozen(self) -> None:
        """Looks are counted rather than seconds, so a pause of the whole service harms nothing."""
        before, self._seen_stopped = self._seen_stopped, Counter()
        # One whose parent has been ended is no descendant any more, and would stay stopped for ever.
        for process in {*psutil.Process().children(recursive=True), *before}:
            with suppress(psutil.Error):
                if process.is_running() and process.status() == psutil.STATUS_STOPPED:
                    self._seen_stopped[process] = before[process] + 1
                    if before[process] >= LOOKS_IN_A_LEASE:
                        log.warning(
                            "Process %d has been stopped for a whole lease, and is ended", process.pid
                        )
                        process.kill()


def _on_signals(handler: Any) -> None:
    signal.signal(signal.SIGTERM, handler)
    signal.signal(signal.SIGINT, handler)


def _run(name: str, function: Callable[[], None]) -> None:
    _on_signals(signal.SIG_DFL)
    end_with_parent()
    with logs.about(process=name):
        try:
            function()
        except Exception:
            log.exception("Unexpected failure")
            raise SystemExit(1) from None
