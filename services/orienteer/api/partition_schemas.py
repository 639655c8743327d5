"""The messages of the routes about partitions, and their limits."""

from typing import Any

from marshmallow import Schema, ValidationError, fields, validates_schema
from marshmallow.validate import Length, OneOf, Range

from orienteer.api.schemas import Reply
from orienteer.jobs.text_fields import line_of_text
from orienteer.partitions.counting import MAX_COUNTED, MAX_ENUMERATED
from orienteer.partitions.metrics import METRICS
from orienteer.partitions.pictures import MAX_HASSE_ITEMS, MAX_SYMBOL_ITEMS, MAX_SYMBOLS
from orienteer.partitions.prior import MAX_DRAWS, MAX_SAMPLED, METHODS
from orienteer.partitions.schemas import (
    BaselineSchema,
    Number,
    PartitionField,
    psi_field,
    seed_field,
    whole_number,
)
from orienteer.tables.limits import MAX_NAME_LENGTH
from orienteer.validation import about

MAX_OTHERS = 10_000
MAX_ASSIGNED = 10_000
MAX_MATRIX = 1000
MAX_PAGE = 1000

_NOTATIONS = 'Labels `[1, 2, 2]`, blocks `[["a"], ["b", "c"]]` or text `"1|23"`.'
_UP_TO_ENUMERATED = f"At most {MAX_ENUMERATED} items."


def _partition(limit: str = "", required: bool = True) -> PartitionField:
    return PartitionField(f"{_NOTATIONS} {limit}".strip(), required=required)


class _Partitions(fields.List[Any]):
    def __init__(self, most: int, limit: str = "", **options: Any) -> None:
        super().__init__(_partition(limit), validate=Length(1, most), **options)

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(value, list):
            self._validate(value)  # the count, before the cost of looking at each
        return super()._deserialize(value, *args, **kwargs)


class _Measured(Schema):
    metric = fields.String(
        load_default="vi",
        validate=OneOf(METRICS),
        **about("`vi` is in bits, `rank` counts splits and merges, and `binder` counts disagreeing pairs."),
    )


class _Paged(Schema):
    offset = fields.Integer(load_default=0, validate=Range(0, 2**53))
    limit = fields.Integer(load_default=100, validate=Range(1, MAX_PAGE))


class PartitionPairSchema(Schema):
    a = _partition()
    b = _partition()


class DistanceRequestSchema(PartitionPairSchema, _Measured):
    pass


class DistancesRequestSchema(_Measured):
    base = _partition()
    others = _Partitions(MAX_OTHERS, required=True)


class MatrixRequestSchema(_Measured):
    partitions = _Partitions(MAX_MATRIX, required=True)


class CountsQuery(Schema):
    n = fields.Integer(required=True, validate=Range(0, MAX_COUNTED))


class EnumerationQuery(_Paged):
    # The library refuses a larger n, and names the alternative.
    n = fields.Integer(required=True, validate=Range(min=1), metadata={"maximum": MAX_ENUMERATED})


class NeighbourhoodsRequestSchema(_Measured):
    base = _partition(_UP_TO_ENUMERATED)


class MembersRequestSchema(NeighbourhoodsRequestSchema):
    shell = whole_number(0, 2**53, required=True)
    offset = whole_number(0, 2**53, load_default=0)
    limit = whole_number(1, MAX_PAGE, load_default=100)


class _Prior(_Measured):
    base = _partition(f"Exact for up to {MAX_ENUMERATED} items, and sampled for up to {MAX_SAMPLED:,}.")
    baseline = fields.Nested(BaselineSchema, load_default=dict)
    method = fields.String(load_default="auto", validate=OneOf(METHODS))
    seed = seed_field()


class PriorRequestSchema(_Prior):
    psi = psi_field(required=True)


class PriorProbabilityRequestSchema(PriorRequestSchema):
    partition = _partition()


class PriorDrawsRequestSchema(PriorRequestSchema):
    count = whole_number(1, MAX_DRAWS, load_default=10)


class PsiRequestSchema(_Prior):
    within = Number(required=True, validate=Range(min=0), **about("A distance from the base."))
    probability = Number(
        required=True,
        validate=Range(0, 1, min_inclusive=False, max_inclusive=False),
        **about("How sure you are that the truth is within that distance."),
    )


class _Picture(Schema):
    """It is of all the partitions of `n` items, or else of what its `subject` field gives."""

    subject: str

    @validates_schema
    def _require_one(self, data: dict[str, Any], **_: Any) -> None:
        if ("n" in data) == (self.subject in data):
            raise ValidationError(f"Give either `{self.subject}` or `n`.", self.subject)


