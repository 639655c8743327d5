"""The Celery app, built from the settings, and the sending of its messages.

A message names work that the database already holds. So a lost message costs a moment, until the sweeper
sends another, and a duplicate finds nothing to do.
"""

import logging
import os
import ssl
import time
from collections.abc import Callable, Mapping
from functools import cache
from typing import TypeVar
from urllib.parse import parse_qsl, urlsplit

from celery import Celery
from kombu.entity import Queue
from kombu.messaging import Producer
from sqlalchemy.orm import Session

from orienteer.errors import InputError
from orienteer.runtime.settings import settings
from orienteer.store.database import after_commit

log = logging.getLogger(__name__)

Value = TypeVar("Value")

STEPS = "orienteer-steps"
EXPRESS = "orienteer-express"
WEBHOOKS = "orienteer-webhooks"

SEND_WEBHOOKS = "orienteer.send_webhooks"
# A sender goes on until no webhook is due, so a long backlog needs no more messages than this.
MOST_WAITING = 64
PAUSE_AFTER_FAILURE = 2.0

# Celery lets these override an app's settings, and on a shared platform they are often meant for another app.
_FOREIGN_VARIABLES = (
    "CELERY_BROKER_URL",
    "CELERY_BROKER_READ_URL",
    "CELERY_BROKER_WRITE_URL",
    "CELERY_RESULT_BACKEND",
    "CELERY_CONFIG_MODULE",
)

_SENTINEL_WITH_TLS = "rediss+sentinel"

_paused_until = 0.0


def task_name(phase: str) -> str:
    return f"orienteer.{phase}"


@cache
def celery_app() -> Celery:
    """Raises InputError if the broker's settings cannot be right."""
    for name in _FOREIGN_VARIABLES:
        if os.environ.pop(name, None) not in (None, "", settings().broker_url):
            log.warning("%s is ignored. Orienteer's broker is set by ORIENTEER_BROKER_URL.", name)
    app = Celery("orienteer", fixups=[])
    app.conf.update(
        accept_content=["json"],
        task_queues=[Queue(name, routing_key=name) for name in (STEPS, EXPRESS, WEBHOOKS)],
        task_default_queue=STEPS,
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_timeout=2,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        # Under a limit, a message whose acknowledgement was lost would take up its place for ever.
        worker_prefetch_multiplier=0,
        **(_redis_options(settings().broker_url) if settings().broker_url else _folder_options()),
    )
    return app


def send(task: str, queue: str, arguments: Mapping[str, object]) -> None:
    send_task = celery_app().send_task
    _try(lambda producer: send_task(task, kwargs=arguments, queue=queue, producer=producer, retry=False))


def count_waiting(queue: str) -> int | None:
    """How many messages no worker has taken yet. None if the broker does not answer."""
    state = _try(lambda producer: producer.channel.queue_declare(queue, durable=True, auto_delete=False))
    return state.message_count if state else None


def wake_senders(count: int) -> None:
    """Have up to `count` more threads send the webhooks that are due."""
    for _ in range(min(count, MOST_WAITING - (count_waiting(WEBHOOKS) or 0))):
        send(SEND_WEBHOOKS, WEBHOOKS, {})


def wake_sender_after_commit(db: Session) -> None:
    if WEBHOOKS not in db.info:
        after_commit(db, lambda: wake_senders(db.info[WEBHOOKS]))
    db.info[WEBHOOKS] = db.info.get(WEBHOOKS, 0) + 1


def check() -> None:
    """Raise unless the broker answers."""
    with celery_app().connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
        connection.default_channel.queue_declare(STEPS, durable=True, auto_delete=False)


def _try(call: Callable[[Producer], Value]) -> Value | None:
    """None while the broker is away. A failure is only logged: the work is in the database already."""
    global _paused_until
    if time.monotonic() < _paused_until:
        return None
    try:
        with celery_app().producer_or_acquire() as producer:
            producer.connection.ensure_connection(max_retries=0)
            return call(producer)
    except Exception as error:  # each broker has its own family of errors
        _paused_until = time.monotonic() + PAUSE_AFTER_FAILURE
        log.warning("The broker took no message: %s", error)
        return None


def _folder_options() -> dict[str, object]:
    folder = str(settings().folder("broker"))
    return {
        "broker_url": "filesystem://localhost",
        "broker_transport": "orienteer.jobs.queueing.folder_broker:Transport",
        "broker_transport_options": {
            "data_folder_in": folder,
            "data_folder_out": folder,
            "polling_interval": 0.01,
        },
        "worker_enable_remote_control": False,  # it needs broadcasts, as events do
    }


def _redis_options(url: str) -> dict[str, object]:
    transport: dict[str, object] = {
        "socket_connect_timeout": 2,
        "socket_timeout": 5,
        "socket_keepalive": True,
    }
    options = {
        "broker_url": url,
        "broker_transport_options": transport,
        "worker_send_task_events": True,
        "worker_disable_prefetch": True,  # a reserved message would wait behind a long step
    }
    schemes = {_checked_scheme(each) for each in url.split(";")}
    tls: dict[str, object] = {}
    if schemes & {"rediss", _SENTINEL_WITH_TLS}:
        # Kombu verifies nothing by default, and a URL's own TLS options would replace ours, not add to them.
        places, queries = zip(*(each.partition("?")[::2] for each in url.split(";")), strict=True)
        options["broker_url"] = ";".join(places).replace(f"{_SENTINEL_WITH_TLS}://", "sentinel://")
        options["broker_use_ssl"] = tls = _tls_options(dict(parse_qsl("&".join(queries))))
    if schemes & {"sentinel", _SENTINEL_WITH_TLS}:
        if not settings().sentinel_master:
            raise InputError("A Sentinel broker needs ORIENTEER_SENTINEL_MASTER, the name of its master.")
        for_sentinels = transport | {"password": settings().sentinel_password or None, "ssl": bool(tls)} | tls
        transport |= {"master_name": settings().sentinel_master, "sentinel_kwargs": for_sentinels}
    return options


def _tls_options(query: dict[str, str]) -> dict[str, object]:
    lax = query.get("ssl_cert_reqs", "").lower().endswith("none")
    return {name: value for name, value in query.items() if name.startswith("ssl_")} | {
        "ssl_cert_reqs": ssl.CERT_NONE if lax else ssl.CERT_REQUIRED,
        "ssl_check_hostname": query.get("ssl_check_hostname", "").lower() != "false" and not lax,
    }


def _checked_scheme(url: str) -> str:
    """No message quotes the URL. Where it is malformed, any part of it may be a piece of the password."""
    try:
        parts = urlsplit(url)
        sound = parts.port != 0 and "@" not in parts.path + parts.query + parts.fragment
    except ValueError:
        sound = False
    if not sound or not parts.scheme:
        raise InputError(
            "ORIENTEER_BROKER_URL is not a URL. Percent-encode any / ? # or ; in a password: / is %2F."
        )
    if parts.scheme not in ("redis", "rediss", "redis+socket", "sentinel", _SENTINEL_WITH_TLS):
        raise InputError(
            "ORIENTEER_BROKER_URL must start with redis://, rediss://, sentinel:// or rediss+sentinel://. "
            "Redis Cluster is not supported."
        )
    return parts.scheme
