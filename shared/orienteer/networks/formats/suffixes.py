"""The formats of an export, and their files' names. The client uses this, so it needs no other library."""

from pathlib import PurePath
from typing import NamedTuple

from orienteer.errors import InputError


class Format(NamedTuple):
    media_type: str
    suffix: str
    needs_table: bool = False


FORMATS = {
    "bif": Format("text/plain", ".bif", needs_table=True),
    "xmlbif": Format("application/xml", ".bifxml", needs_table=True),  # pyAgrum goes by the suffix
    "dot": Format("text/vnd.graphviz", ".dot"),
    "graphml": Format("application/graphml+xml", ".graphml"),
    "node-link": Format("application/json", ".node-link.json"),
    "csv": Format("text/csv", ".csv"),
    "svg": Format("image/svg+xml", ".svg"),
    "png": Format("image/png", ".png"),
    "json": Format("application/json", ".json"),
}


def format_for(path: str | PurePath) -> str:
    """The format that a file's extension asks for, such as "svg". Raises InputError if there is none."""
    by_suffix = {format.suffix: name for name, format in FORMATS.items()}
    for suffix, name in (by_suffix | {".xmlbif": "xmlbif", ".xml": "xmlbif", ".gv": "dot"}).items():
        if str(path).lower().endswith(suffix):
            return name
    raise InputError(
        f"Cannot tell the format of {str(path)!r}. End its name in {', '.join(map(repr, by_suffix))}.",
        "format",
    )
