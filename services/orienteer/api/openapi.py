"""The OpenAPI document, and the parts of it that all routes share."""

from typing import Any

from apispec import BasePlugin
from flask import Flask, request
from flask_smorest import Api
from flask_smorest.response import ResponseMixin
from flask_swagger_ui import get_swaggerui_blueprint

from orienteer.api.schemas import ProblemSchema
from orienteer.json_types import Json
from orienteer.release import VERSION
from orienteer.store.idempotency import KEY_PATTERN
from orienteer.web import access, problems, proxies

IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "The same request with the same key has its effect only once.",
    "schema": {"type": "string", "pattern": KEY_PATTERN},
}


def idempotency_key() -> str | None:
    return request.headers.get("Idempotency-Key")


def replies(status: int, schema: Any, **options: Any) -> Any:
    """Document a reply. The view's dict is sent as it is, since `orienteer.jobs` has shaped it already."""
    return ResponseMixin().alt_response(status, schema=schema, success=status < 400, **options)


def takes_json(schema: Any, example: object) -> dict[str, Any]:
    """Document a body that `orienteer.jobs` validates itself."""
    return {"required": True, "content": {"application/json": {"schema": schema, "example": example}}}


class _SharedParts(BasePlugin):
    def operation_helper(self, path: str | None = None, operations: Any = None, **route: Any) -> None:
        for operation in operations.values():
            operation["operationId"] = route["rule"].endpoint.replace(".", "_")
            operation["security"] = [{"key": []}] if access.needs_key(path or "") else []
            responses = operation.setdefault("responses", {})
            responses.pop(422, None)
            responses |= {"4XX": "Problem", "5XX": "Problem"}


class _Api(Api):
    DEFAULT_ERROR_RESPONSE_NAME = None

    def _register_error_handlers(self) -> None:
        """Left to `problems`, which keeps headers such as Allow."""


def documented(app: Flask, webhooks: Json) -> Api:
    """Serve the document at /openapi.json, and a page to browse it at /docs."""
    app.config.update(
        API_TITLE="Orienteer", API_VERSION=VERSION, OPENAPI_VERSION="3.1.0", OPENAPI_URL_PREFIX="/"
    )
    summary = (
        "Learns causal networks from a table plus what experts know, even when they are unsure or wrong."
    )
    start = proxies.prefix()
    parts = {"info": {"description": summary}, "servers": [{"url": start or "/"}], "webhooks": webhooks}
    api = _Api(app, spec_kwargs={"extra_plugins": [_SharedParts()], **parts})
    api.spec.components.security_scheme("key", {"type": "http", "scheme": "bearer"})
    problem = {"description": "What went wrong.", "content": {problems.MEDIA_TYPE: {"schema": ProblemSchema}}}
    api.spec.components.response("Problem", problem)
    page = {"app_name": "Orienteer API", "layout": "BaseLayout", "validatorUrl": None}
    docs = get_swaggerui_blueprint(f"{start}/docs", f"{start}/openapi.json", page)
    app.register_blueprint(docs, url_prefix="/docs")
    app.add_url_rule("/docs", "swagger_ui.show")  # a redirect to /docs/ would name a proxy's inner address
    return api