class HasseRequestSchema(_Picture, _Measured):
    subject = "base"
    base = _partition(f"At most {MAX_HASSE_ITEMS} items. Shades by distance or, given psi, by prior.", False)
    n = whole_number(1, MAX_HASSE_ITEMS, **about("In place of `base`: the plain lattice of so many items."))
    psi = psi_field()
    baseline = fields.Nested(BaselineSchema, load_default=dict)


class GenjiMonRequestSchema(_Picture):
    subject = "partitions"
    partitions = _Partitions(MAX_SYMBOLS, f"At most {MAX_SYMBOL_ITEMS} items.")
    n = whole_number(1, 6, **about("In place of `partitions`: all those of so many items."))


class LabelsRequestSchema(Schema):
    column = fields.String(validate=Length(1, MAX_NAME_LENGTH), **about("`cluster`, or a free name like it."))
    name = line_of_text(200, **about("Of the copy."))
    values = fields.String(validate=OneOf(["labels", "names"]), **about("By default, the labels from 1."))


class AssignRequestSchema(Schema):
    dataset = fields.String(**about("An uploaded table with the columns that were clustered by."))
    rows = fields.List(
        fields.Dict(fields.String(), fields.Raw(allow_none=True)),
        validate=Length(1, MAX_ASSIGNED),
        **about("In place of a dataset: an object of cells for each row."),
    )


class AssignmentSchema(Reply):
    row = fields.Integer(required=True)
    id = fields.String(allow_none=True, **about("Its cell in the new table's key, if that has one."))
    cluster = fields.Integer(required=True)
    cluster_name = fields.String(required=True)
    certainty = fields.Float(required=True)
    unfamiliar = fields.Boolean(required=True, **about("It has a new state, or a number far out of range."))


class AssignmentsSchema(Reply):
    items = fields.List(fields.Nested(AssignmentSchema), required=True)


def _blocks(**options: Any) -> fields.List[Any]:
    return fields.List(fields.List(fields.Raw(metadata={"type": ["integer", "string"]})), **options)


def _number(description: str = "", **options: Any) -> fields.Float:
    return fields.Float(required=True, **(about(description) if description else {}), **options)


class DistanceSchema(Reply):
    distance = _number()


class DistancesSchema(Reply):
    distances = fields.List(fields.Float(), required=True)


class DistanceMatrixSchema(Reply):
    distances = fields.List(fields.List(fields.Float()), required=True)


class LatticeSchema(Reply):
    meet = _blocks(required=True)
    join = _blocks(required=True)
    order = fields.String(
        required=True,
        validate=OneOf(("equal", "finer", "coarser", "incomparable")),
        **about("Of a, against b."),
    )
    covering = fields.Boolean(required=True, **about("Whether they are one merge apart."))


class CountsSchema(Reply):
    bell = fields.String(required=True, **about("In digits, since JSON readers round large numbers."))
    stirling = fields.List(fields.String(), required=True, **about("The partitions with 0 to n blocks."))


class PartitionPageSchema(Reply):
    total = fields.Integer(required=True)
    items = fields.List(_blocks(), required=True)
    next = fields.Integer(required=True, allow_none=True, **about("The next page's `offset`."))


class ShellSchema(Reply):
    shell = fields.Integer(required=True)
    distance = _number()
    size = fields.Integer(required=True)


class ShellsSchema(Reply):
    items = fields.List(fields.Nested(ShellSchema), required=True)


class _FromPrior(Reply):
    exact = fields.Boolean(required=True, **about("False if it was sampled."))


class PriorProbabilitySchema(_FromPrior):
    distance = _number("From the base.")
    probability = _number()
    standard_error = _number()
    log_probability = _number("Natural. Null where the baseline rules the partition out.", allow_none=True)
    log_standard_error = _number()
    baseline_probability = _number()


class DistanceShareSchema(Reply):
    distance = _number()
    probability = _number("Of a distance above the one before, up to this one.")
    cumulative = _number()
    standard_error = _number("Of `cumulative`.")


class DistanceDistributionSchema(_FromPrior):
    mean = _number()
    standard_error = _number("Of the mean.")
    items = fields.List(fields.Nested(DistanceShareSchema), required=True)


class PriorDrawsSchema(_FromPrior):
    items = fields.List(_blocks(), required=True)
    distances = fields.List(fields.Float(), required=True, **about("Of each draw from the base."))


class PsiSchema(_FromPrior):
    psi = _number()
    standard_error = _number()
    probability = _number("Reached at this psi. More than was asked if the baseline already gives more.")
