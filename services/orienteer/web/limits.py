"""What one request, and one caller, may take of the API."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import numpy as np
from flask import g, request
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge

from orienteer.errors import InputError
from orienteer.runtime.concurrency import ConcurrencyLimit
from orienteer.runtime.errors import Busy, TooLarge
from orienteer.runtime.settings import MEGABYTE, settings

MAX_BODY_BYTES = 32 * MEGABYTE
MAX_JSON_DEPTH = 32
MAX_JSON_CONTAINERS = 2_000_000
FORM_OVERHEAD_BYTES = 64 * 1024
BURST_SECONDS = 10

_uploads = ConcurrencyLimit("uploads", total=128, each=32)
_bodies = ConcurrencyLimit("slow requests", total=256, each=128)
_paid_until: dict[str, float] = {}
_counting = threading.Lock()
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def count_request(caller: str) -> None:
    """Refuse a caller who is past the rate limit. Each request costs a slice of a limited credit of time."""
    rate = settings().requests_per_second
    with _counting:
        now = time.monotonic()
        if len(_paid_until) > 100_000:
            _paid_until.clear()
        owed = max(_paid_until.get(caller, now), now) + 1 / rate
        if owed > now + BURST_SECONDS:
            raise Busy(f"This caller is past the limit of {rate:g} requests a second.")
        _paid_until[caller] = owed


@contextmanager
def upload(tenant: str) -> Iterator[None]:
    """Let this request's body be as large as a table may be."""
    request.max_content_length = settings().max_upload_bytes + FORM_OVERHEAD_BYTES
    with _uploads.taken(tenant):
        yield


def json_body() -> Any:
    """The request's JSON, whatever its declared type, since curl declares a form by default."""
    with _bodies.taken(g.caller):
        data = request.get_data()
    if len(data) >= MAX_BODY_BYTES:
        raise RequestEntityTooLarge
    if not data:
        return {}
    _check_nesting(data)
    try:
        body = json.loads(data.decode("utf-8-sig"), parse_constant=_refuse_constant)
        if b"\\ud" in data or b"\\uD" in data:
            json.dumps(
                body, ensure_ascii=False
            ).encode()  # half a surrogate pair can be parsed, but not stored
    except ValueError as error:
        raise BadRequest(f"The body is not valid JSON: {error}") from None
    return body


def _check_nesting(data: bytes) -> None:
    """Measure the depth before parsing, which a deep body would otherwise do by exhausting the stack."""
    if data.count(b"[") + data.count(b"{") <= MAX_JSON_DEPTH:
        return
    text = np.frombuffer(data.replace(b"\\\\", b"").replace(b'\\"', b""), np.uint8)
    quoted = np.logical_xor.accumulate(text == ord('"'))
    brackets = np.frombuffer(text[~quoted].tobytes().translate(None, _NOT_BRACKETS), np.uint8)
    if len(brackets) > 2 * MAX_JSON_CONTAINERS:
        raise TooLarge(f"The body has more than the limit of {MAX_JSON_CONTAINERS:,} arrays and objects.")
    opening = (brackets == ord("[")) | (brackets == ord("{"))
    if np.cumsum(np.where(opening, 1, -1)).max(initial=0) > MAX_JSON_DEPTH:
        raise InputError(f"The body is nested deeper than the limit of {MAX_JSON_DEPTH} levels.")


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number.")
