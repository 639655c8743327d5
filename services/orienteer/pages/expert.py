"""The expert's pages. The token in the address is the only credential, and a GET changes nothing."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from marshmallow import ValidationError
from werkzeug.datastructures import MultiDict

from orienteer.errors import InputError
from orienteer.jobs import jobs, waiting
from orienteer.jobs.experts import answers, replies, sittings
from orienteer.jobs.experts.authors import INVITED
from orienteer.jobs.experts.sittings import Sitting
from orienteer.json_types import Json
from orienteer.pages import answer_form, visitors
from orienteer.pages.crosstab import Crosstab, stored_crosstab
from orienteer.pages.picture import is_large, picture
from orienteer.runtime.errors import Busy, Conflict, NotFound, Unavailable
from orienteer.runtime.offload import offload
from orienteer.web.problems import explain

blueprint = Blueprint("expert", __name__)
blueprint.add_app_template_global(replies.overruled)

SETTLE_SECONDS = 2
"""How long a reply is held, so that most answers come back with what they settled."""


@blueprint.get("/v1/callbacks/<token>")
def question(token: str, problem: str | None = None) -> str:
    sitting = sittings.at_question(token, visitors.visitor())
    [asked] = sitting.questions.values()
    home, action = url_for(".question", token=token), url_for(".answer", token=token)
    return _page("question.html", sitting, asked, problem, home=home, action=action)


@blueprint.route("/answer/<token>", methods=["GET", "POST"])
def answer(token: str) -> ResponseReturnValue:
    home = url_for(".question", token=token)
    if request.method != "POST":
        return redirect(home, 303)
    sitting = sittings.at_question(token, visitors.visitor())
    [asked] = sitting.questions.values()
    return _apply_form(sitting, asked, home, lambda problem: question(token, problem))


@blueprint.get("/expert/<token>")
def round_of_questions(token: str, problem: str | None = None) -> ResponseReturnValue:
    sitting = sittings.at_link(token, visitors.visitor())
    home = url_for(".round_of_questions", token=token)
    shown = sitting.questions.get(request.values.get("question", ""))
    last = sitting.questions.get(request.args.get("answered", ""))
    if shown is None and sitting.unanswered:
        # Each question has an address of its own, or Back would fill the next one with this one's answer.
        where = {"question": sitting.unanswered[0]["id"], "answered": last and last["id"]}
        return redirect(url_for(".round_of_questions", token=token, **where), 303)
    last = last if last and last["answers"] else None
    return _page("round.html", sitting, shown, problem, home=home, action=home, last=last)


@blueprint.post("/expert/<token>")
def answer_in_round(token: str) -> ResponseReturnValue:
    sitting = sittings.at_link(token, visitors.visitor())
    # Questions go by their ids here: their own tokens would outlive the link's revocation.
    asked = sitting.questions.get(request.form["question"]) or abort(404)
    where = "question" if "withdraw" in request.form else "answered"
    onwards = url_for(".round_of_questions", token=token, **{where: asked["id"]})
    return _apply_form(sitting, asked, onwards, lambda problem: round_of_questions(token, problem))


@blueprint.errorhandler(NotFound)
def show_dead_link(error: NotFound) -> ResponseReturnValue:
    detail = "It may be incomplete, or have been revoked. Ask whoever sent it for a new one."
    return render_template("error.html", title="This link does not work", detail=detail), 404


def _apply_form(
    sitting: Sitting, asked: Json, onwards: str, refuse: Callable[[str], Any]
) -> ResponseReturnValue:
    """Record what was posted, and give the workers a moment to learn from it."""
    form, token, author = request.form, sitting.tokens[asked["id"]], sitting.author
    response = redirect(onwards, 303)
    if "forget" in form:
        visitors.forget(response)
        return response
    if author.holder != INVITED:
        author = replace(author, name=form.get("expert", "").strip() or None)
    try:
        if "withdraw" in form:
            changed = answers.withdraw(token, author, revise=True)
        else:
            changed = answers.give(token, answer_form.answer_in(form, asked), author, correcting=True)
    except (InputError, ValidationError, Conflict) as error:
        status, detail, _ = explain(error)
        return refuse(detail), status
    if author.holder != INVITED:
        visitors.remember(response, author.name or sitting.author.name)
    waiting.wait(sitting.tenant, changed["job"], SETTLE_SECONDS)
    return response


def _page(template: str, sitting: Sitting, shown: Json | None, problem: str | None, **context: Any) -> str:
    own = shown["answers"][-1] if shown and shown["answers"] else None
    refused = bool(problem) and "withdraw" not in request.form
    asking = shown and sitting.takes_answer(shown) and (not own or refused or "change" in request.args)
    result = None
    with suppress(Conflict):  # there is no graph yet
        result = jobs.result(sitting.tenant, sitting.job["id"])
    if shown and asking:
        typed = request.form if refused else answer_form.filled_with(own, shown) if own else MultiDict()
        context |= {"typed": typed, "plot": _plot(sitting, shown, result), "sureness": answer_form.SURENESS}
    if result and sitting.may_see_graph(shown):
        context["graph"] = _graph(result, shown if asking else None, context.get("last"))
    return render_template(
        template,
        sitting=sitting,
        status=sitting.job["status"],
        named=sitting.author.holder == INVITED,
        visitor=visitors.secret_for_form(),
        question=shown,
        own=own,
        asking=asking,
        result=result,
        problem=problem,
        **context,
    )


def _graph(result: Json, asked: Json | None, last: Json | None) -> str:
    focus = asked["variables"][0] if asked and is_large(result) else None
    return picture(result, focus, [asked] if asked else [], last["answers"][-1]["settled"] if last else None)


def _plot(sitting: Sitting, asked: Json, result: Json | None) -> Crosstab | None:
    # A table of values at one time would mislead about a delay. The first release stored no recipe.
    if asked["kind"] == "pair" and not asked["lag"] and result and result.get("recipe"):
        with suppress(Busy, Unavailable, InputError):  # the question can be answered without its plot
            return offload(stored_crosstab, sitting.job["dataset"], result["recipe"], asked["variables"])
    return None
