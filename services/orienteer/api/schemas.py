"""The queries that routes take, and the shapes of their replies for the OpenAPI document."""

from typing import Any

from marshmallow import INCLUDE, Schema, fields
from marshmallow.validate import Length, OneOf, Range, Regexp

from orienteer.jobs.experts.replies import ReplySchema
from orienteer.jobs.submission import MOST_IN_BATCH, REQUEST_SCHEMAS
from orienteer.learning.questions import KINDS
from orienteer.learning.schemas import AnswerSchema
from orienteer.store.lookup import ID_PATTERN
from orienteer.store.records import STATUSES
from orienteer.validation import about

LONGEST_WAIT = 60
JOB_REQUEST = {"anyOf": [type(schema) for schema in REQUEST_SCHEMAS.values()]}


def _time(allow_none: bool = False) -> fields.DateTime:
    return fields.DateTime(allow_none=allow_none)


def _id(**options: Any) -> fields.String:
    return fields.String(validate=Regexp(ID_PATTERN, error="Must be an id from an earlier reply."), **options)


class PageQuery(Schema):
    cursor = _id(**about("The `next` of the page before."))
    limit = fields.Integer(load_default=50, validate=Range(1, 1000))


class JobsQuery(PageQuery):
    status = fields.String(validate=OneOf(STATUSES))
    dataset = _id()
    parent = _id(**about("Only the revisions of this job."))


class WaitQuery(Schema):
    wait = fields.Float(
        load_default=0,
        validate=Range(min=0),
        **about(
            f"Hold the reply for up to this many seconds ({LONGEST_WAIT} at most) while the job is at work."
        ),
    )


class UploadQuery(Schema):
    name = fields.String(**about("The file's name, for lists and messages."))


class CascadeQuery(Schema):
    cascade = fields.Boolean(load_default=False, **about("Delete the dataset's jobs too."))


class BatchSchema(Schema):
    jobs = fields.List(
        fields.Raw(
            metadata={
                "anyOf": [{"$ref": f"#/components/schemas/{each.__name__}"} for each in JOB_REQUEST["anyOf"]]
            }
        ),
        required=True,
        validate=Length(1, MOST_IN_BATCH),
    )


class Reply(Schema):
    """Later releases may add fields to any reply."""

    class Meta:
        unknown = INCLUDE


def list_of(item: type[Schema], paged: bool = False) -> type[Schema]:
    shape: dict[str, Any] = {"items": fields.List(fields.Nested(item), required=True)}
    if paged:
        shape["next"] = fields.String(allow_none=True, required=True, **about("The next page's `cursor`."))
    return type(item.__name__.removesuffix("Schema") + ("Page" if paged else "List"), (Reply,), shape)


class FieldErrorSchema(Reply):
    field = fields.String()
    message = fields.String()


class ProblemSchema(Reply):
    type = fields.String(required=True)
    title = fields.String(required=True)
    status = fields.Integer(required=True)
    detail = fields.String(required=True)
    errors = fields.List(fields.Nested(FieldErrorSchema))
    request_id = fields.String()


class ReadinessSchema(Reply):
    status = fields.String(required=True)
    checks = fields.Dict(fields.String(), fields.Boolean())


class DatasetColumnSchema(Reply):
    name = fields.String(required=True)
    kind = fields.String(required=True)


class DatasetSchema(Reply):
    id = fields.String(required=True)
    name = fields.String(allow_none=True)
    created_at = _time()
    sha256 = fields.String(**about("Of the file as it was uploaded."))
    derived_from = fields.String(allow_none=True)
    reading = fields.Dict(**about("The options that the file was read with."))
    rows = fields.Integer(required=True)
    columns = fields.List(fields.Nested(DatasetColumnSchema), required=True)
    warnings = fields.List(fields.String(), required=True)


class JobSchema(Reply):
    id = fields.String(required=True)
    name = fields.String(allow_none=True)
    kind = fields.String(validate=OneOf(REQUEST_SCHEMAS))
    dataset = fields.String()
    parent = fields.String(allow_none=True, **about("The job that this one revises."))
    status = fields.String(required=True, validate=OneOf(STATUSES))
    phase = fields.String(required=True)
    phases = fields.List(fields.String())
    progress = fields.Float(required=True, validate=Range(0, 1))
    retrying = fields.String(allow_none=True, **about("Why the current phase is being tried again."))
    error = fields.String(allow_none=True, **about("Why the job failed."))
    created_at = _time()
    finished_at = _time(allow_none=True)
    webhook = fields.Dict(fields.String(), fields.String(), allow_none=True)


class ChangeSchema(Reply):
    class Meta(Reply.Meta):
        include = {"from": fields.String(), "to": fields.String()}  # noqa: RUF012

    directed = fields.Boolean()
    hidden_cause = fields.Boolean()
    lag = fields.Integer()
    change = fields.String(
        validate=OneOf(("oriented", "reversed", "added", "removed", "undirected", "hidden_cause"))
    )


class GivenAnswerSchema(ReplySchema):
    id = fields.String(required=True)
    answered_at = _time()
    settled = fields.List(
        fields.Nested(ChangeSchema), allow_none=True, **about("The edges that this answer changed.")
    )


class QuestionSchema(Reply):
    id = fields.String(required=True)
    job = fields.String(required=True)
    number = fields.Integer()
    status = fields.String(
        required=True, validate=OneOf(("pending", "answered", "expired", "closed", "withdrawn"))
    )
    kind = fields.String(validate=OneOf(KINDS))
    lag = fields.Integer(**about("The time steps by which the first of a pair comes before the second."))
    variables = fields.List(fields.String(), required=True)
    text = fields.String(required=True)
    reason = fields.String()
    descriptions = fields.Dict(fields.String(), fields.String())
    callback_url = fields.String(required=True)
    created_at = _time()
    deadline = _time(allow_none=True)
    answers = fields.List(
        fields.Nested(GivenAnswerSchema), **about("Oldest first. A callback shows the caller's own alone.")
    )
    answer_count = fields.Integer()
    disagreement = fields.Boolean(**about("Whether two answers contradict each other. Needs a key."))
    answer = fields.Nested(ReplySchema, allow_none=True, **about("The first of `answers`."))
    answered_at = _time(allow_none=True)
    settled = fields.List(
        fields.Nested(ChangeSchema), allow_none=True, **about("How the graph changed after the answer.")
    )


class LinkSchema(Reply):
    id = fields.String(required=True)
    job = fields.String()
    expert = fields.String(allow_none=True)
    show_graph = fields.Boolean()
    url = fields.String(required=True)
    created_at = _time()


class AttemptSchema(Reply):
    time = _time()
    status = fields.Integer(allow_none=True)
    error = fields.String(allow_none=True)


class DeliverySchema(Reply):
    id = fields.String(required=True, **about("The message's `webhook-id`."))
    job = fields.String()
    type = fields.String()
    subject = fields.String(**about("The id of the question or job that it is about."))
    status = fields.String(validate=OneOf(("pending", "sending", "delivered", "failed")))
    created_at = _time()
    next_attempt_at = _time(allow_none=True)
    attempts = fields.List(fields.Nested(AttemptSchema))


class EventSchema(Reply):
    time = _time()
    type = fields.String()


class AuditSchema(Reply):
    job = fields.Nested(JobSchema)
    version = fields.String()
    dataset = fields.Dict()
    request = fields.Dict()
    answers = fields.List(fields.Nested(AnswerSchema))
    events = fields.List(fields.Nested(EventSchema))
