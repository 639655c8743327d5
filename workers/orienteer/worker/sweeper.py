"""Does what is due by the clock, and makes up for lost messages. Any number of sweepers may run at once."""

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from orienteer.jobs import retention
from orienteer.jobs.experts import questions
from orienteer.jobs.queueing import broker, dispatch, presence, steps
from orienteer.jobs.webhooks import deliveries
from orienteer.runtime.errors import Unavailable
from orienteer.runtime.settings import settings
from orienteer.store import reserve, trash
from orienteer.worker import shutdown

TICK_SECONDS = 0.25

Chores = dict[Callable[[], object], float]
"""Each with the seconds from one run to the next."""


def run(worker: str, slots: Mapping[str, int]) -> None:
    shutdown.listen()
    # Each group has a thread, so that slow storage, a silent broker or a locked row holds up no other.
    groups: list[Chores] = [
        {trash.empty: 2, retention.apply: 2, reserve.keep: 2, presence.forget_the_lost: 600},
        {steps.reclaim_lost: 0.5, dispatch.catch_up: TICK_SECONDS, _wake_senders: TICK_SECONDS},
        {questions.expire_overdue: 0.5},
    ]
    with shutdown.postponed():
        beat = partial(presence.beat, worker, slots)
        shutdown.attempt(beat)
        for chores in groups:
            threading.Thread(target=_repeat, args=(chores,), daemon=True).start()
        _repeat({beat: settings().lease_seconds / 4})
        with suppress(Unavailable):
            presence.sign_off(worker)


def _repeat(chores: Chores) -> None:
    due = dict.fromkeys(chores, 0.0)
    while not shutdown.requested():
        for chore, period in chores.items():
            if time.monotonic() >= due[chore]:
                due[chore] = time.monotonic() + period
                shutdown.attempt(chore)
        time.sleep(TICK_SECONDS)


def _wake_senders() -> None:
    if due := deliveries.count_due(deliveries.MOST_SENDING_FOR_A_TENANT):
        broker.wake_senders(due)
