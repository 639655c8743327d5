"""Runs the heavy part of a request in another process, so that it can neither block nor crash the API."""

import atexit
import multiprocessing
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import ParamSpec, TypeVar

from orienteer.errors import InputError
from orienteer.runtime import logs
from orienteer.runtime.concurrency import ConcurrencyLimit
from orienteer.runtime.errors import Busy
from orienteer.runtime.sandbox import OutOfMemory, OutOfTime, Sandbox
from orienteer.runtime.settings import settings

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

PROCESSES = 4
MOST_FOR_A_TENANT = 3
QUEUE_SECONDS = 30

# The API has threads, so its children are forked by a server that has none.
_sandboxes = [Sandbox("forkserver") for _ in range(PROCESSES)]
_idle = list(_sandboxes)
_in_use: Counter[str] = Counter()
_changed = threading.Condition()
_limit = ConcurrencyLimit("heavy requests", total=128, each=64)


def offload(function: Callable[Arguments, Value], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
    """The value of a module-level function, worked out within the limits on a request's time and memory."""
    seconds, megabytes = settings().request_seconds, settings().request_memory_mb
    try:
        with _sandbox_for(logs.context.get({}).get("tenant", "")) as sandbox:
            return sandbox.run(partial(function, *args, **kwargs), seconds, megabytes)
    except OutOfTime:
        raise InputError(f"This request needs more than the limit of {seconds:g} seconds.") from None
    except OutOfMemory:
        raise InputError(f"This request needs more than the limit of {megabytes:,} MB of memory.") from None


@contextmanager
def _sandbox_for(tenant: str) -> Iterator[Sandbox]:
    def available() -> bool:
        return bool(_idle) and _in_use[tenant] < MOST_FOR_A_TENANT

    with _limit.taken(tenant):
        with _changed:
            if not _changed.wait_for(available, QUEUE_SECONDS):
                raise Busy("The service is busy with other heavy requests. Try again shortly.")
            sandbox = _idle.pop()  # the one used last, so that the others start only when they are needed
            _in_use[tenant] += 1
        try:
            yield sandbox
        finally:
            with _changed:
                _idle.append(sandbox)
                _in_use[tenant] -= 1
                _changed.notify_all()


def start(modules: list[str]) -> None:
    """Start the first process now, and have `modules` imported in every one."""
    multiprocessing.set_forkserver_preload(modules)
    _sandboxes[-1].start()


@atexit.register
def stop() -> None:
    for sandbox in _sandboxes:
        sandbox.stop()
