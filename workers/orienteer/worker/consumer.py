"""Runs a Celery worker for one queue in this process."""

import logging
from collections.abc import Callable

from orienteer.jobs.broker import celery_app
from orienteer.runtime.errors import Unavailable
from orienteer.worker import shutdown

log = logging.getLogger(__name__)


def consume_queue(queue: str, work: Callable[[], object], threads: int = 0) -> None:
    """Call `work` for each message, one at a time or on a pool of `threads`."""
    shutdown.listen()
    app = celery_app()
    app.set_default()  # where the pool's threads look the task up

    @app.task(name=queue, shared=False)
    def task() -> None:
        attempt(work)

    # A busy solo worker reserves nothing, which leaves the next message to an idle one.
    pool = {"pool_cls": "threads", "concurrency": threads, "prefetch_multiplier": 0} if threads else {}
    options = {"pool_cls": "solo", "concurrency": 1, "prefetch_multiplier": 1} | pool
    app.WorkController(queues=[queue], without_heartbeat=True, **options).start()


def attempt(work: Callable[[], object]) -> None:
    """Run `work` to its end, unless the process is stopping. The sweeper makes up for a failure."""
    with shutdown.postponed():
        try:
            if not shutdown.requested():
                work()
        except Unavailable as error:
            log.warning("%s (%s)", error, error.__cause__)
        except Exception:
            log.exception("Unexpected failure")
