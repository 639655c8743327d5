"""The forms that start a job on a table, afresh or as a revision of an earlier one."""

from collections.abc import Callable

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from marshmallow import ValidationError

from orienteer.errors import InputError
from orienteer.jobs import revisions, submission
from orienteer.json_types import Json
from orienteer.pages.access import idempotency_key
from orienteer.pages.clustering_form import ClusteringForm
from orienteer.pages.learning_form import LearningForm
from orienteer.runtime.errors import Conflict
from orienteer.store import datasets
from orienteer.web.problems import explain

blueprint = Blueprint("new_jobs", __name__, url_prefix="/app/tables/<dataset_id>")


@blueprint.route("/learn", methods=["GET", "POST"])
def learn(dataset_id: str) -> ResponseReturnValue:
    dataset = datasets.get(g.tenant, dataset_id)
    earlier, dropped = _earlier(dataset, "structure")
    if request.method == "POST":
        form = LearningForm.posted(dataset, request.form)
    else:
        form = LearningForm.filled(dataset, earlier, request.args)

    def page(problem: str | None = None) -> str:
        return render_template("learn.html", dataset=dataset, form=form, dropped=dropped, problem=problem)

    if request.method != "POST":
        return page()
    try:
        form.knowledge.add_file(request.files.get("knowledge"))
    except InputError as error:
        return page(str(error)), 422
    return page() if "more" in request.form else _submit(lambda: form.body(earlier), page)


@blueprint.route("/cluster", methods=["GET", "POST"])
def cluster(dataset_id: str) -> ResponseReturnValue:
    dataset = datasets.get(g.tenant, dataset_id)
    earlier, dropped = _earlier(dataset, "clustering")
    if request.method == "POST":
        form = ClusteringForm.posted(dataset, earlier, request.form)
    else:
        form = ClusteringForm.filled(dataset, earlier)

    def page(problem: str | None = None) -> str:
        return render_template("cluster.html", dataset=dataset, form=form, dropped=dropped, problem=problem)

    return _submit(form.body, page) if request.method == "POST" else page()


def _earlier(dataset: Json, kind: str) -> tuple[Json, list[str]]:
    """The request of the job that is being revised, fitted to this table, and what did not fit."""
    if not request.args.get("earlier"):
        return {}, []
    earlier, dropped = revisions.carried(g.tenant, request.args["earlier"], dataset)
    if earlier["kind"] != kind:
        raise Conflict("That job is of another kind, so this form cannot revise it.")
    return earlier, dropped


def _submit(body: Callable[[], Json], page: Callable[[str], str]) -> ResponseReturnValue:
    """Go to the new job, or back to the form as it was filled in, with what is wrong."""
    try:
        fields = body()
        key = idempotency_key(fields)
        if earlier := request.args.get("earlier"):
            # The program that listens to the earlier job did not ask for this one.
            job = revisions.revise(g.tenant, earlier, fields | {"webhook": None}, request.url_root, key)
        else:
            given = {name: value for name, value in fields.items() if value is not None}
            job = submission.submit(g.tenant, given, request.url_root, key)
    except (InputError, ValidationError) as error:
        status, detail, _ = explain(error)
        return page(detail), status
    return redirect(url_for("pages.job.show", job_id=job["id"]), 303)
