"""Signing in with an API key, and the guard against forged forms."""

import secrets

from flask import Blueprint, abort, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from orienteer.store import keys
from orienteer.tables.limits import MAX_COLUMNS
from orienteer.web.access import recognise

blueprint = Blueprint("access", __name__, url_prefix="/app")


def form_token() -> str:
    """The value that this session's forms must send back."""
    return session.setdefault("form_token", secrets.token_urlsafe())


def check_form_token() -> None:
    if not secrets.compare_digest(request.form.get("form_token", "").encode(), form_token().encode()):
        abort(403, "This form has expired, or came from another site. Go back, reload it and try again.")


def require_session() -> ResponseReturnValue | None:
    # The cookie holds only the key's id, so revoking the key ends the session.
    tenant = keys.tenant_of_id(session["key"]) if "key" in session else None
    if tenant is None:
        session["wanted"] = request.script_root + request.path if request.method == "GET" else None
        return redirect(url_for("pages.access.sign_in"))
    recognise(session["key"], tenant)
    request.max_form_parts = 10 * MAX_COLUMNS  # the form for a new job has several fields a column
    # An upload checks for itself, once it has been admitted.
    if request.method == "POST" and request.endpoint != "pages.datasets.upload":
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
    session["key"] = key
    return redirect(wanted, 303)


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    check_form_token()
    session.clear()
    return redirect(url_for(".sign_in"), 303)
