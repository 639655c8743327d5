"""A result in the formats of other tools."""

import csv
import io
import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from orienteer.errors import InputError
from orienteer.graphs.result import Result, as_result
from orienteer.networks.formats.dot import write_dot
from orienteer.networks.formats.suffixes import FORMATS
from orienteer.networks.graph import EDGE_FIELDS, ResultLike, factor_numbers, flat_edges, to_networkx
from orienteer.spreadsheets import csv_bytes, inert
from orienteer.tables.names import require_known

if TYPE_CHECKING:
    from orienteer.tables import Tabular


def export(
    result: ResultLike, format: str, table: "Tabular | None" = None, options: Mapping[str, Any] | None = None
) -> bytes:
    """The result as the content of a file.

    Args:
        result: What `learn` gave, or its dict.
        format: A key of FORMATS. `format_for` finds it from a file's name.
        table: For BIF and XMLBIF, which hold probabilities, the table to fit them to.
        options: For those two, as for `fit`.

    Raises:
        InputError: The format is unknown or needs the table, or the network is too large for it.

    >>> export({"variables": ["a", "b"], "edges": [{"from": "a", "to": "b"}]}, "csv").splitlines()[1][:8]
    b'a,b,True'
    """
    result = as_result(result)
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

            return _write_json(nx.node_link_data(to_networkx(result), edges="edges"))
        case "dot":
            return write_dot(result)
        case "csv":
            return _write_csv(result)
    return _write_json(result.to_dict())


def _write_json(document: object) -> bytes:
    return json.dumps(document, indent=1).encode() + b"\n"


def _write_csv(result: Result) -> bytes:
    """A row for each edge, then one with no `to` for each variable that has none, or a hidden factor."""
    records, factors = flat_edges(result), factor_numbers(result)
    linked = {edge[end] for edge in records for end in ("from", "to")}
    records += [
        {"from": name, "to": "", "hidden_factors": factors.get(name)}
        for name in result.variables
        if name not in linked or name in factors
    ]
    text = io.StringIO()
    writer = csv.DictWriter(text, [*EDGE_FIELDS, "hidden_factors"])
    writer.writeheader()
    for record in records:
        writer.writerow(record | {end: inert(record[end]) for end in ("from", "to")})
    return csv_bytes(text.getvalue())
