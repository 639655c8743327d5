"""The Celery app. A message only wakes a worker, which then asks the database what to do.

So a lost message costs a moment, until the sweeper sends another, and a duplicate finds nothing to do.
"""

import logging
import os
import time
from functools import cache

from celery import Celery
from sqlalchemy.orm import Session

from orienteer.runtime.settings import settings
from orienteer.store.database import after_commit

log = logging.getLogger(__name__)

STEPS = "orienteer-steps"
WEBHOOKS = "orienteer-webhooks"
"""Each names a queue and the one task that it carries."""

# A worker that finishes sends the next message itself, so a long backlog needs no more than this.
MOST_WAITING = 64
PAUSE_AFTER_FAILURE = 2.0

_paused_until = 0.0


@cache
def celery_app() -> Celery:
    app = Celery("orienteer", fixups=[])
    app.conf.update(
        accept_content=["json"],
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_timeout=2,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        worker_enable_remote_control=False,
    )
    if settings().broker_url:
        app.conf.broker_url = settings().broker_url
        app.conf.broker_transport_options = {
            "socket_connect_timeout": 2,
            "socket_timeout": 5,
            "socket_keepalive": True,
        }
    else:
        folder = str(settings().folder("broker"))
        app.conf.broker_url = "filesystem://localhost"
        app.conf.broker_transport = "orienteer.jobs.folder_broker:Transport"
        app.conf.broker_transport_options = {
            "data_folder_in": folder,
            "data_folder_out": folder,
            "polling_interval": 0.01,
        }
    return app


os.register_at_fork(after_in_child=celery_app.cache_clear)


def wake(queue: str, count: int = 1) -> None:
    """Wake up to `count` workers. Failure is only logged: the work is in the database already."""
    global _paused_until
    if time.monotonic() < _paused_until:
        return
    try:
        with celery_app().producer_or_acquire() as producer:
            producer.connection.ensure_connection(max_retries=0)
            waiting = producer.channel.queue_declare(queue, durable=True, auto_delete=False).message_count
            for _ in range(min(count, MOST_WAITING - waiting)):
                celery_app().send_task(queue, queue=queue, producer=producer, retry=False)
    except Exception as error:  # each broker has its own family of errors
        _paused_until = time.monotonic() + PAUSE_AFTER_FAILURE
        log.warning("The broker took no message: %s", error)


def wake_after_commit(db: Session, queue: str, count: int = 1) -> None:
    if queue not in db.info:
        after_commit(db, lambda: wake(queue, db.info[queue]))
    db.info[queue] = db.info.get(queue, 0) + count


def check() -> None:
    """Raise unless the broker answers."""
    with celery_app().connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
        connection.default_channel.queue_declare(STEPS, durable=True, auto_delete=False)
