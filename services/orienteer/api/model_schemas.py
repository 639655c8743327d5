"""The messages of the routes that put questions to a job's model."""

from typing import Any

from marshmallow import Schema, ValidationError, fields, validates_schema
from marshmallow.validate import Length, Range

from orienteer.effects.replies import MAX_STEPS
from orienteer.networks.formats.references import ReferenceEdgeSchema, ReferenceSchema
from orienteer.tables.choices import Bins
from orienteer.validation import about


def _require_plain(value: object) -> None:
    if not isinstance(value, str | int | float):
        raise ValidationError("Must be the name of a state, or a number.")


def _value(**metadata: str) -> fields.Raw:
    return fields.Raw(validate=_require_plain, metadata={"type": ["string", "number", "boolean"], **metadata})


def _values(description: str) -> fields.Dict:
    return fields.Dict(fields.String(), _value(), **about(description))


def _names(**options: Any) -> fields.List[str]:
    return fields.List(fields.String(), **options)


class ModelQuerySchema(Schema):
    target = fields.String(required=True, **about("The variable to ask about."))
    do = _values("Variables that are set, each to a state, a number or the name of a bin.")
    evidence = _values("Variables that are seen. A number picks a bin.")
    bins = fields.Dict(fields.String(), Bins(), **about("Bins for numeric variables, for this query alone."))


class ScenarioSchema(Schema):
    arcs = fields.List(_names(), **about("One way for the undirected edges to point."))
    probabilities = fields.Dict(fields.String(), fields.Float())


class DistributionSchema(Schema):
    target = fields.String()
    do = fields.Dict(fields.String(), fields.String())
    evidence = fields.Dict(fields.String(), fields.String())
    settled = fields.Boolean(**about("False if undirected edges or a hidden cause leave it open."))
    probabilities = fields.Dict(
        fields.String(), fields.Float(), allow_none=True, **about("Null unless settled.")
    )
    ranges = fields.Dict(fields.String(), fields.List(fields.Float()))
    mean = fields.Float(allow_none=True, **about("Of a numeric target, if settled."))
    ask = _names(allow_none=True, **about("The edge whose direction matters most."))
    scenarios = fields.List(fields.Nested(ScenarioSchema))
    warnings = _names()


class DriversRequestSchema(Schema):
    outcome = fields.String(required=True)
    state = _value(
        description="For an outcome of categories, the one whose chance is meant. By default the last."
    )


class EffectRequestSchema(DriversRequestSchema):
    cause = fields.String(required=True)
    values = fields.List(
        _value(),
        validate=Length(equal=2),
        **about("The cause's value before and after. By default its quartiles, or its two commonest states."),
    )
    steps = fields.Integer(
        strict=True,
        validate=Range(0, MAX_STEPS),
        **about("With time, how many steps later to watch the outcome."),
    )
    curve = fields.Boolean(**about("Whether to add the change across the range of a numeric cause."))


class EffectEstimateSchema(Schema):
    estimate = fields.Float(allow_none=True, **about("In the outcome's units. Null where it is unknowable."))
    interval = fields.List(fields.Float(), allow_none=True, **about("Holds the effect with a chance of 95%."))


class EffectCaseSchema(EffectEstimateSchema):
    arcs = fields.List(_names(), **about("What this case assumes, as [cause, effect]."))
    hidden_cause = fields.Boolean()
    chance = fields.Float()
    adjusted_for = _names()


class CurvePointSchema(EffectEstimateSchema):
    value = fields.Float()


class EffectSchema(EffectEstimateSchema):
    cause = fields.String()
    outcome = fields.String()
    values = fields.List(_value())
    state = fields.String(allow_none=True, **about("Null if the outcome is a number."))
    steps = fields.Integer()
    means = fields.List(fields.Float(), allow_none=True, **about("The outcome under each of `values`."))
    unadjusted = fields.Float(
        allow_none=True, **about("The plain difference between rows with the two values.")
    )
    adjusted_for = _names()
    rows = fields.Integer()
    narrowed = fields.Boolean(**about("True if it holds only for rows that could have had either value."))
    robustness = fields.Float(
        allow_none=True,
        **about(
            "The share of the unexplained variation, in cause and outcome, that a hidden cause needs to "
            "undo it."
        ),
    )
    settled = fields.Boolean(**about("False if the answer hangs on a doubtful link."))
    cases = fields.List(fields.Nested(EffectCaseSchema))
    ask = _names(allow_none=True, **about("The link that matters most, unless settled."))
    question = fields.String(allow_none=True)
    curve = fields.List(fields.Nested(CurvePointSchema))
    summary = fields.String()
    warnings = _names()


class DriversSchema(Schema):
    outcome = fields.String()
    state = fields.String(allow_none=True)
    drivers = fields.List(fields.Nested(EffectSchema), **about("The largest first."))
    warnings = _names()


class FittedVariableSchema(Schema):
    name = fields.String()
    states = _names()
    cuts = fields.List(fields.Float(), **about("The edges between bins, if it was binned."))
    parents = _names()
    # Raw, because checking every number of a large table would hold up the API.
    probabilities = fields.Raw(
        metadata={
            "type": "array",
            "items": {"type": "array", "items": {"type": "number"}},
            "description": "A row for each combination of the parents' states, the last changing fastest.",
        }
    )


class FittedModelSchema(Schema):
    variables = fields.List(fields.Nested(FittedVariableSchema))
    undirected = fields.List(_names(), **about("Edges that could as well point the other way."))
    hidden_causes = fields.List(_names(), **about("Arcs that only stand in for a hidden common cause."))


class PictureOptionsSchema(Schema):
    focus = fields.String(**about("Draw only this variable and its neighbours."))
    legend = fields.Boolean(load_default=True)


class ComparisonRequestSchema(Schema):
    job = fields.String(**about("The id of another job. Give this or `reference`."))
    reference = fields.Nested(ReferenceSchema)

    @validates_schema
    def _require_one(self, data: dict[str, Any], **_: Any) -> None:
        if len(data) != 1:
            raise ValidationError("Give either `job` or `reference`.", "reference")


def _edges(description: str) -> fields.List[Any]:
    return fields.List(fields.Nested(ReferenceEdgeSchema), **about(description))


class ComparisonSchema(Schema):
    shd = fields.Integer(**about("The number of pairs that differ in any way."))
    structural_errors = fields.Integer(**about("The lines and arrowheads that differ."))
    precision = fields.Float()
    recall = fields.Float()
    f1 = fields.Float()
    same = _edges("Alike in both graphs.")
    reversed = _edges("Directed the other way in the reference.")
    undecided = _edges("Of another kind in the reference: directed, undirected or of a hidden cause.")
    extra = _edges("Only in this job's graph.")
    missing = _edges("Only in the reference.")
    only_in_result = _names()
    only_in_reference = _names()
