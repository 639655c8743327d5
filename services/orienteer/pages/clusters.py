"""What the analyst takes from a finished clustering."""

from flask import Blueprint, Response, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from orienteer.errors import InputError
from orienteer.jobs import labels
from orienteer.pages.access import idempotency_key
from orienteer.pages.job import show
from orienteer.pages.revisions import uploaded_like
from orienteer.runtime.errors import Conflict
from orienteer.store import datasets
from orienteer.web.responses import attachment

blueprint = Blueprint("clusters", __name__, url_prefix="/app/jobs/<job_id>/clusters")


@blueprint.get("")
def download(job_id: str) -> Response:
    return attachment(labels.labels_csv(g.tenant, job_id), "text/csv", labels.file_name(g.tenant, job_id))


@blueprint.post("/copy")
def copy(job_id: str) -> ResponseReturnValue:
    column, name = request.form.get("column"), request.form.get("name", "").strip()
    try:
        dataset = labels.add_labels(g.tenant, job_id, column, name, "names", idempotency_key())
    except (InputError, Conflict) as error:
        return show(job_id, str(error)), 422
    return redirect(url_for("pages.datasets.show", dataset_id=dataset["id"]), 303)


@blueprint.post("/assign")
def assign(job_id: str) -> ResponseReturnValue:
    try:
        dataset = uploaded_like(job_id, once=False)
        try:
            content = labels.assigned_csv(g.tenant, job_id, dataset["id"])
        finally:
            datasets.delete(g.tenant, dataset["id"])
    except InputError as error:
        return show(job_id, str(error)), 422
    return attachment(content, "text/csv", labels.file_name(g.tenant, job_id, "new rows"))
