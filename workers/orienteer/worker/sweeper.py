"""Does what is due by the clock, and makes up for lost messages. Any number of sweepers may run at once."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from orienteer.jobs import broker, health, retention, steps
from orienteer.jobs.experts import questions
from orienteer.jobs.webhooks import deliveries
from orienteer.runtime.errors import Unavailable
from orienteer.runtime.settings import settings
from orienteer.store import trash
from orienteer.worker import shutdown
from orienteer.worker.consumer import attempt

TICK_SECONDS = 0.25


def run(worker: str, concurrency: int) -> None:
    shutdown.listen()
    # Storage that is slow to answer must not hold up leases and heartbeats.
    threading.Thread(target=_repeat, args=({trash.empty: 2, retention.apply: 2},), daemon=True).start()
    with shutdown.postponed():
        _repeat(
            {
                partial(health.beat, worker): settings().lease_seconds / 4,
                steps.reclaim_lost: 0.5,
                questions.expire_overdue: 0.5,
                partial(_wake_workers, concurrency): TICK_SECONDS,
            }
        )
        with suppress(Unavailable):
            health.sign_off(worker)


def _repeat(periods: dict[Callable[[], object], float]) -> None:
    due = dict.fromkeys(periods, 0.0)
    while not shutdown.requested():
        for chore, period in periods.items():
            if time.monotonic() >= due[chore]:
                due[chore] = time.monotonic() + period
                attempt(chore)
        time.sleep(TICK_SECONDS)


def _wake_workers(concurrency: int) -> None:
    if ready := steps.count_ready(concurrency):
        broker.wake(broker.STEPS, ready)
    if due := deliveries.count_due(deliveries.MOST_SENDING_FOR_A_TENANT):
        broker.wake(broker.WEBHOOKS, due)
