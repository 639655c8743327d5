"""What an expert sends: checked against its question, and compared with what others sent."""

from collections.abc import Sequence
from itertools import combinations

from marshmallow import fields, validate

from orienteer.errors import InputError
from orienteer.json_types import Json
from orienteer.learning.schemas import AnswerSchema


class ReplySchema(AnswerSchema):
    comment = fields.String(load_default=None, validate=validate.Length(max=4000))


def read(body: object, question: Json) -> Json:
    """The reply as it is stored, given the question's content."""
    if not isinstance(body, dict):
        raise InputError("An answer must be a JSON object.")
    kind, variables = question.get("kind", "pair"), question["variables"]
    lag = question.get("lag", 0)
    if body.get("lag", lag) != lag:
        raise InputError(f"This question is about a lag of {lag}.", "lag")
    body = {part: value for part, value in body.items() if part != "lag"} | ({"lag": lag} if lag else {})
    reply = _about_pair(body, variables) if kind == "pair" else _about_many(body, kind, variables)
    name = (reply["expert"] or "").strip()
    if any(character < " " for character in name):
        raise InputError("A name must not hold control characters.", "expert")
    return reply | {"expert": name or None}


def unknown(question: Json) -> Json:
    return claim_of(read({"answer": "unknown"}, question))


def claim_of(reply: Json) -> Json:
    """The part that the learner takes."""
    return {part: value for part, value in reply.items() if part != "comment"}


def same(one: Json, other: Json) -> bool:
    """Whether two replies say the same, as surely."""
    return all(one[part] == other.get(part) for part in one.keys() - {"expert", "comment"})


def disagree(replies: Sequence[Json]) -> bool:
    """Whether any two cannot both be true. Not knowing, or being less sure, contradicts nobody."""
    verdicts, before = set(), set()
    for reply in replies:
        if reply["answer"] == "order":
            groups = combinations(reply["groups"], 2)
            before |= {(a, b) for earlier, later in groups for a in earlier for b in later}
        elif reply["answer"] == "fixed":
            verdicts.add(tuple(reply["fixed"]))
        elif reply["answer"] == "direction":
            verdicts.add((reply["from"], reply["to"])[:: 1 if reply["probability"] >= 0.5 else -1])
        elif reply["answer"] != "unknown":
            verdicts.add((reply["answer"],))
    return len(verdicts) > 1 or any((b, a) in before for a, b in before)


def overruled(reply: Json, result: Json | None) -> list[Json]:
    """The result's conflicts that are about this reply."""
    return [
        conflict
        for conflict in (result["conflicts"] if result else ())
        if conflict["source"] == "answer"
        and conflict.get("said", reply["answer"]) == reply["answer"]
        and reply["expert"] in (None, conflict["expert"])
        and _says(reply, conflict["from"], conflict["to"])
    ]


def _says(reply: Json, cause: str, effect: str) -> bool:
    if reply["answer"] == "fixed":
        return cause in reply["fixed"] or effect in reply["fixed"]
    if reply["answer"] == "order":
        return {cause, effect} <= {name for group in reply["groups"] for name in group}
    if reply["answer"] == "direction":
        return (reply["from"], reply["to"])[:: 1 if reply["probability"] >= 0.5 else -1] == (cause, effect)
    return reply["answer"] != "unknown" and {reply["from"], reply["to"]} == {cause, effect}


def _about_pair(body: Json, variables: list[str]) -> Json:
    first, second = variables
    for part in ("fixed", "groups", "kind"):
        if body.get(part, "pair") != "pair":
            raise InputError(f"This question is about the link between {first!r} and {second!r}.", part)
    pair = {"from": first, "to": second}
    undirected = body.get("answer") in ("unrelated", "hidden_cause", "unknown")
    reply: Json = ReplySchema().load(pair | body if undirected else body)
    if {reply["from"], reply["to"]} != set(variables):
        stray = "to" if reply["from"] in variables else "from"
        raise InputError(f"This question is about {first!r} and {second!r}, not {reply[stray]!r}.", stray)
    return reply | pair if undirected else reply


def _about_many(body: Json, kind: str, variables: list[str]) -> Json:
    part = "fixed" if kind == "fixed" else "groups"
    said = body.get("answer", kind)
    parts = body.keys() & {"from", "to", "fixed", "groups"}
    if said not in (kind, "unknown") or parts != ({part} if said == kind else set()):
        raise InputError(f'Answer this question with "{part}", or with "answer": "unknown".', part)
    reply: Json = ReplySchema().load(body | {"kind": kind, "answer": said, "variables": variables})
    if said == "unknown":
        return reply
    groups = [reply["fixed"]] if kind == "fixed" else reply["groups"]
    for name in (name for group in groups for name in group):
        if name not in variables:
            raise InputError(f"This question is not about {name!r}.", part)
    # In the question's own order, so that equal answers are stored alike.
    groups = [[name for name in variables if name in group] for group in groups]
    return reply | {part: groups[0] if kind == "fixed" else [group for group in groups if group]}
