"""The analyst's way in: upload a table, see how it was read, and start a job on it."""

from collections.abc import Callable
from typing import Any

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from marshmallow import ValidationError

from orienteer.errors import InputError
from orienteer.jobs import jobs, submission
from orienteer.pages.access import check_form_token
from orienteer.pages.forms import LearningForm, clustering_body
from orienteer.store import datasets
from orienteer.web import limits
from orienteer.web.problems import explain

blueprint = Blueprint("datasets", __name__, url_prefix="/app")

PAGE_SIZE = 20


@blueprint.get("/")
def home(problem: str | None = None) -> str:
    return render_template(
        "home.html",
        datasets=datasets.page(g.tenant, request.args.get("tables"), PAGE_SIZE),
        jobs=jobs.page(g.tenant, request.args.get("jobs"), PAGE_SIZE),
        problem=problem,
    )


@blueprint.get("/<path:unknown>")
def no_such_page(unknown: str) -> ResponseReturnValue:
    abort(404, "There is no page at this address.")


@blueprint.post("/")
def upload() -> ResponseReturnValue:
    with limits.upload(g.tenant):
        check_form_token()
        file = request.files["file"]
        try:
            dataset = datasets.create(g.tenant, file.stream, file.filename)
        except InputError as error:
            return home(str(error)), 422
    return redirect(url_for(".show", dataset_id=dataset["id"]), 303)


@blueprint.get("/tables/<dataset_id>")
def show(dataset_id: str) -> str:
    return render_template("dataset.html", dataset=datasets.get(g.tenant, dataset_id))


@blueprint.post("/tables/<dataset_id>/delete")
def delete(dataset_id: str) -> ResponseReturnValue:
    datasets.delete(g.tenant, dataset_id, cascade=True)
    return redirect(url_for(".home"), 303)


@blueprint.route("/tables/<dataset_id>/learn", methods=["GET", "POST"])
def learn(dataset_id: str) -> ResponseReturnValue:
    dataset = datasets.get(g.tenant, dataset_id)
    earlier, known = {}, {}
    if earlier_id := request.args.get("earlier"):
        earlier, known = jobs.request(g.tenant, earlier_id), jobs.knowledge(g.tenant, earlier_id)
    if request.method == "POST":
        form = LearningForm.posted(dataset, request.form)
    else:
        form = LearningForm.filled(dataset, earlier, known)
    answers = known.get("answers", [])

    def page(problem: str | None = None) -> str:
        return render_template("learn.html", dataset=dataset, form=form, answers=answers, problem=problem)

    if request.method != "POST" or "more" in request.form:
        return page()
    return _submit(lambda: form.body(request.files.get("knowledge"), earlier, answers), page)


@blueprint.route("/tables/<dataset_id>/cluster", methods=["GET", "POST"])
def cluster(dataset_id: str) -> ResponseReturnValue:
    dataset = datasets.get(g.tenant, dataset_id)

    def page(problem: str | None = None) -> str:
        return render_template("cluster.html", dataset=dataset, problem=problem)

    return (
        _submit(lambda: clustering_body(dataset, request.form), page) if request.method == "POST" else page()
    )


def _submit(body: Callable[[], dict[str, Any]], page: Callable[[str], str]) -> ResponseReturnValue:
    """Go to the new job, or back to the form as it was filled in, with what is wrong."""
    try:
        job = submission.submit(g.tenant, body(), request.url_root)
    except (InputError, ValidationError) as error:
        status, detail, _ = explain(error)
        return page(detail), status
    return redirect(url_for("pages.job.show", job_id=job["id"]), 303)
