"""The JSON that learning takes and gives, as the library, the command line and the API all check it."""

from typing import Any

from marshmallow import Schema, ValidationError, fields, post_load
from marshmallow.validate import Length, OneOf, Range

from orienteer.tables.limits import MAX_COLUMNS, MAX_NAME_LENGTH
from orienteer.validation import about

MAX_CLAIMS = 100_000

_ANSWERS = {
    "pair": ("direction", "unrelated", "hidden_cause", "unknown"),
    "fixed": ("fixed", "unknown"),
    "order": ("order", "unknown"),
}
"""For each kind of question, what can be said. The first is the default."""


def _name(**options: Any) -> fields.String:
    return fields.String(validate=Length(1, MAX_NAME_LENGTH), **options)


def _probability(default: float, description: str) -> fields.Float:
    in_range = Range(0, 1, error="Must be between 0 and 1, not {input}.")
    return fields.Float(load_default=default, validate=in_range, **about(description))


def _many(item: fields.Field[Any], description: str) -> fields.List[Any]:
    return fields.List(item, load_default=list, validate=Length(max=MAX_CLAIMS), **about(description))


def _names(**options: Any) -> fields.List[Any]:
    return fields.List(_name(), validate=Length(max=MAX_COLUMNS), **options)


def _groups(**options: Any) -> fields.List[Any]:
    return fields.List(_names(), validate=Length(max=MAX_COLUMNS), **options)


def _lag(**options: Any) -> fields.Integer:
    description = about("How many time steps `from` comes before `to`.")
    return fields.Integer(strict=True, validate=Range(0, 10_000), **description, **options)


class ArcSchema(Schema):
    class Meta:
        include = {"from": _name(required=True), "to": _name(required=True)}  # noqa: RUF012


class StatementSchema(ArcSchema):
    probability = _probability(1.0, "The belief that the link runs this way, or that it has a hidden cause.")
    existence = _probability(1.0, "The belief that the two are directly linked at all.")
    hidden_cause = fields.Boolean(load_default=False, **about("Something outside the table drives both."))
    lag = _lag(load_default=0)
    expert = _name(load_default=None)


class BanSchema(ArcSchema):
    probability = _probability(1.0, "The belief that there is no such arc.")
    lag = _lag(load_default=None)
    expert = _name(load_default=None)


class OrderSchema(Schema):
    groups = _groups(required=True, **about("The variables in the order in which they come about."))
    probability = _probability(1.0, "The belief that any two of them come in this order.")
    expert = _name(load_default=None)


class FixedSchema(Schema):
    variables = _names(required=True)
    probability = _probability(1.0, "The belief, for each of them, that nothing else here affects it.")
    expert = _name(load_default=None)


class Fixed(fields.Field[Any]):
    """A name, or some names with a belief and its author."""

    def __init__(self) -> None:
        names = {"type": "array", "items": {"type": "string"}}
        parts = {"variables": names, "probability": {"type": "number"}, "expert": {"type": "string"}}
        unsure = {"type": "object", "properties": parts, "required": ["variables"]}
        super().__init__(metadata={"oneOf": [{"type": "string"}, unsure]})

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        return FixedSchema().load(value) if isinstance(value, dict) else _name().deserialize(value)


class AnswerSchema(Schema):
    """About a pair it has `from` and `to`. About several variables it has `fixed` or `groups`."""

    class Meta:
        include = {"from": _name(), "to": _name()}  # noqa: RUF012

    answer = fields.String(validate=OneOf(sorted({said for kind in _ANSWERS.values() for said in kind})))
    probability = _probability(1.0, "The belief in this answer.")
    expert = _name(load_default=None)
    lag = _lag()
    kind = fields.String(validate=OneOf(list(_ANSWERS)), **about("The question's. It can be left out."))
    variables = _names(**about("Those that the question offered."))
    fixed = _names(**about("Those that nothing else in the table can affect."))
    groups = _groups(**about("The variables in the order in which they come about."))

    @post_load
    def _complete(self, given: dict[str, Any], **_: Any) -> dict[str, Any]:
        implied = "fixed" if "fixed" in given else "order" if "groups" in given else "pair"
        kind = given.pop("kind", given["answer"] if given.get("answer") in _ANSWERS else implied)
        said = given.setdefault("answer", _ANSWERS[kind][0])
        if said not in _ANSWERS[kind]:
            raise ValidationError(f"Must be one of: {', '.join(_ANSWERS[kind])}.", "answer")
        needed = ["from", "to"] if kind == "pair" else {"fixed": ["fixed"], "order": ["groups"]}.get(said, [])
        for part in ("from", "to", "fixed", "groups"):
            if part in needed and part not in given:
                raise ValidationError("Missing data for required field.", part)
            if part not in needed and given.pop(part, None):
                raise ValidationError(f"An answer of {said!r} to a question of kind {kind!r} has none.", part)
        if kind == "pair":
            return {part: value for part, value in given.items() if part != "variables"}
        named = [*given.get("fixed", ()), *(name for group in given.get("groups", ()) for name in group)]
        return {"kind": kind, "variables": named} | given


