"""The tables of the database, which is the only record of what the service has accepted.

Times are seconds since 1970. Ids sort by time of creation, so an id also serves as a paging cursor.
"""

import secrets
import time
from typing import Any, ClassVar

from sqlalchemy import JSON, Double, ForeignKey, Index, UniqueConstraint, false
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from orienteer.json_types import Json

ACTIVE = ("queued", "running")
ENDED = ("succeeded", "failed", "cancelled")
STATUSES = (*ACTIVE, "waiting", *ENDED)


def new_id(prefix: str) -> str:
    return f"{prefix}_{time.time_ns() // 1000:014x}{secrets.token_hex(6)}"


def new_token(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(24)}"


class Record(DeclarativeBase):
    type_annotation_map: ClassVar = {
        float: Double,
        Json: JSON(none_as_null=True),
        list[Any]: JSON(none_as_null=True),
    }


class Owned(Record):
    """A record that only its tenant may see."""

    __abstract__ = True
    id: Mapped[str] = mapped_column(primary_key=True)
    tenant: Mapped[str]
    created_at: Mapped[float] = mapped_column(default=time.time)


class PartOfJob(Owned):
    __abstract__ = True
    job_id: Mapped[str] = mapped_column(
        ForeignKey("jobs.id", ondelete="CASCADE", deferrable=True, initially="DEFERRED"), index=True
    )


class Tenant(Record):
    __tablename__ = "tenants"
    name: Mapped[str] = mapped_column(primary_key=True)
    served_at: Mapped[float] = mapped_column(default=0)
    """When a worker last took one of its steps."""


class Key(Owned):
    __tablename__ = "keys"
    name: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    revoked_at: Mapped[float | None]


class Secret(Record):
    """A random value that all processes of one installation must agree on."""

    __tablename__ = "secrets"
    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]


class Dataset(Owned):
    __tablename__ = "datasets"
    __table_args__ = (Index("ix_datasets_tenant", "tenant", "id"),)
    name: Mapped[str | None]
    sha256: Mapped[str]
    derived_from: Mapped[str | None]
    description: Mapped[Json]


class Job(Owned):
    """Whoever changes a job, or any of its parts, first locks this row."""

    __tablename__ = "jobs"
    __table_args__ = (Index("ix_jobs_tenant", "tenant", "id"), Index("ix_jobs_status", "status"))
    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"), index=True)
    kind: Mapped[str]
    name: Mapped[str | None]
    request: Mapped[Json] = mapped_column(deferred=True)
    origin: Mapped[str]
    """Where the submitter reached the service, for links when there is no public URL."""
    webhook_url: Mapped[str | None]
    webhook_secret: Mapped[str | None]
    parent_id: Mapped[str | None] = mapped_column(index=True)
    """The job that this one revises, which may have been deleted since."""
    amends: Mapped[bool] = mapped_column(default=False, server_default=false())
    """It carries on its parent's questions and answers, so the parent's links lead here."""

    status: Mapped[str]
    phase: Mapped[str]
    progress: Mapped[float]
    outputs: Mapped[Json]
    """For each phase in order, the stored file of each of its parts, or null until that part is done."""
    version: Mapped[str]
    """The release that made `outputs` and `result`."""
    result: Mapped[Json | None] = mapped_column(deferred=True)
    outdated: Mapped[bool] = mapped_column(default=False, server_default=false())
    """`result` would change even without a new answer, as after a withdrawal."""
    finishing: Mapped[bool] = mapped_column(default=False)
    """No more questions are wanted."""
    seconds_used: Mapped[float] = mapped_column(default=0)
    retrying: Mapped[str | None]
    error: Mapped[str | None]
    finished_at: Mapped[float | None] = mapped_column(index=True)


class Step(PartOfJob):
    """One part of one phase that is still to be done. Deleting the row stops whoever works on it."""

    __tablename__ = "steps"
    __table_args__ = (
        Index("ix_steps_queue", "tenant", "worker", "turn"),
        Index("ix_steps_queue_sent_to", "queue"),
    )
    phase: Mapped[str]
    part: Mapped[int]
    turn: Mapped[float]
    """Its place in its tenant's queue: the lowest goes first."""
    due_at: Mapped[float] = mapped_column(default=0)
    """When it may be sent; once sent, when its message counts as lost; once taken, when the lease ends."""
    queue: Mapped[str | None]
    """The Celery queue that it was sent to. Null while it waits for its turn."""
    worker: Mapped[str | None] = mapped_column(index=True)
    started_at: Mapped[float | None]
    attempt: Mapped[int] = mapped_column(default=0)
    crashes: Mapped[int] = mapped_column(default=0)
    interruptions: Mapped[int] = mapped_column(default=0)
    long: Mapped[bool] = mapped_column(default=False)
    """It proved too long for the express lane."""


class Question(PartOfJob):
    __tablename__ = "questions"
    number: Mapped[int]
    token: Mapped[str] = mapped_column(unique=True)
    status: Mapped[str]
    content: Mapped[Json]
    """What the expert is shown: kind, variables, text, reason and descriptions."""
    deadline: Mapped[float | None] = mapped_column(index=True)
    """Null unless the question is pending."""
    answers: Mapped[list["Answer"]] = relationship(
        order_by="(Answer.created_at, Answer.id)",
        lazy="selectin",
        cascade="all, delete-orphan",
        passive_deletes=True,
    )


class Answer(PartOfJob):
    __tablename__ = "answers"
    __table_args__ = (UniqueConstraint("question_id", "author"),)
    question_id: Mapped[str] = mapped_column(
        ForeignKey("questions.id", ondelete="CASCADE", deferrable=True, initially="DEFERRED")
    )
    author: Mapped[str]
    """The expert's name in a form for comparing or, if they gave none, `holder`."""
    holder: Mapped[str]
    """What it was sent with, which is also what may change it: see `jobs.experts.authors`."""
    content: Mapped[Json]
    settled: Mapped[list[Any] | None]
    """The edges that it changed. Null until the graph has been learned with it."""


class Link(PartOfJob):
    __tablename__ = "links"
    token: Mapped[str] = mapped_column(unique=True)
    expert: Mapped[str | None]
    show_graph: Mapped[bool]


class Delivery(PartOfJob):
    __tablename__ = "deliveries"
    message: Mapped[Json]
    status: Mapped[str] = mapped_column(index=True)
    """Pending, sending, delivered or failed."""
    due_at: Mapped[float | None] = mapped_column(index=True)
    """When to try next or, while it is being sent, when to take the sender for lost."""
    tries: Mapped[int] = mapped_column(default=0)
    log: Mapped[list[Any]] = mapped_column(default=list)


class Event(PartOfJob):
    __tablename__ = "events"
    type: Mapped[str]
    details: Mapped[Json]


class Receipt(Record):
    """What a request with an `Idempotency-Key` created."""

    __tablename__ = "receipts"
    tenant: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str]
    ids: Mapped[list[Any]]
    created_at: Mapped[float] = mapped_column(default=time.time, index=True)


class Trash(Record):
    """A folder of the storage that is to be removed."""

    __tablename__ = "trash"
    id: Mapped[str] = mapped_column(primary_key=True)
    folder: Mapped[str]
    due_at: Mapped[float] = mapped_column(index=True)


class Worker(Record):
    __tablename__ = "workers"
    name: Mapped[str] = mapped_column(primary_key=True)
    alive_until: Mapped[float]
    release: Mapped[str | None]
    slots: Mapped[Json | None]
    """For each Celery queue of steps, how many it runs at once."""
