"""Spreads calls to serial, GIL-free kernels over threads.

Numba's own threading layers are avoided: OpenMP dies after a fork, and workqueue aborts on two callers.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from orienteer.progress import Progress

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

Signal = NDArray[np.float64]
"""How a running kernel and its caller talk: it writes its share done at DONE, and returns once STOP is set.
"""
DONE, STOP = 0, 1


def thread_count() -> int:
    """`ORIENTEER_THREADS`, or else the cores that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(os.environ.get("ORIENTEER_THREADS") or cores or 1)


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, thread_name_prefix="kernel")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a forked child inherits no threads


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


_serial = ContextVar("serial", default=False)


@contextmanager
def serial_blas() -> Iterator[None]:
    """BLAS's own threads spin long after each product, on the cores that kernels and other workers need."""
    if _serial.get():
        yield
        return
    token = _serial.set(True)
    try:
        with _libraries().limit(limits=1, user_api="blas"):
            yield
    finally:
        _serial.reset(token)


def parallel_map(function: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
    """`function` of each item, in order. `function` must not call `parallel_map` itself."""
    work = list(items)
    threads = thread_count()
    if threads == 1 or len(work) <= 1:
        return [function(item) for item in work]
    return list(_pool(threads).map(function, work))


def run_watched(
    task: Callable[[int, Signal], object], parts: int, progress: Progress, brief: bool = False
) -> None:
    """Run `task(part, signal)` for each part, reporting progress, and stop them all if that raises.

    If the task is `brief`, the caller takes a part itself. That saves waking two threads, but meanwhile it
    can neither report nor be interrupted.
    """
    signals = np.zeros((parts, 16))  # rows far enough apart not to share a cache line
    threads = thread_count()
    own = 0 if not brief else parts if threads == 1 else 1
    futures = [_pool(threads).submit(task, part, signals[part]) for part in range(own, parts)]
    try:
        for part in range(own):
            task(part, signals[part])
        while not brief and wait(futures, timeout=0.1).not_done:
            progress(float(signals[:, DONE].mean()))
    except BaseException:
        signals[:, STOP] = 1
        wait(futures)
        raise
    for future in futures:
        future.result()
    progress(1.0)
