"""A user's file as bytes: unpacked, recognised by its content, and decoded."""

import codecs
import gzip
import io
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import charset_normalizer
import pyarrow as pa

from orienteer.errors import InputError
from orienteer.tables.limits import MAX_WORKBOOK_BYTES, check_size, unpacked_limit

Source = Path | bytes

_BLOCK = 2**20
_SIGNATURES = {
    "parquet": re.compile(rb"PAR1"),
    "workbook": re.compile(rb"\xd0\xcf\x11\xe0|PK\x03\x04"),
    "stata": re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"),
    "spss": re.compile(rb"\$FL[23]"),
    "sas": re.compile(rb"\0{12}\xc2\xea\x81\x60"),
    "sas-transport": re.compile(rb"HEADER RECORD\*{7}LIB"),
}
_WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml"}


def as_source(given: Source | str) -> Source:
    """Text is a path, and never a file's content."""
    return Path(given) if isinstance(given, str) else given


def open_bytes(source: Source) -> IO[bytes]:
    return io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")


def open_text(source: Source, encoding: str) -> IO[str]:
    with_mark = "utf_8_sig" if encoding == "utf_8" else encoding
    return io.TextIOWrapper(open_bytes(source), with_mark, newline="")


def open_arrow(source: Source) -> pa.NativeFile:
    return pa.BufferReader(source) if isinstance(source, bytes) else pa.OSFile(str(source))


@contextmanager
def unpacked(source: Source, name: str | None, limit: int, encoding: str | None = None) -> Iterator[Source]:
    """The file itself or, if it is gzipped or zipped, its content. Faults in reading become InputErrors."""
    called = repr(name) if name else repr(source.name) if isinstance(source, Path) else "The file"
    if isinstance(source, Path) and not source.is_file():
        if not source.exists() or source.is_dir():
            raise InputError(f"{called} is not a file.", "file")
        source = source.read_bytes()  # a pipe can be read only once
    size = len(source) if isinstance(source, bytes) else source.stat().st_size
    check_size(size, limit)
    try:
        with open_bytes(source) as file:
            limit = min(limit, unpacked_limit(size))
            content = _packed_content(file, limit)
            if content is None:
                yield source
                return
            with content, tempfile.TemporaryDirectory(prefix="orienteer-") as folder:
                path = Path(folder) / "unpacked"
                with path.open("wb") as copy:
                    while block := content.read(_BLOCK):
                        check_size(copy.tell() + len(block), limit)
                        copy.write(block)
                with path.open("rb") as inner:
                    if _packed_content(inner, limit):
                        raise InputError(f"{called} is compressed twice. Unpack it first.", "file")
                yield path
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(f"{called} is damaged or cut short: {error}", "file") from error
    except UnicodeError as error:
        if encoding:
            raise InputError(f"{called} is not in the encoding {encoding!r}.", "encoding") from error
        raise InputError(
            f"{called} mixes text encodings. Save it as UTF-8, or give `encoding`.", "file"
        ) from error


def _packed_content(file: IO[bytes], limit: int) -> IO[bytes] | gzip.GzipFile | None:
    start = file.read(4)
    file.seek(0)
    if start.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=file)
    if start != b"PK\x03\x04":
        return None
    archive = zipfile.ZipFile(file)
    if _WORKBOOK_PARTS.intersection(archive.namelist()):
        check_size(sum(part.file_size for part in archive.infolist()), min(limit, MAX_WORKBOOK_BYTES))
        return None
    members = [part for part in archive.infolist() if not (part.is_dir() or "__MACOSX" in part.filename)]
    if len(members) != 1 or members[0].flag_bits & 1:
        raise InputError("A zip archive must hold exactly one file, with no password.", "file")
    try:
        return archive.open(members[0])
    except (ValueError, OSError) as error:  # its offset lies outside the file
        raise zipfile.BadZipFile(error) from error


def binary_format(source: Source) -> str | None:
    """A key of _SIGNATURES, or None for anything else."""
    with open_bytes(source) as file:
        start = file.read(32)
    return next((format for format, signature in _SIGNATURES.items() if signature.match(start)), None)


def _encoding_of(source: Source) -> str | None:
    with open_bytes(source) as file:
        # Plain ASCII says nothing about the encoding, so judge by the first block that is not.
        blocks = iter(lambda: file.read(_BLOCK), b"")
        first = next(blocks, b"")
        sample = next((block for block in blocks if not block.isascii()), first) if first.isascii() else first
    if len(sample) == _BLOCK:  # end on a whole character
        sample = sample[: next((end for end in range(_BLOCK, 0, -2) if sample[end - 2 : end].isascii()), 0)]
    matches = charset_normalizer.from_bytes(
        sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100, preemptive_behaviour=False
    )
    # A table is no prose, so its look must not count against valid UTF-8.
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    return match.encoding if match else None


def text_start(source: Source, stated: str | None = None) -> tuple[str, str]:
    """The file's encoding, unless that is `stated`, and its first text without leading space."""
    encoding = (
        codecs.lookup(stated).name.replace("utf-8-sig", "utf-8").replace("utf-8", "utf_8")
        if stated
        else _encoding_of(source)
    )
    start = ""
    if encoding:
        with open_text(source, encoding) as text:
            start = text.read(4096).lstrip()
    if (
        not encoding
        or start.count("\0") > len(start) / 50
        or start.startswith(("%PDF", "<!", "<?xml", "<html"))
    ):
        raise InputError(
            "The file is not CSV, TSV, Excel, Parquet, JSON Lines, Stata, SPSS, SAS or ARFF, "
            "or its text is not UTF-8. If it has another encoding, give that as `encoding`.",
            "file",
        )
    if not start:
        raise InputError("The file is empty.", "file")
    return encoding, start
