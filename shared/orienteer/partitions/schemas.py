"""The JSON forms of a partition, of a baseline, and of a clustering's options and result."""

from itertools import chain
from typing import Any

from marshmallow import Schema, ValidationError, fields
from marshmallow.validate import Length, OneOf, Range

from orienteer.partitions.baselines import MAX_PARAMETER, PARAMETERS
from orienteer.partitions.metrics import INCREMENTAL_METRICS
from orienteer.partitions.prior import MAX_PSI
from orienteer.validation import about

DEFAULT_TRUST = 0.7
"""The mixture's, which cannot learn it."""
MAX_ITEMS = 2_000_000
"""In one partition, and so the rows of a table to cluster."""


def _item_count(written: Any) -> int:
    """How many items a JSON partition has. Text counts by its characters."""
    return sum(map(len, written)) if written and isinstance(written[0], list) else len(written)


class PartitionField(fields.Field[Any]):
    """Checks types in bulk, since a field for each of a million labels would take seconds."""

    def __init__(self, description: str, unassigned: bool = False, **kwargs: Any) -> None:
        self.label_types = {int, float, str, type(None)} if unassigned else {int, float, str}

        def array(items: dict[str, Any]) -> dict[str, Any]:
            return {"type": "array", "minItems": 1, "maxItems": MAX_ITEMS, "items": items}

        forms = [
            array({"type": ["number", "string", "null"] if unassigned else ["number", "string"]}),
            array(array({"type": ["integer", "string"]})),
            {"type": "string", "minLength": 1, "maxLength": MAX_ITEMS},
        ]
        super().__init__(metadata={"description": description, "anyOf": forms}, **kwargs)

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(value, str | list) or not value:
            raise ValidationError("Must be a list of labels, a list of blocks or text like '1|234'.")
        types = set(map(type, value)) if isinstance(value, list) else {str}
        if types == {list}:
            if not set(map(type, chain.from_iterable(value))) <= {int, str}:
                raise ValidationError("A block must hold only integers and strings.")
        elif not types <= self.label_types:
            raise ValidationError("Must hold only labels, which are numbers or strings, or only blocks.")
        if _item_count(value) > MAX_ITEMS:
            raise ValidationError(f"Must have at most {MAX_ITEMS:,} items.")
        return value


