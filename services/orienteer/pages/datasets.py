"""The analyst's way in: upload a table, see how it was read, and correct that."""

from contextlib import suppress

from flask import Blueprint, abort, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from orienteer.errors import InputError
from orienteer.jobs import jobs
from orienteer.json_types import Json
from orienteer.pages.access import check_form_token, idempotency_key
from orienteer.pages.learning_form import ROLES
from orienteer.pages.reading_form import file_options, is_changed, reading_options, shown_reading
from orienteer.runtime.errors import Conflict, NotFound
from orienteer.store import datasets
from orienteer.web import limits

blueprint = Blueprint("datasets", __name__, url_prefix="/app")

PAGE_SIZE = 20


@blueprint.get("/")
def home(problem: str | None = None) -> str:
    found = jobs.page(g.tenant, request.args.get("jobs"), PAGE_SIZE)
    return render_template(
        "home.html",
        datasets=datasets.page(g.tenant, request.args.get("tables"), PAGE_SIZE),
        jobs=found,
        table_names=datasets.names(g.tenant, {job["dataset"] for job in found["items"]}),
        problem=problem,
    )


@blueprint.get("/<path:unknown>")
def no_such_page(unknown: str) -> ResponseReturnValue:
    abort(404, "There is no page at this address.")


def uploaded(options: Json | None = None, once: bool = True) -> Json:
    """Store the table in the posted form. By default, the form also says how to read it."""
    with limits.upload(g.tenant):
        check_form_token()
        file = request.files["file"]
        key = idempotency_key(file.filename, request.content_length) if once else None
        options = file_options(request.form) if options is None else options
        return datasets.create(g.tenant, file.stream, file.filename, key, options)


@blueprint.post("/")
def upload() -> ResponseReturnValue:
    try:
        session["draft"] = uploaded()["id"]
    except InputError as error:
        return home(str(error)), 422
    return redirect(url_for(".show", dataset_id=session["draft"]), 303)


@blueprint.get("/tables/<dataset_id>")
def show(dataset_id: str, problem: str | None = None) -> str:
    dataset = datasets.get(g.tenant, dataset_id)
    return render_template(
        "dataset.html",
        dataset=dataset,
        reading=request.form if problem else shown_reading(dataset),
        jobs=jobs.page(g.tenant, request.args.get("jobs"), PAGE_SIZE, dataset=dataset_id),
        copies=datasets.page(g.tenant, limit=PAGE_SIZE, derived_from=dataset_id),
        originals=datasets.names(g.tenant, [dataset["derived_from"] or ""]),
        problem=problem,
    )


@blueprint.post("/tables/<dataset_id>")
def read_again(dataset_id: str) -> ResponseReturnValue:
    if session.get("replaced") == dataset_id:  # the second of a double click
        dataset_id = session["draft"]
    elif is_changed(dataset := datasets.get(g.tenant, dataset_id), request.form):
        try:
            dataset_id = _corrected(dataset)
        except InputError as error:
            return show(dataset_id, str(error)), 422
    onwards = "pages.new_jobs.learn" if "continue" in request.form else ".show"
    roles: Json = {role: request.form.get(role) or None for role in ROLES}
    return redirect(url_for(onwards, dataset_id=dataset_id, **roles), 303)


def _corrected(dataset: Json) -> str:
    again = datasets.read_again(
        g.tenant, dataset["id"], reading_options(dataset, request.form), idempotency_key()
    )
    # Nobody else knows of a table that this session has just made, so its misreading need not be kept.
    if session.get("draft") == dataset["id"]:
        with suppress(Conflict, NotFound):  # it has jobs already
            datasets.delete(g.tenant, dataset["id"])
            session["replaced"] = dataset["id"]
    session["draft"] = again["id"]
    return again["id"]


@blueprint.post("/tables/<dataset_id>/delete")
def delete(dataset_id: str) -> ResponseReturnValue:
    datasets.delete(g.tenant, dataset_id, cascade=True)
    return redirect(url_for(".home"), 303)
