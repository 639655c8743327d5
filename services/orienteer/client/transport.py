"""HTTP with retries, and the service's problem documents as exceptions."""

import json
from copy import copy
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from orienteer.json_types import Json

RETRIES = 6
TIMEOUTS = (10, 600)
"""Seconds to connect, and to wait for a reply: a large upload is answered only once it has been read."""


class ServiceError(OSError):
    """The service refused a request, or could not be reached (`status` is then None).

    Attributes:
        status: The reply's HTTP status.
        problem: The reply's problem document. Its `errors` name the fields at fault.
    """

    def __init__(self, message: str, status: int | None = None, problem: Json | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.problem = problem or {}


class Transport:
    """Calls to addresses under `base`, with `key` as the bearer token if there is one."""

    def __init__(self, base: str = "", key: str | None = None, retries: int = RETRIES) -> None:
        self._base = base
        self._key = key
        # Every method may be repeated: creations carry an idempotency key, and other calls are idempotent.
        retry = Retry(
            total=retries,
            allowed_methods=None,
            status_forcelist=(429, 502, 503, 504),
            backoff_factor=0.25,
            backoff_jitter=0.1,
            raise_on_status=False,
        )
        self._session = requests.Session()
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=retry))

    def without_key(self) -> "Transport":
        """For callback URLs, which carry a token of their own and may name another host."""
        other = copy(self)
        other._base, other._key = "", None
        return other

    def call(self, method: str, path: str, once: str | None = None, **request: Any) -> requests.Response:
        """The service acts only once on calls that share the value of `once`."""
        url = self._base + path
        headers = {"Idempotency-Key": once} if once else {}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        if "json" in request:
            headers["Content-Type"] = "application/json"
            request["data"] = json.dumps(request.pop("json"), default=_plain).encode()
        try:
            reply = self._session.request(method, url, headers=headers, timeout=TIMEOUTS, **request)
        except (requests.ConnectionError, requests.Timeout) as error:
            # The library's own message quotes the whole URL, which may hold a token.
            cause = type(error).__name__
            raise ServiceError(f"No answer from the service at {urlsplit(url).netloc} ({cause}).") from None
        if reply.ok:
            return reply
        is_problem = reply.headers.get("Content-Type", "").startswith("application/problem+json")
        problem = reply.json() if is_problem else {}
        message = problem.get("detail") or f"The service answered {reply.status_code} {reply.reason}."
        raise ServiceError(message, reply.status_code, problem)

    def close(self) -> None:
        self._session.close()


def without_gaps(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def _plain(value: Any) -> Any:
    """Values often come out of a DataFrame, as NumPy's scalars and arrays, or as a set of names."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, set | frozenset):
        return sorted(value)
    raise TypeError(f"A {type(value).__name__} cannot be sent to the service.")
