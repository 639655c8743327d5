"""Runs one step of a job: a phase, or a part of one.

The computing is done in a sandbox. This process stays free to renew the lease, enforce the limits and say
why a job died.
"""

import json
import logging
import threading
import time
from contextlib import suppress
from functools import partial

from orienteer.errors import InputError
from orienteer.jobs.kinds import KINDS
from orienteer.jobs.kinds.work import Outcome, Work
from orienteer.jobs.queueing import broker, steps
from orienteer.runtime import sandbox
from orienteer.runtime.errors import NotFound, Unavailable
from orienteer.runtime.settings import settings
from orienteer.store import storage
from orienteer.worker import shutdown

log = logging.getLogger(__name__)

RENEW_SECONDS = 0.4
EXPRESS_STEP_SECONDS = 5.0

_of_this_thread = threading.local()


class StepFailed(Exception):
    """Marks the Celery task as failed. Whether the step is tried again is up to the database."""


class _Stopping(Exception):
    pass


def own_sandbox() -> sandbox.Sandbox:
    if not hasattr(_of_this_thread, "sandbox"):
        _of_this_thread.sandbox = sandbox.Sandbox("fork")  # the child inherits the loaded kernels
    return _of_this_thread.sandbox


def run(job_id: str, step_id: str, queue: str, worker: str) -> str:
    """Returns what became of the step: done, skipped, handed back or superseded. Raises StepFailed."""
    started = time.monotonic()
    try:
        lease = None if shutdown.requested() else steps.take(job_id, step_id, queue, worker)
        if lease is None:
            return "skipped"
        outcome = "failed"
        try:
            on_trial = queue == broker.EXPRESS and lease.seconds_left > EXPRESS_STEP_SECONDS
            outcome = _compute_and_record(lease, on_trial)
        except steps.LeaseLost:
            outcome = "superseded"
        finally:
            seconds = round(time.monotonic() - started, 4)
            facts = {"part": lease.work.part, "outcome": outcome, "seconds": seconds}
            log.info("step.ended", extra={"facts": facts})
        return outcome
    except Unavailable as error:  # the step comes round again when its message or its lease counts as lost
        log.warning("%s (%s)", error, error.reason)
        raise StepFailed(str(error)) from None


def _compute_and_record(lease: steps.Lease, on_trial: bool) -> str:
    limits, phase = settings(), lease.work.phase
    renewed = time.monotonic()

    def watch(done: float) -> None:
        nonlocal renewed
        if shutdown.overdue():
            raise _Stopping
        if time.monotonic() > renewed + RENEW_SECONDS:
            with suppress(Unavailable):  # the database may be back before the work is done
                steps.renew(lease, done)
            renewed = time.monotonic()

    seconds = EXPRESS_STEP_SECONDS if on_trial else lease.seconds_left
    try:
        compute = partial(_compute, lease.work, lease.output_file)
        outcome = own_sandbox().run(compute, seconds, limits.job_memory_mb, watch)
    except _Stopping:
        steps.give_back(lease)
        return "handed back"
    except sandbox.OutOfTime:
        if on_trial:
            steps.give_back(lease, long=True)
            return "handed back"
        settle = steps.fail
        reason = f"The job passed its time limit of {limits.job_seconds:g} seconds in the {phase} phase."
    except sandbox.OutOfMemory:
        settle = steps.fail
        reason = f"The job passed its memory limit of {limits.job_memory_mb:,} MB in the {phase} phase."
    except InputError as error:
        settle, reason = steps.fail, str(error)
    except sandbox.Crashed as error:
        log.exception("step.crashed")
        settle, reason = steps.crashed, f"The {phase} phase crashed: {error}."
    except NotFound as error:
        settle, reason = steps.start_over, str(error)
    except Unavailable as error:
        log.warning("step.interrupted", exc_info=True)
        settle, reason = steps.interrupted, str(error)
    else:
        steps.complete(lease, outcome)
        return "done"
    settle(lease, reason)
    raise StepFailed(reason)


def _compute(work: Work, output_file: str) -> Outcome | None:
    output = KINDS[work.request["kind"]].run(work, sandbox.report)
    if isinstance(output, Outcome):
        json.dumps(output.result, allow_nan=False)  # fail here, and not each time it is stored or served
        return output
    storage.write_draft(output_file, output)
    return None
