"""Reads a graph to compare with: a result, a list of edges, or Tetrad's text."""

import re

from marshmallow import EXCLUDE, Schema, fields
from marshmallow.validate import Range

from orienteer.errors import InputError
from orienteer.json_types import Json
from orienteer.tables.numerals import number_text, parse_number
from orienteer.tables.reading.links import Link, links_in, read_link_file
from orienteer.tables.reading.sources import Source
from orienteer.validation import load

_COLUMNS = {
    heading: name
    for name in ("directed", "hidden_cause", "lag", "hidden_factors")
    for heading in (name, name.replace("_", " "))
}


class ReferenceEdgeSchema(Schema):
    class Meta:
        unknown = EXCLUDE
        include = {"from": fields.String(required=True)}  # noqa: RUF012

    to = fields.String(required=True)
    directed = fields.Boolean(load_default=True)
    hidden_cause = fields.Boolean(load_default=False)
    lag = fields.Integer(load_default=0, validate=Range(0))


class ReferenceFactorSchema(Schema):
    class Meta:
        unknown = EXCLUDE

    variables = fields.List(fields.String(), required=True)


class ReferenceSchema(Schema):
    class Meta:
        unknown = EXCLUDE

    variables = fields.List(fields.String())
    edges = fields.List(fields.Nested(ReferenceEdgeSchema), required=True)
    hidden_factors = fields.List(fields.Nested(ReferenceFactorSchema))


def read_graph(source: Source | str, name: str | None = None) -> Json:
    """A graph from a file, as the JSON `{variables, edges}` that `compare` and the API take.

    Args:
        source: A path or the bytes of a result, of a table of edges, or of Tetrad's text. A table needs
            `from` and `to`, and may have `directed`, `hidden_cause` and `lag`. It gives no `variables`,
            since it may omit isolated ones.
        name: The file's name, where `source` has none.

    Raises:
        InputError: The file is none of those.

    >>> read_graph(b"from,to\\nrain,wet\\n")["edges"][0]["to"]
    'wet'
    """
    file = read_link_file(source, name)
    document = file.document
    if file.rows is not None:
        document = _from_links(links_in(file.rows, _COLUMNS, lone=True))
    elif file.tetrad is not None:
        document = _from_tetrad(file.tetrad)
    try:
        return load(ReferenceSchema(), document)
    except InputError as error:
        raise InputError(f"The file is not a graph: {error}", "reference") from error


def _from_links(links: list[Link]) -> Json:
    # The CSV export puts an apostrophe before a name that a spreadsheet would take for a formula.
    edges = [
        cells | {end: re.sub(r"^'(?=[-=+@'])", "", cells[end]) for end in ("from", "to")}
        for _, cells in links
    ]
    factors: dict[str, list[str]] = {}
    for edge in edges:
        if (lag := parse_number(edge.get("lag", ""), ".")) is not None:  # a spreadsheet may write 2.0
            edge["lag"] = number_text(lag)
        for number in edge.get("hidden_factors", "").split():
            factors.setdefault(number, []).append(edge["from"])
    hidden = {"hidden_factors": [{"variables": names} for names in factors.values()]} if factors else {}
    return {"edges": [edge for edge in edges if edge["to"]], **hidden}


def _from_tetrad(text: str) -> Json:
    nodes = re.search(r"Graph Nodes:\s+(.*)", text)
    edges = []
    for tail, mark, head in re.findall(r"^\s*\d+\.\s+(\S+)\s+([<o-]-[>o-])\s+(\S+)", text, re.MULTILINE):
        if mark not in ("-->", "<--", "---", "<->"):
            raise InputError(f"The edge {tail} {mark} {head} has an end that is left open (o).", "reference")
        tail, head = (head, tail) if mark == "<--" else (tail, head)
        edges.append(
            {"from": tail, "to": head, "directed": mark in ("-->", "<--"), "hidden_cause": mark == "<->"}
        )
    return {"variables": re.split("[;,]", nodes[1].strip()), "edges": edges} if nodes else {}
