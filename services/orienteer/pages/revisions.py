"""Running a job again on new data, and what changed."""

from collections.abc import Mapping

from flask import Blueprint, g, redirect, request, url_for
from flask.typing import ResponseReturnValue
from marshmallow import ValidationError

from orienteer.errors import InputError
from orienteer.jobs import jobs, revisions
from orienteer.json_types import Json
from orienteer.pages.access import idempotency_key
from orienteer.pages.datasets import uploaded
from orienteer.pages.job import job_page
from orienteer.runtime.errors import Conflict
from orienteer.store import datasets
from orienteer.web.problems import explain

blueprint = Blueprint("revisions", __name__, url_prefix="/app/jobs/<job_id>")

MOST_TABLES = 100


@blueprint.get("/new-data")
def choose(job_id: str, problem: str | None = None) -> str:
    tables = datasets.page(g.tenant, limit=MOST_TABLES)["items"]
    return job_page("new_data.html", job_id, tables=tables, problem=problem)


@blueprint.post("/new-data")
def run(job_id: str) -> ResponseReturnValue:
    return _run_on(job_id, request.form.get("dataset", ""))


@blueprint.post("/new-data/upload")
def upload(job_id: str) -> ResponseReturnValue:
    try:
        dataset = uploaded_like(job_id)
    except InputError as error:
        return choose(job_id, str(error)), 422
    return _run_on(job_id, dataset["id"])


def uploaded_like(job_id: str, once: bool = True) -> Json:
    """Store the posted table, with the corrections that the job's own table needed, as far as they fit."""
    options = datasets.get(g.tenant, jobs.get(g.tenant, job_id)["dataset"]).get("reading") or {}
    try:
        return uploaded(options, once)
    except InputError:
        if not options:
            raise
    request.files["file"].stream.seek(0)
    by_column = {name: value for name, value in options.items() if isinstance(value, Mapping)}
    plain = uploaded({name: value for name, value in options.items() if name not in by_column}, once=False)
    names = {column["name"] for column in plain["columns"]}
    kept = {name: {key: each[key] for key in names & each.keys()} for name, each in by_column.items()}
    try:
        return datasets.read_again(g.tenant, plain["id"], options | kept)
    finally:
        datasets.delete(g.tenant, plain["id"])


def _run_on(job_id: str, dataset_id: str) -> ResponseReturnValue:
    fields = {"dataset": dataset_id, "webhook": None}
    try:
        job = revisions.revise(g.tenant, job_id, fields, request.url_root, idempotency_key(fields))
    except (InputError, ValidationError) as error:
        status, detail, _ = explain(error)
        return choose(job_id, detail), status
    return redirect(url_for("pages.job.show", job_id=job["id"]), 303)


@blueprint.get("/changes")
def changes(job_id: str) -> str:
    try:
        return job_page("changes.html", job_id, report=revisions.changes_of(g.tenant, job_id))
    except (Conflict, InputError) as error:
        return job_page("changes.html", job_id, report=None, reason=str(error))
