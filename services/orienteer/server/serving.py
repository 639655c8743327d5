"""Serves the app with gunicorn: one process, and a thread for each request under way.

Heavy work is offloaded and waiting threads cost little, so one process goes far. For more, run replicas.
"""

import logging
import resource
import socket
import struct
import sys
from contextlib import suppress
from typing import Any

from flask import Flask
from gunicorn import util
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger
from gunicorn.workers.gthread import ThreadWorker

from orienteer.jobs import waiting
from orienteer.runtime import offload
from orienteer.runtime.sandbox import end_with_parent
from orienteer.server.app import create_app

THREADS = 1000  # more than all the limits on slow requests together
SILENCE_SECONDS = 30
LINGER_SECONDS = 5  # for a refused client to finish sending, and so get to read the refusal
SKIPPED_BYTES = 32 * 1024  # gunicorn skips an unread body of this size, and keeps the connection
# One that cannot be imported, for want of a system library, is passed over.
OFFLOADED = [
    "orienteer.server.app",
    "orienteer.networks.queries",
    "orienteer.networks.formats.drawing",
    "pyagrum",
    "pygraphviz",
]


def bind(host: str, port: int) -> socket.socket:
    """Listen on the address. Callers wait in the queue of connections until `run` takes them."""
    family, kind, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    listener = socket.socket(family, kind)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    # Connections inherit these, so a client that falls silent gives its thread back.
    for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
        listener.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", SILENCE_SECONDS, 0))
    # Gunicorn sets this too late for the first connections, whose every reply would then wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    listener.bind(address)
    listener.listen()
    return listener


def run(listener: socket.socket) -> None:
    """Serve until SIGTERM."""
    with suppress(ValueError, OSError):
        most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    _Gunicorn(create_app(), listener).run()


class _Gunicorn(BaseApplication):
    def __init__(self, app: Flask, listener: socket.socket) -> None:
        self._app, self._listener = app, listener
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self._listener.dup().detach()}",
            "workers": 1,
            "worker_class": _Worker,
            "logger_class": _Logger,
            "threads": THREADS,
            "worker_connections": 4 * THREADS,
            "keepalive": 75,  # longer than a load balancer's, which would otherwise meet closed connections
            "timeout": 120,
            "graceful_timeout": 20,
            "control_socket_disable": True,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        def application(environ: dict[str, Any], start_response: Any) -> Any:
            if environ.get("CONTENT_LENGTH"):  # have Werkzeug count, or a broken-off body passes as whole
                environ.pop("wsgi.input_terminated", None)
            large = (
                environ.get("HTTP_TRANSFER_ENCODING")
                or int(environ.get("CONTENT_LENGTH") or 0) > SKIPPED_BYTES
            )

            def start(status: str, *rest: Any) -> Any:
                if large and status >= "400":  # its body may be unread, so the connection cannot be reused
                    start_response.__self__.force_close()
                return start_response(status, *rest)

            return self._app(environ, start)

        return application


class _Logger(Logger):
    def setup(self, cfg: Any) -> None:
        self.loglevel = logging.WARNING
        self.error_log.propagate = True  # to the JSON log


class _Worker(ThreadWorker):
    def run(self) -> None:
        end_with_parent()  # the supervisor: if that is killed, its port is free at once
        offload.start(OFFLOADED)
        try:
            super().run()
        finally:
            offload.stop()

    def handle_exit(self, sig: int, frame: Any) -> None:
        waiting.closing.set()
        super().handle_exit(sig, frame)

    def handle_quit(self, sig: int, frame: Any) -> None:
        self.handle_exit(sig, frame)

    def handle(self, conn: Any) -> Any:
        keep = super().handle(conn)
        if keep is False:
            # Gunicorn waits for the client to close on its main thread, where a slow one stalls all others.
            with suppress(OSError):
                util.close_graceful(conn.sock.dup(), LINGER_SECONDS, max_drain=sys.maxsize)
                conn.sock.shutdown(socket.SHUT_RD)
        return keep
