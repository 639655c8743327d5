"""Who is calling."""

from flask import current_app, g, request
from flask_smorest import Blueprint
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from orienteer.runtime import logs
from orienteer.store import keys
from orienteer.web import limits, proxies


def needs_key(path: str) -> bool:
    """A callback needs none: its token opens one question, and nothing else."""
    return path.startswith("/v1/") and not path.startswith("/v1/callbacks/")


def admit() -> None:
    """Check the key of a call that needs one, and count the call against its caller's rate."""
    blueprint = current_app.blueprints.get(request.blueprint or "")
    if isinstance(blueprint, Blueprint) and needs_key(str(request.url_rule)):
        scheme, _, key = request.headers.get("Authorization", "").partition(" ")
        found = keys.authenticate(key.strip()) if scheme.lower() == "bearer" else None
        if found is None:
            _count_stranger()
            reason = "The key is unknown or revoked." if key else "Send a key as 'Authorization: Bearer KEY'."
            raise Unauthorized(reason, www_authenticate=WWWAuthenticate("bearer"))
        recognise(*found)
        limits.count_request(g.caller)
    elif request.blueprint != "service":  # probes and scrapers are never turned away
        _count_stranger()


def recognise(key_id: str, tenant: str) -> None:
    """Name the caller of this request, for the views, the limits, the log and the audit trail."""
    g.tenant = g.caller = tenant
    logs.context.set(logs.context.get() | {"tenant": tenant, "key_id": key_id})


def _count_stranger() -> None:
    g.caller = f"@{proxies.caller_address()}"  # no tenant's name has an @
    limits.count_request(g.caller)
