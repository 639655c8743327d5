"""Every error as `application/problem+json` (RFC 9457)."""

import logging
from collections.abc import Iterator, Mapping
from http import HTTPStatus
from itertools import islice
from typing import Any

from flask import Response, g, jsonify, request
from marshmallow import ValidationError
from werkzeug.exceptions import ClientDisconnected, HTTPException, RequestEntityTooLarge

from orienteer.errors import InputError
from orienteer.runtime.errors import ServiceError, Unavailable, outage
from orienteer.runtime.settings import MEGABYTE

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
MOST_ERRORS = 20
LONGEST_DETAIL = 2000

FieldErrors = list[dict[str, str]]


def explain(error: Exception) -> tuple[int, str, FieldErrors]:
    """The status, the cause in words, and the fields at fault."""
    if isinstance(error, InputError):
        return 422, str(error), [{"field": error.field, "message": str(error)}] if error.field else []
    if isinstance(error, ValidationError):
        return _invalid(error.messages)
    if isinstance(error, HTTPException) and "messages" in getattr(error, "data", ()):
        [messages] = error.data["messages"].values()  # type: ignore[attr-defined]  # webargs adds a location
        return _invalid(messages)
    if isinstance(error, RequestEntityTooLarge):
        return (
            413,
            f"The body is larger than the limit of {(request.max_content_length or 0) // MEGABYTE:,} MB.",
            [],
        )
    if isinstance(error, ClientDisconnected):
        return 400, "The body broke off before its end.", []
    if isinstance(error, HTTPException):
        return error.code or 500, error.description or error.name, []
    if isinstance(error, OSError):  # such as a full disk under a form's upload
        log.warning("A file could not be used", exc_info=error)
        error = outage("its temporary folder", error)
    elif isinstance(error, Unavailable):
        log.warning("%s (%s)", error, error.reason)
    if isinstance(error, ServiceError):
        return error.status, str(error), []
    log.error("Unexpected failure", exc_info=error)
    return 500, "The service failed. Its log has the cause, under this request's id.", []


def respond(error: Exception) -> Response:
    status, detail, errors = explain(error)
    response = jsonify(
        type="about:blank",
        title=HTTPStatus(status).phrase,
        status=status,
        detail=detail[:LONGEST_DETAIL],
        errors=errors,
        request_id=g.get("request_id"),
    )
    response.status_code, response.mimetype = status, MEDIA_TYPE
    if isinstance(error, HTTPException):  # such as Allow and WWW-Authenticate
        response.headers.extend([header for header in error.get_headers() if header[0] != "Content-Type"])
    if status in (429, 503):
        response.headers["Retry-After"] = "1"
    return response


def _invalid(messages: Any) -> tuple[int, str, FieldErrors]:
    errors = list(islice(_flatten(messages, ()), MOST_ERRORS))
    sentences = (f"{error['field'] or 'The body'}: {error['message']}" for error in errors[:3])
    return 422, " ".join(sentences), errors


def _flatten(messages: Any, path: tuple[str, ...]) -> Iterator[dict[str, str]]:
    if isinstance(messages, Mapping):
        for key, inner in messages.items():
            yield from _flatten(inner, path if key == "_schema" else (*path, str(key)))
    elif isinstance(messages, list):
        for inner in messages:
            yield from _flatten(inner, path)
    else:
        yield {"field": ".".join(path), "message": str(messages)}
