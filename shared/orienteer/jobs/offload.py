"""Runs the heavy part of a request in another process, so that it can neither block nor crash the API."""

import multiprocessing
import queue
from collections.abc import Callable
from functools import partial
from typing import ParamSpec, TypeVar

from orienteer.errors import InputError
from orienteer.jobs.errors import Busy
from orienteer.jobs.sandbox import OutOfMemory, OutOfTime, Sandbox
from orienteer.jobs.settings import settings

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

PROCESSES = 4
QUEUE_SECONDS = 30

# The API has threads, so its children are forked by a server that has none.
_sandboxes = [Sandbox("forkserver") for _ in range(PROCESSES)]
_idle: queue.LifoQueue[Sandbox] = queue.LifoQueue()
for _sandbox in _sandboxes:
    _idle.put(_sandbox)


def offload(function: Callable[Arguments, Value], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
    """The value of a module-level function, worked out within the limits on a request's time and memory."""
    seconds, megabytes = settings().request_seconds, settings().request_memory_mb
    try:
        sandbox = _idle.get(timeout=QUEUE_SECONDS)
    except queue.Empty:
        raise Busy("The service is busy with other heavy requests. Try again shortly.") from None
    try:
        return sandbox.run(partial(function, *args, **kwargs), seconds, megabytes)
    except OutOfTime:
        raise InputError(f"This request needs more than the limit of {seconds:g} seconds.") from None
    except OutOfMemory:
        raise InputError(f"This request needs more than the limit of {megabytes:,} MB of memory.") from None
    finally:
        _idle.put(sandbox)


def start(modules: list[str]) -> None:
    """Start the first process now, and have `modules` imported in every one."""
    multiprocessing.set_forkserver_preload(modules)
    _sandboxes[-1].start()


def stop() -> None:
    for sandbox in _sandboxes:
        sandbox.stop()
