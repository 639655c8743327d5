"""Which addresses a webhook may go to, so that a tenant cannot aim one at the internal network."""

import ipaddress
import socket
from contextlib import suppress

from requests_hardened.ip_filter import InvalidIPAddress, get_ip_address
from urllib3.util import Url, parse_url

from orienteer.errors import InputError
from orienteer.runtime.settings import settings

FIELD = "webhook.url"


def parse(text: str) -> Url:
    with suppress(ValueError):
        url = parse_url(text)
        if url.scheme in ("http", "https") and url.host and not url.auth:
            return url
    raise InputError("The webhook must be an http or https URL, without a user name or password.", FIELD)


def resolve(url: Url) -> list[str]:
    """The addresses of the URL's host that are public or allowed. Connect to these, never to the name.

    Raises InputError if there are none, and OSError if the name cannot be looked up.
    """
    host = (url.host or "").strip("[]")
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except UnicodeError:
        raise InputError(f"{host!r} is not a host name.", FIELD) from None
    addresses = [address for *_, (address, *_) in found if _permitted(host, str(address))]
    if not addresses:
        raise InputError(
            f"The webhook's host {host!r} has a private address. "
            "The service's operator can allow it in ORIENTEER_WEBHOOK_ALLOW.",
            FIELD,
        )
    return list(dict.fromkeys(map(str, addresses)))


def _permitted(host: str, address: str) -> bool:
    for allowed in settings().webhook_allow.lower().replace(",", " ").split():
        with suppress(ValueError):  # a name, not a network
            if ipaddress.ip_address(address) in ipaddress.ip_network(allowed, strict=False):
                return True
        if allowed == host:
            return True
    try:
        get_ip_address(address, 0, allow_loopback=False)
    except InvalidIPAddress:
        return False
    return True
