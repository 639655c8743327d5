"""The part of a job's request that says what it may ask, and of how many."""

from marshmallow import Schema, fields
from marshmallow.validate import Length, OneOf, Range

from orienteer.learning.questions import KINDS
from orienteer.validation import about

MOST_ANSWERS = 1000
"""To one question."""


class QuestioningSchema(Schema):
    max = fields.Integer(load_default=10, validate=Range(0, 1000), **about("Questions in all."))
    open = fields.Integer(load_default=1, validate=Range(1, 100), **about("Questions open at once."))
    experts = fields.Integer(
        load_default=1,
        validate=Range(1, MOST_ANSWERS),
        **about("How many experts must answer a question before the job moves on."),
    )
    kinds = fields.List(
        fields.String(validate=OneOf(KINDS)),
        load_default=lambda: ["pair"],
        validate=Length(1, len(KINDS)),
        **about("The kinds of question that the job may ask."),
    )
    threshold = fields.Float(validate=Range(0, 1), **about("The job's `threshold` option."))
    deadline = fields.Float(
        load_default=None,
        validate=Range(0, 366 * 86400, min_inclusive=False),
        **about("Seconds after which the job goes on with the answers that a question has, if any."),
    )


class AskingSchema(Schema):
    questions = fields.Nested(QuestioningSchema, load_default=None)
    outcome = fields.String(load_default=None, **about("Ask first about what bears on this variable."))
