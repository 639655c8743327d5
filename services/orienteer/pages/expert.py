"""The expert's pages. The token in the address is the only credential, and a GET changes nothing."""

from contextlib import suppress

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from marshmallow import ValidationError

from orienteer.errors import InputError
from orienteer.jobs import jobs, waiting
from orienteer.jobs.experts import links, questions
from orienteer.json_types import Json
from orienteer.pages.crosstab import Crosstab, stored_crosstab
from orienteer.pages.picture import is_large, picture
from orienteer.runtime.errors import Busy, Conflict, NotFound, Unavailable
from orienteer.runtime.offload import offload
from orienteer.web.problems import explain

blueprint = Blueprint("expert", __name__)

SETTLE_SECONDS = 2
"""How long a reply is held, so that most answers come back with what they settled."""
SURENESS = {"0.6": "A hunch", "0.75": "Likely", "0.9": "Very sure", "1": "Certain"}
REFUSALS = (InputError, ValidationError, Conflict)


@blueprint.get("/v1/callbacks/<token>")
def question(token: str, problem: str | None = None) -> str:
    asked = questions.by_token(token)
    tenant, job_id = questions.owner(token)
    return render_template(
        "question.html",
        question=asked,
        status=jobs.get(tenant, job_id)["status"],
        plot=_plot(tenant, asked),
        action=url_for(".answer", token=token),
        sureness=SURENESS,
        problem=problem,
    )


@blueprint.post("/answer/<token>")
def answer(token: str) -> ResponseReturnValue:
    try:
        _record(token, expert=None)
    except REFUSALS as error:
        status, detail, _ = explain(error)
        return question(token, detail), status
    return redirect(url_for(".question", token=token), 303)


@blueprint.get("/expert/<token>")
def round_of_questions(token: str, problem: str | None = None) -> str:
    link = links.follow(token)
    tenant, job = link["tenant"], link["job"]
    pending = next((one for one in link["questions"] if one["status"] == "pending"), None)
    last = _find(link, request.args.get("answered"))
    last = last if last and last["answer"] else None
    result = graph = None
    if link["show_graph"]:
        with suppress(Conflict):  # there is no graph yet
            result = jobs.result(tenant, job["id"])
            focus = pending["variables"][0] if pending and is_large(result) else None
            graph = picture(result, focus, [pending] if pending else [], last["settled"] if last else None)
    return render_template(
        "round.html",
        link=link,
        status=job["status"],
        question=pending,
        last=last,
        number=1 + sum(one["status"] == "answered" for one in link["questions"]),
        plot=pending and _plot(tenant, pending),
        result=result,
        graph=graph,
        action=url_for(".answer_in_round", token=token),
        sureness=SURENESS,
        problem=problem,
    )


@blueprint.post("/expert/<token>")
def answer_in_round(token: str) -> ResponseReturnValue:
    link = links.follow(token)
    # Questions go by their ids here: their own tokens would outlive the link's revocation.
    asked = _find(link, request.form["question"]) or abort(404)
    try:
        _record(questions.token_of(asked), link["expert"])
    except REFUSALS as error:
        status, detail, _ = explain(error)
        return round_of_questions(token, detail), status
    return redirect(url_for(".round_of_questions", token=token, answered=asked["id"]), 303)


@blueprint.errorhandler(NotFound)
def show_dead_link(error: NotFound) -> ResponseReturnValue:
    detail = "It may be incomplete, or have been revoked. Ask whoever sent it for a new one."
    return render_template("error.html", title="This link does not work", detail=detail), 404


def _find(link: Json, question_id: str | None) -> Json | None:
    return next((one for one in link["questions"] if one["id"] == question_id), None)


def _record(token: str, expert: str | None) -> None:
    """Apply the posted form to the question, and give the workers a moment to learn from it."""
    if "withdraw" in request.form:
        questions.withdraw(token)
    else:
        questions.answer(token, _answer_in_form(questions.by_token(token)["variables"], expert))
    waiting.wait(*questions.owner(token), SETTLE_SECONDS)


def _answer_in_form(variables: list[str], expert: str | None) -> Json:
    form = request.form
    first, second = variables
    probability = form.get("probability")
    bodies: dict[str | None, Json] = {
        "forward": {"from": first, "to": second, "probability": probability},
        "backward": {"from": second, "to": first, "probability": probability},
        "unrelated": {"answer": "unrelated", "probability": probability},
        "unknown": {"answer": "unknown"},
    }
    if form.get("choice") not in bodies:
        raise InputError("Choose one of the four answers.", "choice")
    notes = {"expert": expert or form.get("expert", "").strip(), "comment": form.get("comment", "").strip()}
    return bodies[form["choice"]] | {name: text for name, text in notes.items() if text}


def _plot(tenant: str, asked: Json) -> Crosstab | None:
    if asked["status"] != "pending":
        return None
    with suppress(Busy, Unavailable, InputError):  # the question can be answered without its plot
        return offload(stored_crosstab, jobs.request(tenant, asked["job"]), asked["variables"])
    return None
