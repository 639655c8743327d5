"""API keys. Each belongs to a tenant, and only its hash is stored."""

import hashlib
import hmac
import os
import re
import time
from functools import cache
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from orienteer.errors import InputError
from orienteer.json_types import Json
from orienteer.runtime.errors import NotFound
from orienteer.runtime.settings import settings
from orienteer.store.database import reading, writing
from orienteer.store.records import Key, Secret, Tenant, new_id, new_token
from orienteer.store.views import key_view

DEFAULT_TENANT = "default"
SESSION_SECRET = "session"
KEY_FILE = "api-key"


def create(tenant: str, name: str = "") -> Json:
    """Make a key, and its tenant if that is new. Only this reply holds the key itself."""
    if not re.fullmatch(r"[\w.-]{1,64}", tenant, re.ASCII):
        raise InputError("A tenant's name is 1 to 64 letters, digits, dots, dashes or underscores.", "tenant")
    secret = new_token("ori")
    with writing() as db:
        return key_view(_store(db, tenant, name, secret)) | {"key": secret}


def listing() -> list[Json]:
    with reading() as db:
        return [key_view(key) for key in db.scalars(select(Key).order_by(Key.id))]


def revoke(key_id: str) -> None:
    with writing() as db:
        key = db.get(Key, key_id)
        if key is None:
            raise NotFound(f"There is no key with the id {key_id!r}.")
        key.revoked_at = key.revoked_at or time.time()


def first_key() -> Path | None:
    """The file that holds the installation's first key, which is made if there is no other way in."""
    if settings().api_key:
        return None
    path = settings().data_dir / KEY_FILE
    with writing() as db:
        if not db.scalar(select(Key.id).limit(1)):
            secret = new_token("ori")
            flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
            with os.fdopen(os.open(settings().folder() / KEY_FILE, flags, 0o600), "w") as file:
                print(secret, file=file)
            _store(db, DEFAULT_TENANT, "first key", secret)
    return path if path.exists() else None


def authenticate(secret: str) -> tuple[str, str] | None:
    """The id and the tenant of a key that is in force."""
    digest = _digest(secret)
    if settings().api_key and hmac.compare_digest(digest, _digest(settings().api_key)):
        return _configured_key_id(), DEFAULT_TENANT
    with reading() as db:
        row = db.execute(select(Key.id, Key.tenant).filter_by(digest=digest, revoked_at=None)).first()
    return (row.id, row.tenant) if row else None


def identify(secret: str) -> str | None:
    found = authenticate(secret)
    return found[0] if found else None


def tenant_of_id(key_id: str) -> str | None:
    """The tenant of a key, unless it has been revoked or replaced since it was identified."""
    if settings().api_key and key_id == _configured_key_id():
        return DEFAULT_TENANT
    with reading() as db:
        return db.scalar(select(Key.tenant).filter_by(id=key_id, revoked_at=None))


def session_secret() -> str:
    with reading() as db:
        return db.get_one(Secret, SESSION_SECRET).value


def _store(db: Session, tenant: str, name: str, secret: str) -> Key:
    if not db.get(Tenant, tenant):
        db.add(Tenant(name=tenant))
    key = Key(id=new_id("key"), tenant=tenant, name=name, digest=_digest(secret))
    db.add(key)
    db.flush()
    return key


@cache
def _configured_key_id() -> str:
    """Changes with the key, and is no help in guessing it."""
    digest = hmac.digest(session_secret().encode(), settings().api_key.encode(), "sha256")
    return f"configured_{digest.hex()[:12]}"


def _digest(secret: str) -> str:
    # The keys made here are long and random, so a fast hash without salt protects them.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
