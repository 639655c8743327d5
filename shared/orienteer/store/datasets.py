"""Uploaded tables. Each is kept in its encoded form, beside its file in case that was misread."""

import dataclasses
import hashlib
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

import sqlalchemy as sql

from orienteer import tables
from orienteer.errors import InputError
from orienteer.json_types import Json
from orienteer.runtime.errors import Conflict, TooLarge, outage
from orienteer.runtime.offload import offload
from orienteer.runtime.settings import MEGABYTE, settings
from orienteer.store import idempotency, storage, trash
from orienteer.store.database import reading, writing
from orienteer.store.lookup import find, find_page
from orienteer.store.records import Dataset, Job, Trash, new_id
from orienteer.store.views import dataset_view
from orienteer.tables.preparation import corrected
from orienteer.tables.reading.settings import ReadingSchema
from orienteer.validation import load

ABANDONED_SECONDS = 86400


def create(
    tenant: str,
    stream: IO[bytes],
    name: str | None = None,
    idempotency_key: str | None = None,
    options: Json | None = None,
) -> Json:
    """`options` say how to read the file, as ReadingSchema has them."""
    name, options = "".join(filter(str.isprintable, name or ""))[:200] or None, _given(options or {})
    with _temporary_file() as spool:
        dataset = Dataset(tenant=tenant, name=name, sha256=_spool(stream, spool))
        store = partial(_store_upload, Path(spool.name), name, options)
        return _add(dataset, store, idempotency_key, [dataset.sha256, options] if options else dataset.sha256)


def read_again(tenant: str, dataset_id: str, options: Json, idempotency_key: str | None = None) -> Json:
    """A new dataset: this one's file, read with these options in place of its own."""
    source, options = get(tenant, dataset_id), _given(options)
    dataset = Dataset(tenant=tenant, name=source["name"], sha256=source["sha256"], derived_from=dataset_id)
    with _temporary_file() as spool:
        store = partial(_store_read_again, dataset_id, Path(spool.name), source["name"], options)
        return _add(dataset, store, idempotency_key, [dataset_id, options])


def derive(
    tenant: str, dataset_id: str, column: tables.Column, name: str, idempotency_key: str | None = None
) -> Json:
    """A new dataset: this one with one more column."""
    source = get(tenant, dataset_id)
    if any(known["name"] == column.name for known in source["columns"]):
        raise Conflict(f"The dataset has a column {column.name!r} already. Choose another name.")
    digest = hashlib.sha256(repr((source["sha256"], column.name, column.states)).encode())
    digest.update(column.values.tobytes())
    dataset = Dataset(tenant=tenant, name=name[:200], sha256=digest.hexdigest(), derived_from=dataset_id)
    return _add(dataset, partial(_store_extended, dataset_id, column), idempotency_key, dataset.sha256)


def get(tenant: str, dataset_id: str) -> Json:
    with reading() as db:
        return dataset_view(find(db, Dataset, tenant, dataset_id))


def page(tenant: str, cursor: str | None = None, limit: int = 50, derived_from: str | None = None) -> Json:
    with reading() as db:
        return find_page(db, Dataset, dataset_view, cursor, limit, tenant=tenant, derived_from=derived_from)


def names(tenant: str, dataset_ids: Collection[str]) -> dict[str, str | None]:
    with reading() as db:
        query = (
            sql.select(Dataset.id, Dataset.name).filter_by(tenant=tenant).where(Dataset.id.in_(dataset_ids))
        )
        return {row.id: row.name for row in db.execute(query)}


def delete(tenant: str, dataset_id: str, cascade: bool = False) -> None:
    with writing() as db:
        dataset = find(db, Dataset, tenant, dataset_id, lock=True)
        job_ids = db.scalars(sql.select(Job.id).filter_by(dataset_id=dataset_id)).all()
        if job_ids and not cascade:
            raise Conflict(
                f"The dataset is used by {len(job_ids):,} job(s), such as {job_ids[0]}. "
                "Delete them first, or delete them with it by adding cascade=true."
            )
        db.execute(sql.delete(Job).filter_by(dataset_id=dataset_id))
        db.delete(dataset)
        trash.remove_now(db, [storage.dataset_folder(dataset_id), *map(storage.job_folder, job_ids)])


def _given(options: Json) -> Json:
    return {name: value for name, value in load(ReadingSchema(), options).items() if value is not None}


@contextmanager
def _temporary_file() -> Iterator[IO[bytes]]:
    try:
        with tempfile.NamedTemporaryFile(prefix="orienteer-upload-") as spool:
            yield spool
    except OSError as error:
        raise outage("its temporary folder", error) from error


def _spool(stream: IO[bytes], spool: IO[bytes]) -> str:
    digest = hashlib.sha256()
    while chunk := stream.read(MEGABYTE):
        digest.update(chunk)
        spool.write(chunk)
        if spool.tell() > settings().max_upload_bytes:
            raise TooLarge(f"The file is larger than the limit of {settings().max_upload_mb:,} MB.")
    spool.flush()
    return digest.hexdigest()


def _add(dataset: Dataset, store: Callable[[str], Json], idempotency_key: str | None, sent: object) -> Json:
    dataset.id = new_id("data")
    folder = storage.dataset_folder(dataset.id)
    with writing() as db:  # should this process die, the file that it leaves is removed
        precaution = trash.remove_later(db, folder, ABANDONED_SECONDS)
    try:
        dataset.description = offload(store, dataset.id)
    except Exception:
        storage.remove(folder)
        raise
    with writing() as db:
        [first_id] = idempotency.claim(db, dataset.tenant, idempotency_key, sent, [dataset.id])
        if first_id == dataset.id:
            db.add(dataset)
            db.execute(sql.delete(Trash).filter_by(id=precaution))
        else:
            trash.remove_now(db, [folder])
        return dataset_view(find(db, Dataset, dataset.tenant, first_id))


def _store_upload(path: Path, name: str | None, options: Json, dataset_id: str) -> Json:
    description = _store(dataset_id, tables.read_table(path, name or "the uploaded file", **options))
    storage.write_source(dataset_id, path)
    return description | {"reading": options}


def _store_read_again(source_id: str, path: Path, name: str | None, options: Json, dataset_id: str) -> Json:
    if storage.fetch_source(source_id, path):
        return _store_upload(path, name, options, dataset_id)
    if others := options.keys() - {"kinds", "missing"}:
        message = "This table's file was not kept, so only kinds and missing values can be corrected."
        raise InputError(f"{message} Upload it again.", min(others))
    return _store(dataset_id, corrected(storage.read_table(source_id), tables.Choices(**options), False))


def _store_extended(source_id: str, column: tables.Column, dataset_id: str) -> Json:
    table = storage.read_table(source_id)
    return _store(dataset_id, dataclasses.replace(table, columns=(*table.columns, column)))


def _store(dataset_id: str, table: tables.Table) -> Json:
    storage.write_table(dataset_id, table)
    return tables.describe(table)
