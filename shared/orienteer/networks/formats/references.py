"""Reads a graph to compare with: a result, a list of edges, or Tetrad's text."""

import re
from typing import Any

from marshmallow import EXCLUDE, Schema, ValidationError, fields

from orienteer.errors import InputError
from orienteer.tables.reading.links import Link, links_in, read_link_file
from orienteer.tables.reading.sources import Source


class ReferenceEdgeSchema(Schema):
    class Meta:
        unknown = EXCLUDE
        include = {"from": fields.String(required=True)}  # noqa: RUF012

    to = fields.String(required=True)
    directed = fields.Boolean(load_default=True)


class ReferenceSchema(Schema):
    class Meta:
        unknown = EXCLUDE

    variables = fields.List(fields.String())
    edges = fields.List(fields.Nested(ReferenceEdgeSchema), required=True)


def read_graph(source: Source, name: str | None = None) -> dict[str, Any]:
    """The graph as `{variables, edges}`. A list of edges gives no `variables`: it may omit isolated ones."""
    file = read_link_file(source, name)
    document = file.document
    if file.rows is not None:
        document = _from_links(links_in(file.rows, {"directed": "directed"}, lone=True))
    elif file.tetrad is not None:
        document = _from_tetrad(file.tetrad)
    try:
        return ReferenceSchema().load(document)
    except ValidationError as error:
        raise InputError(f"The file is not a graph: {str(error.messages)[:300]}", "reference") from error


def _from_links(links: list[Link]) -> dict[str, Any]:
    # The CSV export puts an apostrophe before a name that a spreadsheet would take for a formula.
    edges = [
        cells | {end: re.sub(r"^'(?=[-=+@'])", "", cells[end]) for end in ("from", "to")}
        for _, cells in links
    ]
    return {"edges": [edge for edge in edges if edge["to"]]}


def _from_tetrad(text: str) -> dict[str, Any]:
    nodes = re.search(r"Graph Nodes:\s+(.*)", text)
    edges = []
    for tail, mark, head in re.findall(r"^\s*\d+\.\s+(\S+)\s+([<o-]-[>o-])\s+(\S+)", text, re.MULTILINE):
        if mark not in ("-->", "<--", "---"):
            raise InputError(
                f"The edge {tail} {mark} {head} is neither directed nor undirected.", "reference"
            )
        tail, head = (head, tail) if mark == "<--" else (tail, head)
        edges.append({"from": tail, "to": head, "directed": mark != "---"})
    return {"variables": re.split("[;,]", nodes[1].strip()), "edges": edges} if nodes else {}
