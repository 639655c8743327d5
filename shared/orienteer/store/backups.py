"""One zip file with the records and the tables. It restores onto any database and any storage.

Phase outputs are left out: a restored job that needs them makes them again, with the same result.
"""

import json
import os
import shutil
import tempfile
import zipfile
from collections import Counter
from itertools import islice
from pathlib import Path

import sqlalchemy as sql
from sqlalchemy.orm import Session

from orienteer.errors import InputError
from orienteer.runtime.settings import MEGABYTE, VERSION
from orienteer.store import migrations, storage
from orienteer.store.database import is_sqlite, reading, writing

FORMAT = 1
MANIFEST = "orienteer-backup.json"
_LEFT_OUT = ("alembic_version", "workers")


def save(path: Path) -> Counter[str]:
    """Write a backup, readable by its owner alone. Returns the number of rows of each table."""
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        unfinished = Path(folder, path.name)
        unfinished.touch(mode=0o600)
        with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            with reading() as db:
                _freeze_view(db)
                tables = _tables(db)
                if not tables:
                    raise InputError(
                        "There is no installation here. Check --data-dir or ORIENTEER_DATABASE_URL."
                    )
                revision = db.scalar(sql.text("SELECT version_num FROM alembic_version"))
                archive.writestr(
                    MANIFEST, json.dumps({"format": FORMAT, "revision": revision, "version": VERSION})
                )
                for table in tables:
                    with archive.open(f"records/{table.name}.jsonl", "w", force_zip64=True) as member:
                        for row in db.execute(table.select().execution_options(yield_per=200)).mappings():
                            member.write(json.dumps(dict(row)).encode() + b"\n")
                            counts[table.name] += 1
                files = _table_files(db)
            for name in files:
                with archive.open(name, "w", force_zip64=True) as member, storage.stored_file(name) as file:
                    shutil.copyfileobj(file, member, MEGABYTE)
        with unfinished.open("rb") as written:
            os.fsync(written.fileno())
        unfinished.replace(path)
    return counts


def load(path: Path) -> Counter[str]:
    """Restore a backup, wholly or not at all. One from an earlier release is migrated."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] > FORMAT:
                raise InputError(f"This backup needs Orienteer {manifest['version']} or later.")
            if damaged := archive.testzip():
                raise InputError(f"The backup is damaged, at {damaged}.")
            with writing() as db:
                if _tables(db):
                    raise InputError("This installation is not empty. Restore into a new folder or database.")
                _allow_pauses(db)
                migrations.upgrade(db, manifest["revision"])
                counts = Counter({table.name: _insert_rows(db, table, archive) for table in _tables(db)})
                for name in _table_files(db):
                    with archive.open(name) as member, storage.new_file(name) as file:
                        shutil.copyfileobj(member, file, MEGABYTE)
    except (zipfile.BadZipFile, KeyError):
        raise InputError(f"{path} is not a whole Orienteer backup.") from None
    migrations.migrate()
    return counts


def _freeze_view(db: Session) -> None:
    """Make every later read see the database as it is now."""
    db.execute(sql.text("BEGIN" if is_sqlite() else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"))
    _allow_pauses(db)


def _allow_pauses(db: Session) -> None:
    if not is_sqlite():
        db.execute(sql.text("SET LOCAL idle_in_transaction_session_timeout = 0"))


def _tables(db: Session) -> list[sql.Table]:
    """The tables as the database has them, which for an old backup is not as this release does."""
    found = sql.MetaData()
    found.reflect(db.connection())
    return [table for table in found.sorted_tables if table.name not in _LEFT_OUT]


def _table_files(db: Session) -> list[str]:
    return [storage.table_file(dataset_id) for dataset_id in db.scalars(sql.text("SELECT id FROM datasets"))]


def _insert_rows(db: Session, table: sql.Table, archive: zipfile.ZipFile) -> int:
    count = 0
    with archive.open(f"records/{table.name}.jsonl") as member:
        while rows := [json.loads(line) for line in islice(member, 200)]:
            db.execute(table.insert(), rows)
            count += len(rows)
    return count