class KnowledgeSchema(Schema):
    statements = _many(fields.Nested(StatementSchema), "Direct links that experts believe in.")
    forbidden = _many(
        fields.Nested(BanSchema), "Direct arcs that should not appear. Each bans one direction."
    )
    tiers = _groups(load_default=list, **about("No arc or path leads to an earlier tier."))
    orders = _many(fields.Nested(OrderSchema), "Tiers that may be wrong.")
    fixed = _many(Fixed(), "Variables that nothing causes, except perhaps another fixed one.")
    answers = _many(fields.Nested(AnswerSchema), "Answers given in earlier jobs, which are not asked again.")


class ConfidenceSchema(Schema):
    existence = fields.Float(**about("The chance that the two are directly linked."))
    hidden = fields.Float(**about("Given a link, the chance that something outside the table drives both."))
    direction = fields.Float(**about("Given that one causes the other, the chance that it is `from`."))


class EdgeSchema(ArcSchema):
    directed = fields.Boolean()
    hidden_cause = fields.Boolean(**about("Something outside the table is the cause of both."))
    lag = fields.Integer(**about("How many time steps `from` comes before `to`."))
    oriented_by = fields.String(
        allow_none=True, **about("`data`, `expert`, `propagation`, `definition` or `time`.")
    )
    reason = fields.String(allow_none=True, **about("Names the knowledge that directed the edge."))
    support = fields.Float(**about("The log score, in nats, that the data would lose without this link."))
    confidence = fields.Nested(ConfidenceSchema, allow_none=True)
    sign = fields.Integer(allow_none=True, **about("1 if `to` rises with `from`, and -1 if it falls."))
    strength = fields.Float(allow_none=True, **about("The size of the partial correlation, from 0 to 1."))


class LikelyMissingSchema(ArcSchema):
    lag = fields.Integer()
    confidence = fields.Nested(ConfidenceSchema)


class ConflictSchema(ArcSchema):
    source = fields.String(**about("What was overruled: a kind of claim, or the `data`."))
    said = fields.String(**about("`direction`, `unrelated`, `hidden_cause`, `ban`, `fixed` or `order`."))
    expert = fields.String(allow_none=True)
    reason = fields.String()


class ExpertSchema(Schema):
    name = fields.String(allow_none=True)
    statements = fields.Integer()
    answers = fields.Integer()
    reliability = fields.Float(**about("The estimated share of this expert's statements that are right."))


class ClaimSchema(Schema):
    kind = fields.String(**about("`statement`, `ban`, `tiers`, `order`, `fixed` or `answer`."))
    variables = fields.List(fields.String())
    probability = fields.Float()
    expert = fields.String(allow_none=True)
    said = fields.String(**about("What was stated, in words."))
    outcome = fields.String(**about("`held`, `partly`, `overruled`, `open`, `unused` or `ignored`."))
    text = fields.String(**about("What became of it, in words."))


class DisagreementSchema(ArcSchema):
    sides = fields.List(fields.List(fields.String(allow_none=True)), **about("The experts on each side."))
    text = fields.String()


class LeftoverSchema(ArcSchema):
    lag = fields.Integer()
    correlation = fields.Float(**about("The size of what is left between the two, given their causes."))


class CheckSchema(Schema):
    pairs = fields.Integer(**about("How many pairs the graph says are independent, given their causes."))
    failed = fields.Integer(**about("How many of them are not so in the table."))
    detectable = fields.Float(allow_none=True, **about("About the least correlation that would count."))
    worst = fields.List(fields.Nested(LeftoverSchema))
    text = fields.String()


class HiddenFactorSchema(Schema):
    variables = fields.List(fields.String(), **about("One thing outside the table drives all of these."))


class ResultSchema(Schema):
    method = fields.String()
    variables = fields.List(fields.String())
    edges = fields.List(fields.Nested(EdgeSchema))
    dag = fields.List(fields.List(fields.String()), **about("One way to direct all edges, as [from, to]."))
    likely_missing = fields.List(fields.Nested(LikelyMissingSchema))
    hidden_factors = fields.List(fields.Nested(HiddenFactorSchema))
    check = fields.Nested(CheckSchema, allow_none=True)
    families = fields.Dict(
        fields.String(), fields.String(), **about("The kind of model that fitted each effect best.")
    )
    claims = fields.List(fields.Nested(ClaimSchema), **about("Each thing stated, and what became of it."))
    conflicts = fields.List(fields.Nested(ConflictSchema))
    disagreements = fields.List(fields.Nested(DisagreementSchema))
    tiers = fields.List(fields.List(fields.String()), **about("The surest order that the graph keeps."))
    fixed = fields.List(fields.String(), **about("The variables said to be fixed that the graph keeps so."))
    recipe = fields.Dict(allow_none=True, **about("How the variables were made from the table."))
    experts = fields.List(fields.Nested(ExpertSchema))
    binned = fields.Dict(fields.String(), fields.List(fields.Float()))
    max_depth = fields.Integer(allow_none=True)
    warnings = fields.List(fields.String())
    timings = fields.Dict(fields.String(), fields.Float())
