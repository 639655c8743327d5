"""Signing in with an API key, and the guard against forged forms."""

import hashlib
import secrets

from flask import Blueprint, abort, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from orienteer.store import keys, sessions
from orienteer.tables.limits import MAX_COLUMNS
from orienteer.web.access import recognise
from orienteer.web.limits import MAX_BODY_BYTES

blueprint = Blueprint("access", __name__, url_prefix="/app")

UPLOADS = ("pages.datasets.upload", "pages.revisions.upload", "pages.clusters.assign")
LONGEST_WANTED = 2000
"""An address to return to after signing in must fit in the cookie."""


def once() -> str:
    """A value for a form to send back, so that a double click takes effect once."""
    return secrets.token_urlsafe(12)


def idempotency_key(*content: object) -> str | None:
    """For the form being posted. If it is changed and sent again, that is another request."""
    sent = repr((request.path, sorted(request.form.lists()), content))
    return hashlib.sha256(sent.encode()).hexdigest() if request.form.get("once") else None


def form_token() -> str:
    """The value that this session's forms must send back."""
    return session.setdefault("form_token", secrets.token_urlsafe())


def check_form_token() -> None:
    if not secrets.compare_digest(request.form.get("form_token", "").encode(), form_token().encode()):
        abort(403, "This form has expired, or came from another site. Go back, reload it and try again.")


def require_session() -> ResponseReturnValue | None:
    # The cookie holds only the key's id, so revoking the key ends the session.
    tenant = (
        keys.tenant_of_id(session["key"]) if "id" in session and sessions.is_open(session["id"]) else None
    )
    if tenant is None:
        wanted = request.script_root + request.full_path.removesuffix("?")
        session["wanted"] = wanted if request.method == "GET" and len(wanted) < LONGEST_WANTED else None
        return redirect(url_for("pages.access.sign_in"))
    recognise(session["key"], tenant)
    # The form for a new job has several fields a column, and holds the knowledge that it carries.
    request.max_form_parts, request.max_form_memory_size = 10 * MAX_COLUMNS, MAX_BODY_BYTES
    # An upload checks for itself, once it has been admitted.
    if request.method == "POST" and request.endpoint not in UPLOADS:
        check_form_token()
    return None


@blueprint.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("sign_in.html")
    check_form_token()
    key = keys.identify(request.form["key"].strip())
    if key is None:
        return render_template("sign_in.html", problem="That key is unknown, or has been revoked."), 403
    wanted = session.get("wanted") or url_for("pages.datasets.home")
    session.clear()
    session["key"], session["id"] = key, sessions.begin()
    return redirect(wanted, 303)


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    check_form_token()
    sessions.end(session.get("id", ""))
    session.clear()
    return redirect(url_for(".sign_in"), 303)
