"""Knows an expert's browser again, so that they can change their own answers and need type no name twice."""

import re
import secrets

from flask import current_app, request
from werkzeug import Response

from orienteer.jobs.experts.authors import Author

SECRET_COOKIE, NAME_COOKIE = "orienteer_expert", "orienteer_expert_name"
KEPT_SECONDS = 365 * 86400


def secret() -> str:
    """A first form carries the secret that its reply makes a cookie, so sending it twice makes one author."""
    for offered in (request.cookies.get(SECRET_COOKIE, ""), request.form.get("visitor", "")):
        if re.fullmatch("[0-9a-f]{32}", offered):
            return offered
    return str(request.environ.setdefault("orienteer.visitor", secrets.token_hex(16)))


def secret_for_form() -> str:
    return "" if secret() == request.cookies.get(SECRET_COOKIE) else secret()


def visitor() -> Author:
    return Author.in_browser(secret(), request.cookies.get(NAME_COOKIE) or None)


def remember(response: Response, name: str | None) -> None:
    _set(response, {SECRET_COOKIE: secret(), NAME_COOKIE: name or ""}, KEPT_SECONDS)


def forget(response: Response) -> None:
    _set(response, {SECRET_COOKIE: "", NAME_COOKIE: ""}, 0)


def _set(response: Response, cookies: dict[str, str], seconds: int) -> None:
    secure = current_app.config["SESSION_COOKIE_SECURE"]
    for name, value in cookies.items():
        response.set_cookie(
            name,
            value,
            seconds,
            path=request.script_root or "/",
            secure=secure,
            httponly=True,
            samesite="Lax",
        )
