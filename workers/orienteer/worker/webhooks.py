"""Signs webhooks and sends them, never to a private address and never for longer than the timeout."""

import json
import logging
import socket
import ssl
import threading
import time
from contextlib import closing, suppress
from datetime import UTC, datetime
from http.client import HTTPException

from standardwebhooks import Webhook
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError, SSLError
from urllib3.util import Url

from orienteer.errors import InputError
from orienteer.jobs.webhooks import addresses, deliveries
from orienteer.runtime.settings import VERSION, settings
from orienteer.worker import shutdown

log = logging.getLogger(__name__)

SENDERS = 64


def send_due() -> None:
    while not shutdown.requested() and (parcel := deliveries.claim()):
        status, error = send(parcel)
        deliveries.record_attempt(parcel, status, error)
        facts = {"job_id": parcel.job_id, "delivery_id": parcel.id, "status": status, "error": error}
        log.info("webhook.sent", extra={"facts": facts})


def send(parcel: deliveries.Parcel) -> tuple[int | None, str | None]:
    """The receiver's status, if it gave one, and what went wrong, if anything did."""
    body, now = json.dumps(parcel.message), datetime.now(UTC)
    headers = {
        "content-type": "application/json",
        "user-agent": f"Orienteer/{VERSION}",
        "webhook-id": parcel.id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(parcel.secret).sign(parcel.id, now, body),
    }
    seconds = settings().webhook_timeout_seconds
    deadline = time.monotonic() + seconds
    try:
        status = _post(addresses.parse(parcel.url), body, headers, deadline)
    except InputError as error:
        return None, str(error)
    except socket.gaierror:
        return None, "The receiver's host name was not found."
    except (ssl.SSLError, SSLError, ssl.CertificateError) as error:
        return None, f"No secure connection could be made: {error}"
    except (OSError, HTTPError, HTTPException):
        late = time.monotonic() >= deadline
        return None, f"No reply came within {seconds:g} seconds." if late else "The connection failed."
    if 300 <= status < 400:
        return status, "The receiver answered with a redirect, which is not followed."
    return status, None if 200 <= status < 300 else f"The receiver answered {status}."


def _post(url: Url, body: str, headers: dict[str, str], deadline: float) -> int:
    with closing(_connect(url, deadline)) as connection:
        # A socket's timeout starts again with every byte, so a receiver could trickle its reply for ever.
        cut = threading.Timer(deadline - time.monotonic(), _cut, [connection.sock])
        cut.start()
        try:
            headers = {"host": url.netloc or ""} | headers
            connection.request("POST", url.request_uri, body.encode(), headers, preload_content=False)
            with connection.getresponse() as response:  # its body is never read
                return response.status
        finally:
            cut.cancel()


def _connect(url: Url, deadline: float) -> HTTPConnection:
    """Connect to an address that was checked. A second look-up of the name could give another."""
    candidates = addresses.resolve(url)
    while True:
        seconds = max(deadline - time.monotonic(), 0.001) / len(candidates)
        address = candidates.pop(0)
        connection = (
            HTTPSConnection(
                address, url.port or 443, timeout=seconds, server_hostname=(url.host or "").strip("[]")
            )
            if url.scheme == "https"
            else HTTPConnection(address, url.port or 80, timeout=seconds)
        )
        try:
            connection.connect()
        except (OSError, HTTPError):
            connection.close()
            if not candidates:
                raise
        else:
            connection.timeout = settings().webhook_timeout_seconds
            return connection


def _cut(open_socket: socket.socket) -> None:
    with suppress(OSError):
        open_socket.shutdown(socket.SHUT_RDWR)
