"""Steps are sent to the free slots that workers report."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("steps", sa.Column("queue", sa.String(), nullable=True))
    op.create_index("ix_steps_queue_sent_to", "steps", ["queue"])
    op.add_column("workers", sa.Column("release", sa.String(), nullable=True))
    op.add_column("workers", sa.Column("slots", sa.JSON(), nullable=True))
