"""What changes when a proxy stands in front: the start of every path, and the caller's address."""

from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import request

from orienteer.runtime.settings import settings


def prefix() -> str:
    """The path of the public URL, such as `/orienteer`. Empty if the service has a host to itself."""
    return urlsplit(settings().public_url).path.rstrip("/")


def under_prefix(application: WSGIApplication) -> WSGIApplication:
    """Start every link with the prefix, and accept a path whether or not the proxy has removed that."""
    start = prefix()

    def mounted(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ["SCRIPT_NAME"] = start
        if f"{environ['PATH_INFO']}/".startswith(f"{start}/"):
            environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(start) or "/"
        return application(environ, start_response)

    return mounted if start else application


def caller_address() -> str:
    """The nearest public address that the request has come through or, if there is none, the first.

    So only a hop on a private network, where proxies stand, is believed about who came before it.
    """
    found = request.remote_addr or ""
    with suppress(ValueError):  # a hop that is no address ends the trail
        for earlier in reversed(request.headers.get("X-Forwarded-For", "").split(",")):
            if ip_address(found).is_global:
                break
            found = str(ip_address(earlier.strip()))
    return found
