"""Answers become rows of their own, one for each question and expert, and a job may revise another."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_JSON = sa.JSON(none_as_null=True)


def upgrade() -> None:
    op.add_column("jobs", sa.Column("parent_id", sa.String(), nullable=True))
    op.add_column("jobs", sa.Column("amends", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("jobs", sa.Column("outdated", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_index("ix_jobs_parent_id", "jobs", ["parent_id"])
    answers = op.create_table(
        "answers",
        sa.Column("question_id", sa.String(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("holder", sa.String(), nullable=False),
        sa.Column("content", _JSON, nullable=False),
        sa.Column("settled", _JSON, nullable=True),
        sa.Column("job_id", sa.String(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], ondelete="CASCADE", initially="DEFERRED", deferrable=True
        ),
        sa.ForeignKeyConstraint(
            ["question_id"], ["questions.id"], ondelete="CASCADE", initially="DEFERRED", deferrable=True
        ),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("question_id", "author"),
    )
    op.create_index("ix_answers_job_id", "answers", ["job_id"])

    answered = sa.text(
        "SELECT id, tenant, job_id, answer, answered_at, settled FROM questions WHERE answered_at IS NOT NULL"
    ).columns(answer=_JSON, settled=_JSON)
    rows = [
        {
            "id": question.id.replace("question_", "answer_"),
            "tenant": question.tenant,
            "job_id": question.job_id,
            "created_at": question.answered_at,
            "question_id": question.id,
            "author": _author(question.answer.get("expert")),
            "holder": "callback",
            "content": question.answer,
            "settled": question.settled,
        }
        for question in op.get_bind().execute(answered)
    ]
    for column in ("answer", "answered_at", "settled"):
        op.drop_column("questions", column)
    op.bulk_insert(answers, rows)
    if op.get_bind().dialect.name == "postgresql":  # pending checks would block later changes to the table
        op.execute("SET CONSTRAINTS ALL IMMEDIATE")
        op.execute("SET CONSTRAINTS ALL DEFERRED")


def _author(name: str | None) -> str:
    return f"name:{' '.join(name.casefold().split())}" if name else "callback"
