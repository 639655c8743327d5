"""The messages about running a job again."""

from marshmallow import INCLUDE, Schema, fields
from marshmallow.validate import OneOf

from orienteer.api.schemas import JobSchema, Reply
from orienteer.validation import about


def _dropped() -> fields.List[str]:
    return fields.List(fields.String(), **about("What was left out, because its column is gone."))


class RevisionRequestSchema(Schema):
    """Any other field of a job replaces the earlier job's, and null restores its default."""

    class Meta:
        unknown = INCLUDE

    dataset = fields.String(**about("The earlier job's, by default."))


class RevisionSchema(JobSchema):
    dropped = _dropped()


class SinceQuery(Schema):
    since = fields.String(**about("The job to compare with. By default, the one that this revises."))


class LinkChangeSchema(Reply):
    origin = fields.String(required=True, data_key="from", attribute="from")
    to = fields.String(required=True)
    change = fields.String(required=True)
    verdict = fields.String(required=True, validate=OneOf(["real", "noise", "untested", "knowledge"]))
    p_value = fields.Float(allow_none=True)
    size = fields.Float(allow_none=True, **about("About the change in the partial correlation."))
    text = fields.String(required=True)


class ChangeReportSchema(Reply):
    since = fields.String(required=True)
    links = fields.Integer(required=True, **about("How many were compared."))
    items = fields.List(fields.Nested(LinkChangeSchema), required=True)
    new_variables = fields.List(fields.String(), required=True)
    lost_variables = fields.List(fields.String(), required=True)
    dropped = _dropped()
