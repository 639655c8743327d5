"""The Celery workers that `orienteer worker` runs, each in a process of its own and for one queue."""

from orienteer.jobs.queueing import broker
from orienteer.runtime.settings import settings
from orienteer.worker import phases, shutdown, tasks


def run_steps(worker: str, part: str, queue: str) -> None:
    """Run one step at a time. A busy solo worker reserves nothing, which leaves a message to an idle one."""
    if queue == broker.STEPS:
        phases.own_sandbox().start()
    elif not settings().broker_url:  # an express step has waited for a second already
        broker.celery_app().conf.broker_transport_options["polling_interval"] = 0.05
    _consume(worker, part, queue, pool_cls="solo", concurrency=1)


def run_webhooks(worker: str, threads: int) -> None:
    _consume(worker, "webhooks", broker.WEBHOOKS, pool_cls="threads", concurrency=threads)


def _consume(worker: str, part: str, queue: str, **pool: object) -> None:
    shutdown.listen()
    app = broker.celery_app()
    app.set_default()  # where a pool's threads look tasks up
    tasks.register(app, worker)
    app.conf.worker_disable_prefetch = False  # neither kind of pool here reserves what it cannot run
    app.WorkController(
        hostname=f"{part}@{worker}",
        queues=[queue],
        # The event loop would hold back a solo worker's events and heartbeats until its task had ended.
        use_eventloop=False,
        without_heartbeat=not settings().broker_url,
        without_mingle=True,
        without_gossip=True,
        **pool,
    ).start()
