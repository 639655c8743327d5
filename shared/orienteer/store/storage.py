"""Tables and phase outputs, in a folder or a bucket.

No file is ever rewritten, and none counts until the database names it, so a torn write harms nothing.
"""

import io
import os
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

import fsspec
import numpy as np
from fsspec.implementations.local import LocalFileSystem

from orienteer.errors import InputError
from orienteer.runtime.errors import NotFound, ServiceError, outage
from orienteer.runtime.settings import MEGABYTE, settings
from orienteer.tables import Table, load_table, save_table

Draft = dict[str, np.ndarray]


def dataset_folder(dataset_id: str) -> str:
    return f"datasets/{dataset_id}"


def job_folder(job_id: str) -> str:
    return f"jobs/{job_id}"


def table_file(dataset_id: str) -> str:
    return f"{dataset_folder(dataset_id)}/table"


def source_file(dataset_id: str) -> str:
    return f"{dataset_folder(dataset_id)}/source"


def write_source(dataset_id: str, path: Path) -> None:
    """Keep the file as it was uploaded, so that it can be read again in another way."""
    with path.open("rb") as upload, new_file(source_file(dataset_id)) as file:
        shutil.copyfileobj(upload, file, MEGABYTE)


def fetch_source(dataset_id: str, path: Path) -> bool:
    """Copy the uploaded file to `path`. False if the dataset has none."""
    with suppress(NotFound):
        _fetch(source_file(dataset_id), path)
        return True
    return False


def write_table(dataset_id: str, table: Table) -> None:
    with new_file(table_file(dataset_id)) as file:
        save_table(table, file)


@lru_cache(maxsize=1)
def read_table(dataset_id: str) -> Table:
    """Raises NotFound if the file is missing or damaged, and Unavailable if the storage is away."""
    with stored_file(table_file(dataset_id)) as file, _whole(table_file(dataset_id)):
        return load_table(file)


def fetch_table(dataset_id: str, path: Path) -> None:
    """Copy the stored table to `path`. Raises NotFound unless the copy reads as a whole table."""
    _fetch(table_file(dataset_id), path)
    with path.open("rb") as copy, _whole(table_file(dataset_id)):
        load_table(copy)


def write_draft(path: str, draft: Draft) -> None:
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **draft)
    with new_file(path, durable=False) as file:  # one that a power cut tears is found out, and made again
        file.write(packed.getbuffer())


def read_draft(path: str) -> Draft:
    with _located(path) as (files, location), _expected(path):
        packed = io.BytesIO(files.cat_file(location))
    with _whole(path):
        return dict(np.load(packed))


@contextmanager
def new_file(path: str, durable: bool = True) -> Iterator[BinaryIO]:
    with _located(path) as (files, location):
        local = isinstance(files, LocalFileSystem)
        if local:
            files.makedirs(location.rpartition("/")[0], exist_ok=True)
        with files.open(location, "wb") as file:
            yield file
            if local and durable:
                file.flush()
                os.fsync(file.fileno())


@contextmanager
def stored_file(path: str) -> Iterator[BinaryIO]:
    with _located(path) as (files, location), _expected(path), files.open(location, "rb") as file:
        yield file


def remove(folder: str) -> None:
    with _located(folder) as (files, location), suppress(FileNotFoundError):
        files.rm(location, recursive=True)
        if files.find(location):  # S3 reports a denied delete for each key, and s3fs does not pass that on
            raise PermissionError(f"the storage kept the files of {folder}, and may deny deletes")


def check() -> None:
    """Raise unless the storage answers."""
    with _located("") as (files, root):
        if isinstance(files, LocalFileSystem):
            files.makedirs(root, exist_ok=True)
        else:
            files.info(root.partition("/")[0], refresh=True)  # the bucket


def import_driver() -> None:
    """Spare every process that is forked later the import. Raises InputError if there is no such driver."""
    protocol = fsspec.utils.get_protocol(settings().storage_url)
    try:
        fsspec.get_filesystem_class(protocol)
    except ImportError as error:
        raise InputError(f"ORIENTEER_STORAGE_URL needs a driver for {protocol}://. {error}.") from None
    except ValueError:
        known = "a folder, or start with s3://, gs:// or az://"
        raise InputError(f"ORIENTEER_STORAGE_URL must be {known}, not {protocol}://.") from None


def _fetch(stored: str, path: Path) -> None:
    with stored_file(stored) as file, path.open("wb") as copy:
        shutil.copyfileobj(file, copy, MEGABYTE)


@contextmanager
def _whole(path: str) -> Iterator[None]:
    """A file that cannot be parsed is as good as gone: trying again will not help."""
    try:
        yield
    except InputError:
        raise
    except (EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise NotFound(f"The file {path} in the storage is damaged.") from error


@contextmanager
def _expected(path: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise NotFound(f"The file {path} is missing from the storage.") from error


@contextmanager
def _located(path: str) -> Iterator[tuple[Any, str]]:
    try:
        url = settings().storage_url or str(settings().folder("storage"))
        files, root = fsspec.url_to_fs(url, use_listings_cache=False)
        yield files, f"{root.rstrip('/')}/{path}"
    except (InputError, ServiceError, MemoryError):
        raise
    except Exception as error:  # each kind of storage has its own family of errors
        raise outage("its storage", error) from error
