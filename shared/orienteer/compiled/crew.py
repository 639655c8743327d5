"""Compiles on every core. Numba compiles one kernel at a time in a process, so others are started to help."""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from orienteer.compiled.cache import cache_folder
from orienteer.compiled.kernels import Kinds, announce
from orienteer.threads import thread_count

MOST_HELPERS = 3
"""Each takes a second to start, and some 300 MB."""


class Job(NamedTuple):
    """A kernel, and the types of the arguments for which it is wanted."""

    kernel: Any
    kinds: Kinds


def compile_together(jobs: Sequence[Job]) -> None:
    """Compile or load them all. The longest should come first."""
    missing = [job for job in jobs if not job.kernel.dispatcher.is_cached(job.kinds)]
    helpers = [_helper(missing) for _ in range(min(thread_count(), len(missing), MOST_HELPERS + 1) - 1)]
    try:
        _compile_unclaimed(missing)
        for job in jobs:  # this waits for what others are at, and does whatever they failed to
            job.kernel.load(job.kinds)
    finally:
        for helper in helpers:
            helper.kill()
            helper.wait()


def _helper(jobs: Sequence[Job]) -> subprocess.Popen[bytes]:
    environment = os.environ | {
        "ORIENTEER_KERNEL_CACHE": str(cache_folder()),
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
    }
    command = [sys.executable, "-P", "-c", f"import {__name__} as crew; crew.assist()"]
    helper = subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
    assert helper.stdin
    with suppress(BrokenPipeError), helper.stdin:
        pickle.dump(jobs, helper.stdin)
    return helper


def assist() -> None:
    """What a helping process does."""
    _compile_unclaimed(pickle.load(sys.stdin.buffer))


def _compile_unclaimed(jobs: Sequence[Job]) -> None:
    for job in jobs:
        announce()
        with suppress(TimeoutError):
            job.kernel.dispatcher.compile_if_missing(job.kinds, wait=False)
