"""A question's form: the answer that it posts, and how an earlier answer fills it."""

from itertools import groupby

from werkzeug.datastructures import MultiDict

from orienteer.errors import InputError
from orienteer.json_types import Json

Form = MultiDict[str, str]
"""Variables go by their place in the question, since a browser may alter the line breaks in a name."""

SURENESS = {"0.6": "A hunch", "0.75": "Likely", "0.9": "Very sure", "1": "Certain"}


def answer_in(form: Form, question: Json) -> Json:
    notes = {name: text for name in ("expert", "comment") if (text := form.get(name, "").strip())}
    if form.get("choice") == "unknown":
        return {"answer": "unknown"} | notes
    read = {"pair": _pair, "fixed": _fixed, "order": _order}[question["kind"]]
    return read(form, question["variables"]) | {"probability": form.get("probability")} | notes


def filled_with(answer: Json, question: Json) -> Form:
    place = {name: str(at) for at, name in enumerate(question["variables"])}
    form: Form = MultiDict({"comment": answer["comment"] or "", "choice": answer["answer"]})
    if answer["answer"] != "unknown":
        form["probability"] = min(SURENESS, key=lambda value: abs(float(value) - answer["probability"]))
    if answer["answer"] == "direction":
        form["choice"] = "forward" if place[answer["from"]] == "0" else "backward"
    elif answer["answer"] == "fixed":
        form.setlist("fixed", [place[name] for name in answer["fixed"]] or ["none"])
    elif answer["answer"] == "order":
        for step, group in enumerate(answer["groups"], 1):
            form.update({f"step{place[name]}": str(step) for name in group})
    return form


def _pair(form: Form, variables: list[str]) -> Json:
    first, second = variables
    answers: dict[str | None, Json] = {
        "forward": {"from": first, "to": second},
        "backward": {"from": second, "to": first},
        "hidden_cause": {"answer": "hidden_cause"},
        "unrelated": {"answer": "unrelated"},
    }
    if form.get("choice") not in answers:
        raise InputError("Choose one of the answers.", "choice")
    return answers[form["choice"]]


def _fixed(form: Form, variables: list[str]) -> Json:
    ticks = form.getlist("fixed")
    ticked = [name for at, name in enumerate(variables) if str(at) in ticks]
    if bool(ticked) == ("none" in ticks):
        raise InputError("Tick either the ones that nothing else affects, or “None of these”.", "fixed")
    return {"fixed": ticked}


def _order(form: Form, variables: list[str]) -> Json:
    steps = {name: form.get(f"step{at}", 0, type=int) for at, name in enumerate(variables)}
    placed = sorted(filter(steps.get, variables), key=steps.__getitem__)
    if len(placed) < 2:
        raise InputError("Give a place to at least two of them.", "groups")
    return {"groups": [list(group) for _, group in groupby(placed, steps.get)]}
