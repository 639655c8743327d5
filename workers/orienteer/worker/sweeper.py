"""Does what is due by the clock, and makes up for lost messages. Any number of sweepers may run at once."""

import time
from collections.abc import Callable
from functools import partial

from orienteer.jobs import broker, deliveries, health, questions, retention, steps, trash
from orienteer.jobs.settings import settings
from orienteer.worker import shutdown
from orienteer.worker.consumer import attempt

TICK_SECONDS = 0.25


def run(worker: str, concurrency: int) -> None:
    shutdown.listen()
    periods: dict[Callable[[], object], float] = {
        partial(health.beat, worker): settings().lease_seconds / 4,
        steps.reclaim_lost: 0.5,
        questions.expire_overdue: 0.5,
        partial(_wake_workers, concurrency): TICK_SECONDS,
        trash.empty: 2,
        retention.apply: 5,
    }
    due = dict.fromkeys(periods, 0.0)
    with shutdown.postponed():
        while not shutdown.requested():
            for chore, period in periods.items():
                if time.monotonic() >= due[chore]:
                    due[chore] = time.monotonic() + period
                    attempt(chore)
            time.sleep(TICK_SECONDS)
        health.sign_off(worker)


def _wake_workers(concurrency: int) -> None:
    if ready := steps.count_ready(concurrency):
        broker.wake(broker.STEPS, ready)
    if due := deliveries.count_due(deliveries.MOST_SENDING_FOR_A_TENANT):
        broker.wake(broker.WEBHOOKS, due)
