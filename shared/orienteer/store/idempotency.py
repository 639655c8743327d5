"""Makes a request with an `Idempotency-Key` take effect once, however often it is sent."""

import hashlib
import json
import re

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from orienteer.errors import InputError
from orienteer.runtime.errors import Conflict
from orienteer.store.database import is_sqlite
from orienteer.store.records import Receipt

KEY_PATTERN = r"^[ -~]{1,255}$"
KEPT_SECONDS = 7 * 86400


def claim(db: Session, tenant: str, key: str | None, request: object, ids: list[str]) -> list[str]:
    """The ids that this request stands for: those of its first sending, or else `ids`."""
    if key is None:
        return ids
    if not re.match(KEY_PATTERN, key):
        raise InputError("The key must be 1 to 255 printable ASCII characters.", "Idempotency-Key")
    if not is_sqlite():  # a twin that arrives at the same time waits here
        db.execute(select(func.pg_advisory_xact_lock(func.hashtext(tenant), func.hashtext(key))))
    fingerprint = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
    receipt = db.get(Receipt, (tenant, key))
    if receipt is None:
        db.add(Receipt(tenant=tenant, key=key, fingerprint=fingerprint, ids=ids))
        return ids
    if receipt.fingerprint != fingerprint:
        raise Conflict("This Idempotency-Key was used before, with a different request.")
    return receipt.ids
