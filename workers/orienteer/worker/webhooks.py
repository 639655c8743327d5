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
from urllib3.exceptions import HTTPError, InvalidHeader, SSLError
from urllib3.util import Retry, Url

from orienteer.errors import InputError
from orienteer.jobs.webhooks import addresses, deliveries
from orienteer.jobs.webhooks.deliveries import Attempt
from orienteer.release import VERSION
from orienteer.runtime.settings import settings
from orienteer.worker import shutdown

log = logging.getLogger(__name__)

SENDERS = 64


def send_due() -> None:
    while not shutdown.requested() and (parcel := deliveries.claim()):
        attempt = send(parcel)
        deliveries.record_attempt(parcel, attempt)
        facts = {"job_id": parcel.job_id, "delivery_id": parcel.id, **vars(attempt)}
        log.info("webhook.sent", extra={"facts": facts})


def send(parcel: deliveries.Parcel) -> Attempt:
    body, now = json.dumps(parcel.message), datetime.now(UTC)
    headers = {
        "content-type": "application/json",
        "user-agent": f"Orienteer/{VERSION}",
        "webhook-id": parcel.id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(
            Webhook(each).sign(parcel.id, now, body) for each in parcel.secrets.split()
        ),
    }
    seconds = settings().webhook_timeout_seconds
    deadline = time.monotonic() + seconds
    try:
        status, retry_after = _post(addresses.parse(parcel.url), body, headers, deadline)
    except InputError as error:
        return Attempt(None, str(error))
    except socket.gaierror:
        return Attempt(None, "The receiver's host name was not found.")
    except (ssl.SSLError, SSLError, ssl.CertificateError) as error:
        return Attempt(None, f"No secure connection could be made: {error}")
    except (OSError, HTTPError, HTTPException):
        late = time.monotonic() >= deadline
        return Attempt(
            None, f"No reply came within {seconds:g} seconds." if late else "The connection failed."
        )
    if 200 <= status < 300:
        return Attempt(status)
    if 300 <= status < 400:
        return Attempt(status, "The receiver answered with a redirect, which is not followed.")
    return Attempt(status, f"The receiver answered {status}.", _seconds_in(retry_after))


def _seconds_in(retry_after: str) -> float:
    """The header is a number of seconds or a date. Any other is passed over."""
    try:
        return Retry().parse_retry_after(retry_after)
    except (InvalidHeader, ValueError, OverflowError):
        return 0


def _post(url: Url, body: str, headers: dict[str, str], deadline: float) -> tuple[int, str]:
    """The reply's status and its `Retry-After`."""
    with closing(_connect(url, deadline)) as connection:
        # A socket's timeout starts again with every byte, so a receiver could trickle its reply for ever.
        cut = threading.Timer(deadline - time.monotonic(), _cut, [connection.sock])
        cut.start()
        try:
            headers = {"host": url.netloc or ""} | headers
            connection.request("POST", url.request_uri, body.encode(), headers, preload_content=False)
            with connection.getresponse() as response:  # its body is never read
                return response.status, response.headers.get("Retry-After", "")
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
