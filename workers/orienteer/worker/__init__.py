"""The processes behind the API: Celery workers for steps and for webhooks, and the sweeper.

`orienteer worker` runs them all under one supervisor. `celery -A orienteer.worker worker` finds `celery.py`.
"""

from collections.abc import Callable
from functools import partial

from orienteer import learning, partitions
from orienteer.jobs.queueing import broker
from orienteer.worker import consumer, sweeper, webhooks


def warm_up() -> None:
    """Compile or load every kernel, so that no job has to."""
    learning.warm_up()
    partitions.warm_up()


def processes(name: str, concurrency: int) -> dict[str, Callable[[], None]]:
    """What a worker consists of. Each function runs in a process of its own until it is told to stop."""
    queues = {f"steps-{number + 1}": broker.STEPS for number in range(concurrency)} | {
        "express": broker.EXPRESS
    }
    return {
        **{part: partial(consumer.run_steps, name, part, queue) for part, queue in queues.items()},
        "webhooks": partial(consumer.run_webhooks, name, webhooks.SENDERS),
        "sweeper": partial(sweeper.run, name, {broker.STEPS: concurrency, broker.EXPRESS: 1}),
    }
