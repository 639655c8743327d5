"""What the analyst takes from a finished job: "what if" answers, exports and cluster labels."""

import json
from io import BytesIO
from typing import Any

from flask import Blueprint, Response, g, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue

from orienteer.errors import InputError
from orienteer.jobs import labels, models
from orienteer.networks import FORMATS
from orienteer.pages.job import job_page

blueprint = Blueprint("model", __name__, url_prefix="/app/jobs/<job_id>")


@blueprint.get("/what-if")
def what_if(job_id: str) -> ResponseReturnValue:
    context: dict[str, Any] = {"settings": {}}
    try:
        # One menu holds every variable's values, so that the form needs no script.
        context["settings"] = settings = {
            json.dumps([name, state]): {"name": name, "state": state}
            for name, states in models.states(g.tenant, job_id).items()
            for state in states
        }
        if setting := settings.get(request.args.get("set", "")):
            target, values = request.args["target"], {setting["name"]: setting["state"]}
            if target in values:
                raise InputError("Choose an outcome other than the variable that you set.")
            context |= {
                "setting": setting,
                "now": models.query(g.tenant, job_id, target),
                "doing": models.query(g.tenant, job_id, target, do=values),
                "seeing": models.query(g.tenant, job_id, target, evidence=values),
            }
    except InputError as error:
        return job_page("what_if.html", job_id, problem=str(error), **context), 422
    return job_page("what_if.html", job_id, **context)


@blueprint.get("/downloads")
def downloads(job_id: str, problem: str | None = None) -> str:
    return job_page("downloads.html", job_id, formats=FORMATS, problem=problem)


@blueprint.get("/downloads/<format>")
def download(job_id: str, format: str) -> ResponseReturnValue:
    try:
        content = models.export(g.tenant, job_id, format)
    except InputError as error:
        return downloads(job_id, str(error)), 422
    return _attachment(content, f"network{FORMATS[format].suffix}", FORMATS[format].media_type)


@blueprint.get("/labels")
def download_labels(job_id: str) -> Response:
    return _attachment(labels.labels_csv(g.tenant, job_id), "clusters.csv", "text/csv")


@blueprint.post("/labels")
def add_labels(job_id: str) -> ResponseReturnValue:
    dataset = labels.add_labels(g.tenant, job_id)
    return redirect(url_for("pages.datasets.show", dataset_id=dataset["id"]), 303)


def _attachment(content: bytes, name: str, media_type: str) -> Response:
    response = send_file(BytesIO(content), media_type, as_attachment=True, download_name=name)
    response.cache_control.no_store = True
    return response
