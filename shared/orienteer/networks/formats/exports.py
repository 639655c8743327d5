"""A result in the formats of other tools."""

import csv
import io
import json
from collections.abc import Mapping
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple

from orienteer.errors import InputError
from orienteer.networks.formats.dot import write_dot
from orienteer.networks.graph import EDGE_FIELDS, Result, edge_records, to_networkx
from orienteer.tables.names import listed, require_known

if TYPE_CHECKING:
    from orienteer.tables import Table


class Format(NamedTuple):
    media_type: str
    suffix: str
    needs_table: bool = False


FORMATS = {
    "bif": Format("text/plain", ".bif", needs_table=True),
    "xmlbif": Format("application/xml", ".xmlbif", needs_table=True),
    "dot": Format("text/vnd.graphviz", ".dot"),
    "graphml": Format("application/graphml+xml", ".graphml"),
    "node-link": Format("application/json", ".node-link.json"),
    "csv": Format("text/csv", ".csv"),
    "svg": Format("image/svg+xml", ".svg"),
    "png": Format("image/png", ".png"),
    "json": Format("application/json", ".json"),
}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
"""A spreadsheet would run or change a cell that starts so, unless an apostrophe comes first."""


def format_for(path: str | PurePath) -> str:
    """The format that a file's extension asks for."""
    by_suffix = {format.suffix: name for name, format in FORMATS.items()}
    for suffix, name in (by_suffix | {".bifxml": "xmlbif", ".xml": "xmlbif", ".gv": "dot"}).items():
        if str(path).lower().endswith(suffix):
            return name
    raise InputError(
        f"Cannot tell the format of {str(path)!r}. End its name in {listed(by_suffix, 9)}.", "format"
    )


def export(
    result: Result, format: str, table: "Table | None" = None, options: Mapping[str, Any] | None = None
) -> bytes:
    """The result as a file. BIF and XMLBIF hold probabilities, so they need the table and its options."""
    require_known(format, FORMATS, "format", "format")
    # Each writer loads its own libraries, which take longer than most exports.
    match format:
        case "bif" | "xmlbif":
            from orienteer.networks.formats.bif import write_bif, write_xmlbif
            from orienteer.networks.model import fit

            if table is None:
                raise InputError(f"The {format} format needs the table, to fit probabilities.", "format")
            return (write_bif if format == "bif" else write_xmlbif)(fit(result, table, options))
        case "svg" | "png":
            from orienteer.networks.formats.drawing import draw

            return draw(result, format)
        case "graphml":
            import networkx as nx

            file = io.BytesIO()
            nx.write_graphml(to_networkx(result), file, infer_numeric_types=True, named_key_ids=True)
            return file.getvalue()
        case "node-link":
            import networkx as nx

            return _write_json(nx.node_link_data(to_networkx(result)))
        case "dot":
            return write_dot(result)
        case "csv":
            return _write_csv(result)
    return _write_json(result)


def _write_json(document: object) -> bytes:
    return json.dumps(document, indent=1).encode() + b"\n"


def _write_csv(result: Result) -> bytes:
    """A row for each edge, then one with no `to` for each isolated variable."""
    records = edge_records(result)
    linked = {edge[end] for edge in records for end in ("from", "to")}
    records += [{"from": name, "to": ""} for name in result["variables"] if name not in linked]
    text = io.StringIO()
    writer = csv.DictWriter(text, EDGE_FIELDS)
    writer.writeheader()
    for record in records:
        writer.writerow(
            record
            | {end: f"'{record[end]}" for end in ("from", "to") if record[end].startswith(_FORMULA_STARTS)}
        )
    # Excel needs a byte-order mark to read UTF-8.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")
