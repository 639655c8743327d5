"""The messages of the routes that put questions to a job's model."""

from typing import Any

from marshmallow import Schema, ValidationError, fields, validates_schema

from orienteer.networks.formats.references import ReferenceEdgeSchema, ReferenceSchema


def _require_plain(value: object) -> None:
    if not isinstance(value, str | int | float):
        raise ValidationError("Must be the name of a state, or a number.")


def _values(description: str) -> fields.Dict:
    value = fields.Raw(validate=_require_plain, metadata={"type": ["string", "number", "boolean"]})
    return fields.Dict(fields.String(), value, metadata={"description": description})


def _names(**options: Any) -> fields.List[str]:
    return fields.List(fields.String(), **options)


class ModelQuerySchema(Schema):
    target = fields.String(required=True, metadata={"description": "The variable to ask about."})
    do = _values("Variables that are set, each to a state or to a number that picks a bin.")
    evidence = _values("Variables that are seen.")


class ScenarioSchema(Schema):
    arcs = fields.List(_names(), metadata={"description": "One way for the undirected edges to point."})
    probabilities = fields.Dict(fields.String(), fields.Float())


class DistributionSchema(Schema):
    target = fields.String()
    do = fields.Dict(fields.String(), fields.String())
    evidence = fields.Dict(fields.String(), fields.String())
    settled = fields.Boolean(metadata={"description": "False if undirected edges change the answer."})
    probabilities = fields.Dict(
        fields.String(), fields.Float(), allow_none=True, metadata={"description": "Null unless settled."}
    )
    ranges = fields.Dict(fields.String(), fields.List(fields.Float()))
    ask = _names(allow_none=True, metadata={"description": "The edge whose direction matters most."})
    scenarios = fields.List(fields.Nested(ScenarioSchema))
    warnings = _names()


class FittedVariableSchema(Schema):
    name = fields.String()
    states = _names()
    cuts = fields.List(fields.Float(), metadata={"description": "The edges between bins, if it was binned."})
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
    undirected = fields.List(
        _names(), metadata={"description": "Edges that could as well point the other way."}
    )


class PictureOptionsSchema(Schema):
    focus = fields.String(metadata={"description": "Draw only this variable and its neighbours."})
    legend = fields.Boolean(load_default=True)


class ComparisonRequestSchema(Schema):
    job = fields.String(metadata={"description": "The id of another job. Give this or `reference`."})
    reference = fields.Nested(ReferenceSchema)

    @validates_schema
    def _require_one(self, data: dict[str, Any], **_: Any) -> None:
        if len(data) != 1:
            raise ValidationError("Give either `job` or `reference`.", "reference")


def _edges(description: str) -> fields.List[Any]:
    return fields.List(fields.Nested(ReferenceEdgeSchema), metadata={"description": description})


class ComparisonSchema(Schema):
    shd = fields.Integer(metadata={"description": "The number of pairs that differ in any way."})
    structural_errors = fields.Integer(metadata={"description": "The lines and arrowheads that differ."})
    precision = fields.Float()
    recall = fields.Float()
    f1 = fields.Float()
    same = _edges("Alike in both graphs.")
    reversed = _edges("Directed the other way in the reference.")
    undecided = _edges("Directed in only one of the graphs.")
    extra = _edges("Only in this job's graph.")
    missing = _edges("Only in the reference.")
    only_in_result = _names()
    only_in_reference = _names()
