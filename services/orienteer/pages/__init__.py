"""Server-rendered pages for experts and analysts, over the same functions as the API."""

from http import HTTPStatus

from flask import Blueprint, Response, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from orienteer.pages import (
    access,
    clusters,
    datasets,
    expert,
    job,
    model,
    new_jobs,
    panel,
    revisions,
    wording,
)
from orienteer.web.problems import explain

blueprint = Blueprint(
    "pages", __name__, template_folder="templates", static_folder="static", static_url_path="/assets"
)
blueprint.register_blueprint(expert.blueprint)
blueprint.register_blueprint(access.blueprint)
for part in (clusters, datasets, job, model, new_jobs, panel, revisions):
    part.blueprint.before_request(access.require_session)
    blueprint.register_blueprint(part.blueprint)
for text_filter in wording.FILTERS:
    blueprint.add_app_template_filter(text_filter)
for function in (access.form_token, access.once):
    blueprint.add_app_template_global(function)

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


@blueprint.get("/")
def front() -> ResponseReturnValue:
    return redirect(url_for("pages.datasets.home"))


@blueprint.after_request
def guard(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = POLICY
    # An expert's address holds a token, which no other site, cache or search engine may learn.
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers["X-Robots-Tag"] = "noindex"
    return response


@blueprint.errorhandler(Exception)
def show_error(error: Exception) -> ResponseReturnValue:
    status, detail, _ = explain(error)
    return render_template("error.html", title=HTTPStatus(status).phrase, detail=detail), status
