"""The app for Celery's own commands, such as `celery -A orienteer.worker worker` and `... events`.

A worker that is started in this way gets a sweeper beside it, as `orienteer worker` has.
"""

import logging
import multiprocessing
from collections.abc import Callable
from functools import partial
from typing import Any

from celery import signals

from orienteer.jobs.queueing import broker, presence
from orienteer.runtime import logs
from orienteer.runtime.sandbox import end_with_parent
from orienteer.runtime.supervisor import Supervisor
from orienteer.store import migrations, storage
from orienteer.store.database import when_available
from orienteer.worker import phases, sweeper, tasks, warm_up

_name = presence.own_name()
_sweepers: list[Any] = []

app = broker.celery_app()
tasks.register(app, _name)


@signals.setup_logging.connect
def _log_as_the_service_does(loglevel: int | None, **_: object) -> None:
    logs.configure()
    logging.getLogger("celery").setLevel(loglevel or logging.WARNING)


@signals.celeryd_after_setup.connect
def _prepare(instance: Any, **_: object) -> None:
    """Runs before the pool is forked, so that its processes inherit the loaded kernels."""
    consumed = [queue for queue in (broker.STEPS, broker.EXPRESS) if queue in app.amqp.queues.consume_from]
    slots = dict.fromkeys(consumed[:1], instance.concurrency)  # one pool serves both
    try:
        storage.import_driver()
        when_available(migrations.migrate)
        if slots:
            warm_up()
    except Exception as error:  # Celery would log it, and go on with a worker that can do nothing
        raise SystemExit(str(error)) from error
    keep_sweeping = partial(_supervise, partial(sweeper.run, _name, slots))
    _sweepers.append(multiprocessing.get_context("fork").Process(target=keep_sweeping))
    _sweepers[-1].start()


@signals.worker_process_init.connect
def _allow_a_sandbox(**_: object) -> None:
    multiprocessing.current_process().daemon = False  # a daemon may have no children


@signals.worker_process_shutdown.connect
def _stop_the_sandbox(**_: object) -> None:
    phases.own_sandbox().stop()


@signals.worker_shutting_down.connect
@signals.worker_shutdown.connect
def _sign_off(**_: object) -> None:
    while _sweepers:
        _sweepers.pop().terminate()


def _supervise(sweep: Callable[[], None]) -> None:
    end_with_parent()
    with Supervisor() as supervisor:
        supervisor.start("sweeper", sweep)
        supervisor.watch()
