"""The processes behind the API: Celery workers for steps and for webhooks, and the sweeper."""

from collections.abc import Callable
from functools import partial

from orienteer import learning, partitions
from orienteer.store import storage
from orienteer.worker import phases, sweeper, webhooks


def warm_up() -> None:
    """Compile or load every kernel, so that no job has to."""
    learning.warm_up()
    partitions.warm_up()
    storage.import_driver()


def processes(name: str, concurrency: int) -> dict[str, Callable[[], None]]:
    """What a worker consists of. Each function runs in a process of its own until it is told to stop."""
    return {
        **{f"steps-{number + 1}": partial(phases.consume, name) for number in range(concurrency)},
        "express": partial(phases.run_express_lane, name, concurrency),
        "webhooks": webhooks.consume,
        "sweeper": partial(sweeper.run, name, concurrency),
    }
