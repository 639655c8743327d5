"""One zip file with the records and the datasets. It restores onto any database and any storage.

Phase outputs are left out: a restored job that needs them makes them again, with the same result.
"""

import json
import os
import shutil
import tempfile
import zipfile
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import sqlalchemy as sql
from sqlalchemy.orm import Session

from orienteer.errors import InputError
from orienteer.release import VERSION
from orienteer.runtime.errors import NotFound
from orienteer.runtime.settings import MEGABYTE
from orienteer.store import migrations, storage
from orienteer.store.database import allow_pauses, is_sqlite, reading, writing

FORMAT = 1
MANIFEST = "orienteer-backup.json"
_LEFT_OUT = ("alembic_version", "workers")


@dataclass
class Contents:
    rows: Counter[str] = field(default_factory=Counter)
    """How many rows each table of the database has."""
    lost: list[str] = field(default_factory=list)
    """Datasets whose stored table was missing or damaged. Their records are kept, and their jobs' results."""
    deleted: list[str] = field(default_factory=list)
    """Datasets that were deleted while the backup was made. A restore leaves them out."""


def save(path: Path) -> Contents:
    """Write a backup, readable by its owner alone. Every table is read through before it is saved."""
    contents = Contents()
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        unfinished = Path(folder, "archive")
        unfinished.touch(mode=0o600)
        with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            with reading() as db:
                revision = _save_records(db, archive, contents)
                dataset_ids = _dataset_ids(db)
            absent = [each for each in dataset_ids if not _save_files(each, archive, Path(folder, "copy"))]
            with reading() as db:
                remaining = set(_dataset_ids(db))
            for dataset_id in absent:
                (contents.lost if dataset_id in remaining else contents.deleted).append(dataset_id)
            manifest = {"format": FORMAT, "revision": revision, "version": VERSION}
            archive.writestr(
                MANIFEST, json.dumps(manifest | {"lost": contents.lost, "deleted": contents.deleted})
            )
        with unfinished.open("rb") as written:
            os.fsync(written.fileno())
        unfinished.replace(path)
    return contents


def load(path: Path) -> Contents:
    """Restore a backup, wholly or not at all. One from an earlier release is migrated."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] > FORMAT:
                raise InputError(f"This backup needs Orienteer {manifest['version']} or later.")
            if damaged := archive.testzip():
                raise InputError(f"The backup is damaged, at {damaged}.")
            contents = Contents(lost=manifest.get("lost", []), deleted=manifest.get("deleted", []))
            with writing() as db:
                if _tables(db):
                    raise InputError("This installation is not empty. Restore into a new folder or database.")
                migrations.upgrade(db, manifest["revision"])
                _load_records(db, archive, contents)
                for dataset_id in set(_dataset_ids(db)).difference(contents.lost):
                    _load_file(storage.table_file(dataset_id), archive)
                    with suppress(KeyError):  # not every dataset has one
                        _load_file(storage.source_file(dataset_id), archive)
    except (zipfile.BadZipFile, KeyError):
        raise InputError(f"{path} is not a whole Orienteer backup.") from None
    migrations.migrate()
    return contents


def _save_records(db: Session, archive: zipfile.ZipFile, contents: Contents) -> str:
    """Save the rows as they are at one moment. Returns the database's revision."""
    db.execute(sql.text("BEGIN" if is_sqlite() else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"))
    allow_pauses(db)
    tables = _tables(db)
    if not tables:
        raise InputError("There is no installation here. Check --data-dir or ORIENTEER_DATABASE_URL.")
    for table in tables:
        with archive.open(f"records/{table.name}.jsonl", "w", force_zip64=True) as member:
            for row in db.execute(table.select().execution_options(yield_per=200)).mappings():
                member.write(json.dumps(dict(row)).encode() + b"\n")
                contents.rows[table.name] += 1
    return db.scalar(sql.text("SELECT version_num FROM alembic_version"))


def _save_files(dataset_id: str, archive: zipfile.ZipFile, copy: Path) -> bool:
    """Whether the dataset's table was there and whole. What was uploaded is saved in any case."""
    if storage.fetch_source(dataset_id, copy):
        archive.write(copy, storage.source_file(dataset_id))
    try:
        storage.fetch_table(dataset_id, copy)
    except NotFound:
        return False
    archive.write(copy, storage.table_file(dataset_id))
    return True


def _load_records(db: Session, archive: zipfile.ZipFile, contents: Contents) -> None:
    tables = {table.name: table for table in _tables(db)}
    for name, table in tables.items():
        with archive.open(f"records/{name}.jsonl") as member:
            while rows := [json.loads(line) for line in islice(member, 200)]:
                db.execute(table.insert(), rows)
    for name, column in (("jobs", "dataset_id"), ("datasets", "id")):
        db.execute(tables[name].delete().where(tables[name].c[column].in_(contents.deleted)))
    for name, table in tables.items():
        contents.rows[name] = db.scalar(sql.select(sql.func.count()).select_from(table)) or 0


def _load_file(name: str, archive: zipfile.ZipFile) -> None:
    with archive.open(name) as member, storage.new_file(name) as file:
        shutil.copyfileobj(member, file, MEGABYTE)


def _tables(db: Session) -> list[sql.Table]:
    """The tables as the database has them, which for an old backup is not as this release does."""
    found = sql.MetaData()
    found.reflect(db.connection())
    for table in found.sorted_tables:
        for column in table.columns:
            if isinstance(column.type, sql.JSON):
                column.type.none_as_null = True  # or a NULL would come back as JSON's null
    return [table for table in found.sorted_tables if table.name not in _LEFT_OUT]


def _dataset_ids(db: Session) -> list[str]:
    return list(db.scalars(sql.text("SELECT id FROM datasets ORDER BY id")))
