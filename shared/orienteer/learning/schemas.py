"""The JSON that learning takes and gives, as the library, the command line and the API all check it."""

from typing import Any

from marshmallow import Schema, fields
from marshmallow.validate import Length, OneOf, Range

from orienteer.tables.limits import MAX_NAME_LENGTH
from orienteer.validation import about

MAX_CLAIMS = 100_000


def _name(**options: Any) -> fields.String:
    return fields.String(validate=Length(1, MAX_NAME_LENGTH), **options)


def _probability(default: float, description: str) -> fields.Float:
    in_range = Range(0, 1, error="Must be between 0 and 1, not {input}.")
    return fields.Float(load_default=default, validate=in_range, **about(description))


def _many(schema: type[Schema], description: str) -> fields.List[Any]:
    return fields.List(
        fields.Nested(schema), load_default=list, validate=Length(max=MAX_CLAIMS), **about(description)
    )


class ArcSchema(Schema):
    class Meta:
        include = {"from": _name(required=True), "to": _name(required=True)}  # noqa: RUF012


class StatementSchema(ArcSchema):
    probability = _probability(1.0, "The belief that the link runs this way.")
    existence = _probability(1.0, "The belief that the two are directly linked at all.")
    expert = _name(load_default=None)


class AnswerSchema(ArcSchema):
    answer = fields.String(load_default="direction", validate=OneOf(("direction", "unrelated", "unknown")))
    probability = _probability(1.0, "The belief in this answer.")
    expert = _name(load_default=None)


class KnowledgeSchema(Schema):
    statements = _many(StatementSchema, "Direct links that experts believe in.")
    forbidden = _many(ArcSchema, "Arcs that must not appear. Each bans one direction.")
    tiers = fields.List(fields.List(_name()), load_default=list, **about("No arc points to an earlier tier."))
    answers = _many(AnswerSchema, "Answers given in earlier jobs. These pairs are not asked about again.")


class ConfidenceSchema(Schema):
    existence = fields.Float(**about("The chance that the two are directly linked."))
    hidden = fields.Float(**about("Given a link, the chance that something outside the table drives both."))
    direction = fields.Float(**about("Given that one causes the other, the chance that it is `from`."))


class EdgeSchema(ArcSchema):
    directed = fields.Boolean()
    hidden_cause = fields.Boolean(**about("Something outside the table is the cause of both."))
    lag = fields.Integer(**about("How many time steps `from` comes before `to`."))
    oriented_by = fields.String(allow_none=True, **about("`data`, `expert`, `propagation` or null."))
    support = fields.Float(**about("The log score, in nats, that the data would lose without this link."))
    confidence = fields.Nested(ConfidenceSchema, allow_none=True)


class LikelyMissingSchema(ArcSchema):
    lag = fields.Integer()
    confidence = fields.Nested(ConfidenceSchema)


class ConflictSchema(ArcSchema):
    source = fields.String(**about("What was overruled: a `statement`, an `answer` or the `data`."))
    expert = fields.String(allow_none=True)
    reason = fields.String()


class ExpertSchema(Schema):
    name = fields.String(allow_none=True)
    statements = fields.Integer()
    reliability = fields.Float(**about("The estimated share of this expert's statements that are right."))


class ResultSchema(Schema):
    method = fields.String()
    variables = fields.List(fields.String())
    edges = fields.List(fields.Nested(EdgeSchema))
    dag = fields.List(fields.List(fields.String()), **about("One way to direct all edges, as [from, to]."))
    likely_missing = fields.List(fields.Nested(LikelyMissingSchema))
    conflicts = fields.List(fields.Nested(ConflictSchema))
    experts = fields.List(fields.Nested(ExpertSchema))
    binned = fields.Dict(fields.String(), fields.List(fields.Float()))
    max_depth = fields.Integer(allow_none=True)
    warnings = fields.List(fields.String())
    timings = fields.Dict(fields.String(), fields.Float())