class Number(fields.Float):
    """A JSON number. Marshmallow's own would also take text."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> float:
        if isinstance(value, str):
            raise self.make_error("invalid")
        return super()._deserialize(value, *args, **kwargs)


def whole_number(least: int, most: int, **kwargs: Any) -> fields.Integer:
    return fields.Integer(strict=True, validate=Range(least, most), **kwargs)


def seed_field() -> fields.Integer:
    return whole_number(0, 2**32 - 1, load_default=0)


def psi_field(**kwargs: Any) -> Number:
    return Number(validate=Range(0, MAX_PSI), **about("The penalty for each unit of distance."), **kwargs)


class BaselineSchema(Schema):
    name = fields.String(load_default="dirichlet_process", validate=OneOf(list(PARAMETERS)))
    concentration = Number(
        validate=Range(-1, MAX_PARAMETER, min_inclusive=False),
        **about("Not for uniform. 1 by default; above 0, or for pitman_yor above minus the discount."),
    )
    discount = Number(validate=Range(0, 1, max_inclusive=False), **about("For pitman_yor, which needs it."))
    parts = whole_number(
        1, MAX_PARAMETER, **about("For symmetric_dirichlet, which needs it: the most blocks.")
    )


class ClusteringOptionsSchema(Schema):
    guess = PartitionField(
        "A column's name, a label for each row (null if unassigned), or blocks of row numbers from 1.",
        unassigned=True,
    )
    trust = Number(
        validate=Range(0, 100),
        **about(
            "Learned from the table by default. 0 ignores the guess, 0.7 is moderate, 3 hardly leaves it."
        ),
    )
    psi = psi_field()
    metric = fields.String(
        validate=OneOf(INCREMENTAL_METRICS),
        **about("Selects the mixture, with this distance in its prior. With psi, vi by default."),
    )
    loss = fields.String(
        load_default="vi",
        validate=OneOf(INCREMENTAL_METRICS),
        **about("The distance for the point estimate and the credible ball."),
    )
    baseline = fields.Nested(BaselineSchema, load_default=dict)
    max_clusters = whole_number(
        1,
        200,
        **about(
            "By default 20, or twice the guess's blocks. With no guess, it also asks for finer clusters."
        ),
    )
    columns = fields.List(fields.String(), validate=Length(min=1), **about("By default, all but the guess."))
    kinds = fields.Dict(
        keys=fields.String(), values=fields.String(validate=OneOf(["categorical", "numeric"]))
    )
    chains = whole_number(1, 16, load_default=4)
    sweeps = whole_number(
        8, 100_000, **about("For each chain, after warm-up. By default 20 to 500, by size.")
    )
    level = Number(
        load_default=0.95,
        validate=Range(0, 1, min_inclusive=False),
        **about("The share of draws in the credible ball."),
    )
    seed = seed_field()


class StateShareSchema(Schema):
    state = fields.String(required=True)
    share = fields.Float(required=True)
    overall_share = fields.Float(required=True)


class ColumnProfileSchema(Schema):
    column = fields.String(required=True)
    kind = fields.String(required=True, validate=OneOf(["categorical", "numeric"]))
    contrast = fields.Float(required=True, **about("How far from the whole table, in standard deviations."))
    summary = fields.String(required=True)
    missing = fields.Integer(required=True)
    mean = fields.Float()
    sd = fields.Float()
    overall_mean = fields.Float()
    states = fields.List(fields.Nested(StateShareSchema))


class ClusterSchema(Schema):
    label = fields.Integer(required=True)
    name = fields.String(**about("After the blocks of the guess that it continues."))
    size = fields.Integer(required=True)
    share = fields.Float(required=True)
    certainty = fields.Float(required=True)
    guess = fields.String(required=True, allow_none=True, **about("The guess's block that it continues."))
    profile = fields.List(fields.Nested(ColumnProfileSchema), required=True)


class CredibleBallSchema(Schema):
    level = fields.Float(required=True)
    metric = fields.String(required=True)
    radius = fields.Float(required=True)
    fewest_clusters = fields.Integer(required=True)
    most_clusters = fields.Integer(required=True)
    holds_guess = fields.Boolean(required=True, allow_none=True)


class ReasonSchema(Schema):
    column = fields.String(required=True)
    value = fields.String(required=True)
    summary = fields.String(required=True)


class SplitSchema(Schema):
    block = fields.String(required=True)
    clusters = fields.List(fields.Integer(), required=True)


class JoinSchema(Schema):
    blocks = fields.List(fields.String(), required=True)
    cluster = fields.Integer(required=True)


class MovedRowSchema(Schema):
    row = fields.Integer(required=True)
    id = fields.String(allow_none=True, **about("Its cell in the table's key."))
    because = fields.List(fields.Nested(ReasonSchema), **about("For the 1,000 surest moves."))
    origin = fields.String(required=True, data_key="from", attribute="from")
    to = fields.Integer(required=True)
    certainty = fields.Float(required=True)


class GuessComparisonSchema(Schema):
    column = fields.String(required=True, allow_none=True)
    blocks = fields.List(fields.String(), required=True)
    followed = fields.Boolean(**about("False if it fits the table no better than chance."))
    wrong = fields.Float(allow_none=True, **about("The estimated share of its labels that are mistakes."))
    splits = fields.List(fields.Nested(SplitSchema))
    joins = fields.List(fields.Nested(JoinSchema))
    unassigned = fields.Integer(required=True)
    psi = fields.Float(required=True)
    metric = fields.String(required=True, **about("The prior's distance, which psi multiplies."))
    distance = fields.Float(required=True, **about("From the estimate, in the credible ball's metric."))
    table = fields.List(fields.List(fields.Integer()), required=True, **about("Rows by block and cluster."))
    moved = fields.List(fields.Nested(MovedRowSchema), required=True)


class TraceSchema(Schema):
    name = fields.String(required=True)
    r_hat = fields.Float(required=True, allow_none=True, **about("Null if the chains are stuck apart."))
    effective_draws = fields.Float(required=True)


class ConvergenceSchema(Schema):
    chains = fields.Integer(required=True)
    sweeps = fields.Integer(required=True)
    draws = fields.Integer(required=True)
    converged = fields.Boolean(required=True)
    split_merge_acceptance = fields.Float(required=True)
    traces = fields.List(fields.Nested(TraceSchema), required=True)


class ClusteringResultSchema(Schema):
    rows = fields.Integer(required=True)
    key = fields.String(allow_none=True, **about("The column that identifies the rows."))
    model = fields.String(validate=OneOf(["groups", "mixture"]))
    columns = fields.List(fields.String(), required=True)
    labels = fields.List(fields.Integer(), required=True, **about("Each row's cluster, from 1."))
    certainty = fields.List(fields.Float(), required=True)
    clusters = fields.List(fields.Nested(ClusterSchema), required=True)
    credible_ball = fields.Nested(CredibleBallSchema, required=True)
    guess = fields.Nested(GuessComparisonSchema, required=True, allow_none=True)
    convergence = fields.Nested(ConvergenceSchema, required=True)
    warnings = fields.List(fields.String(), required=True)
    timings = fields.Dict(keys=fields.String(), values=fields.Float(), required=True)
