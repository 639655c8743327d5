"""Brings a database to the shape that this release needs."""

import secrets
from pathlib import Path

import sqlalchemy as sql
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy.orm import Session

from orienteer.errors import InputError
from orienteer.store import reserve
from orienteer.store.database import allow_pauses, is_sqlite, writing
from orienteer.store.keys import DEFAULT_TENANT, SESSION_SECRET
from orienteer.store.records import Secret, Tenant

_MIGRATION_LOCK = 0x6F7269


def migrate() -> None:
    """Safe to call from every process that starts, and from several at once."""
    with writing() as db:
        upgrade(db, "head")
        if not db.get(Tenant, DEFAULT_TENANT):
            db.add(Tenant(name=DEFAULT_TENANT))
        if not db.get(Secret, SESSION_SECRET):
            db.add(Secret(name=SESSION_SECRET, value=secrets.token_hex(32)))
    reserve.keep()


def upgrade(db: Session, revision: str) -> None:
    allow_pauses(db)
    if not is_sqlite():
        db.execute(sql.select(sql.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
    config = Config(attributes={"connection": db.connection()})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    try:
        command.upgrade(config, revision)
    except CommandError as error:
        raise InputError(f"These records were written by a newer release of Orienteer ({error}).") from None
