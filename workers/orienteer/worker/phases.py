"""Runs the steps of jobs: one Celery task for each phase, or for each part of one.

The computing is done in a sandbox. This process stays free to renew the lease, enforce the limits and say
why a job died.
"""

import json
import logging
import time
from contextlib import suppress
from functools import partial

from orienteer.errors import InputError
from orienteer.jobs import broker, steps
from orienteer.jobs.kinds import KINDS
from orienteer.jobs.kinds.work import Outcome, Work
from orienteer.runtime import logs, sandbox
from orienteer.runtime.errors import NotFound, Unavailable
from orienteer.runtime.settings import settings
from orienteer.store import storage
from orienteer.worker import shutdown
from orienteer.worker.consumer import attempt, consume_queue

log = logging.getLogger(__name__)

RENEW_SECONDS = 0.4
EXPRESS_AFTER_SECONDS = 1.0
EXPRESS_STEP_SECONDS = 5.0

_sandbox = sandbox.Sandbox("fork")  # the child inherits the loaded kernels


class _Stopping(Exception):
    pass


def consume(worker: str) -> None:
    _sandbox.start()

    def run_next() -> None:
        if lease := steps.claim(worker):
            _run(lease)

    consume_queue(broker.STEPS, run_next)


def run_express_lane(worker: str, concurrency: int) -> None:
    """While long steps fill every slot of this worker, run short ones beside them."""
    shutdown.listen()

    def run_while_blocked() -> None:
        while (
            not shutdown.requested()
            and steps.count_running(worker, EXPRESS_AFTER_SECONDS) >= concurrency
            and (lease := steps.claim(worker, express=True))
        ):
            _run(lease, express=True)

    while True:
        attempt(run_while_blocked)
        time.sleep(0.2)


def _run(lease: steps.Lease, express: bool = False) -> None:
    with logs.about(job_id=lease.work.job_id, phase=lease.work.phase):
        started = time.monotonic()
        with suppress(steps.LeaseLost):
            _compute_and_record(lease, express and lease.seconds_left > EXPRESS_STEP_SECONDS)
        facts = {"part": lease.work.part, "seconds": round(time.monotonic() - started, 4)}
        log.info("step.ended", extra={"facts": facts})
    if steps.count_ready(1):
        broker.wake(broker.STEPS)


def _compute_and_record(lease: steps.Lease, on_trial: bool) -> None:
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
        outcome = _sandbox.run(compute, seconds, limits.job_memory_mb, watch)
    except _Stopping:
        steps.give_back(lease)
    except InputError as error:
        steps.fail(lease, str(error))
    except sandbox.OutOfTime:
        if on_trial:
            steps.give_back(lease, long=True)
        else:
            steps.fail(
                lease,
                f"The job passed its time limit of {limits.job_seconds:g} seconds in the {phase} phase.",
            )
    except sandbox.OutOfMemory:
        steps.fail(
            lease, f"The job passed its memory limit of {limits.job_memory_mb:,} MB in the {phase} phase."
        )
    except sandbox.Crashed as error:
        log.exception("step.crashed")
        steps.crashed(lease, str(error))
    except NotFound as error:
        steps.start_over(lease, str(error))
    except Unavailable as error:
        log.warning("step.interrupted", exc_info=True)
        steps.interrupted(lease, str(error))
    else:
        steps.complete(lease, outcome)


def _compute(work: Work, output_file: str) -> Outcome | None:
    output = KINDS[work.request["kind"]].run(work, sandbox.report)
    if isinstance(output, Outcome):
        json.dumps(output.result, allow_nan=False)  # fail here, and not each time it is stored or served
        return output
    storage.write_draft(output_file, output)
    return None
