"""What the analyst can do about questions: ask about a link, and drop an answer."""

from flask import Blueprint, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from orienteer.jobs.experts import answers, questions
from orienteer.json_types import Json

blueprint = Blueprint("panel", __name__, url_prefix="/app/jobs/<job_id>")


@blueprint.post("/questions")
def ask(job_id: str) -> ResponseReturnValue:
    pair, lag = [request.form["from"], request.form["to"]], request.form.get("lag", 0, type=int)
    return _show(questions.ask_about(g.tenant, job_id, pair, lag))


@blueprint.post("/answers/<answer_id>/drop")
def drop(job_id: str, answer_id: str) -> ResponseReturnValue:
    return _show(answers.drop(g.tenant, job_id, answer_id))


def _show(question: Json) -> ResponseReturnValue:
    """In the question's own job, which is a revision if the one on the page had ended."""
    return redirect(url_for("pages.job.asked", job_id=question["job"], _anchor=question["id"]), 303)
