"""The Flask app: the API and the pages."""

from flask import Flask, Response
from flask_smorest import Blueprint

from orienteer import pages
from orienteer.api import datasets, jobs, models, openapi, partitions, questions, service, webhooks
from orienteer.runtime.settings import settings
from orienteer.store import keys
from orienteer.store.database import when_available
from orienteer.web import access, limits, problems, proxies, telemetry


def create_app() -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(
        SECRET_KEY=when_available(keys.session_secret),
        MAX_CONTENT_LENGTH=limits.MAX_BODY_BYTES,
        SESSION_COOKIE_PATH=proxies.prefix() or "/",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=settings().public_url.startswith("https://"),
    )
    app.wsgi_app = proxies.under_prefix(app.wsgi_app)  # type: ignore[method-assign, assignment]
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.before_request(telemetry.begin)
    app.before_request(access.admit)
    app.after_request(telemetry.end)
    app.after_request(_protect)
    app.register_error_handler(Exception, problems.respond)
    Blueprint.ARGUMENTS_PARSER.location_loader("json")(lambda *_: limits.json_body())

    api = openapi.documented(app, webhooks.documented())
    for routes in (datasets, jobs, questions, webhooks, models, partitions, service):
        api.register_blueprint(routes.blueprint)
    app.register_blueprint(pages.blueprint)
    telemetry.start_at_zero(app)
    return app


def _protect(response: Response) -> Response:
    response.headers.setdefault("X-Content-Type-Options", "nosniff")
    response.headers.setdefault("Cache-Control", "no-store")
    return response
