"""Reads what experts know from JSON, a CSV file, a workbook or a Tetrad knowledge file."""

import difflib
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from orienteer.errors import InputError
from orienteer.tables.names import require_known, tidy
from orienteer.tables.numerals import parse_number
from orienteer.tables.reading.links import Link, links_in, read_link_file
from orienteer.tables.reading.sources import Source

_HEADINGS = {
    **dict.fromkeys(["probability", "prob", "p", "confidence", "belief", "certainty"], "probability"),
    **dict.fromkeys(["expert", "who"], "expert"),
    **dict.fromkeys(["kind", "type"], "kind"),
    "existence": "existence",
}
_REMARKS = {"comment", "comments", "note", "notes", "reason", "why", "date", "id"}


def read_knowledge(
    source: Source, name: str | None = None, variables: Collection[str] = ()
) -> dict[str, Any]:
    """The knowledge as JSON. Where `variables` are given, rows may spell them in any letter case."""
    file = read_link_file(source, name)
    if file.rows is not None:
        return _from_links(links_in(file.rows, _HEADINGS), variables)
    if file.tetrad is not None:
        return _from_tetrad(file.tetrad)
    return file.document if isinstance(file.document, dict) else {"statements": file.document}


def _from_links(links: list[Link], variables: Collection[str]) -> dict[str, Any]:
    knowledge: dict[str, Any] = {"statements": [], "forbidden": []}
    spellings = defaultdict(list)
    for variable in variables:
        spellings[variable.casefold()].append(variable)
    _refuse_unread_probabilities(links)
    for place, cells in links:
        kind = cells.get("kind", "statement").casefold()
        statement: dict[str, Any] = {}
        try:
            require_known(kind, ("statement", "required", "forbidden"), "knowledge", "kind")
            for end in ("from", "to"):
                alike = spellings.get(cells[end].casefold(), [])
                statement[end] = alike[0] if len(alike) == 1 else cells[end]
                if variables:
                    require_known(statement[end], variables, "knowledge")
            beliefs = {
                key: _probability(key, cells[key]) for key in ("probability", "existence") if key in cells
            }
        except InputError as error:
            raise InputError(f"{place}: {error}", "knowledge") from error
        if kind == "forbidden":
            knowledge["forbidden"].append(statement)
        else:
            knowledge["statements"].append(
                statement | beliefs | {key: cells[key] for key in cells.keys() & {"expert"}}
            )
    return {key: entries for key, entries in knowledge.items() if entries}


def _refuse_unread_probabilities(links: list[Link]) -> None:
    """A column of beliefs under an unknown heading would otherwise make every statement certain."""
    known = {"from", "to", *_HEADINGS.values()}
    has_probability = any("probability" in cells for _, cells in links)
    for heading, cell in {heading: cell for _, cells in links for heading, cell in cells.items()}.items():
        if heading in known or heading.casefold() in _REMARKS:
            continue
        nearest = difflib.get_close_matches(heading.casefold(), known, n=1, cutoff=0.75)
        value = _number(cell)
        if nearest or (not has_probability and value is not None and (heading or value < 1)):
            suggestion = nearest[0] if nearest else "probability"
            raise InputError(f"Unknown column {heading!r}. Did you mean {suggestion!r}?", "knowledge")


def _number(text: str) -> float | None:
    return parse_number(text.replace(",", "."), ".")


def _probability(heading: str, text: str) -> float:
    value = _number(text)
    if value is None or not 0 <= value <= 1:
        raise InputError(f"The {heading} {text!r} must be between 0 and 1, such as 0.8 or 80%.")
    return value


def _from_tetrad(text: str) -> dict[str, Any]:
    """Numbered tiers, where a star bans links within the tier, then forbidden and required arcs."""
    knowledge: dict[str, Any] = {"tiers": [], "forbidden": [], "statements": []}
    sections = {"addtemporal": "tiers", "forbiddirect": "forbidden", "requiredirect": "statements"}
    section = None
    tiers: dict[int, list[str]] = defaultdict(list)
    for number, line in enumerate(text.splitlines(), 1):
        first, *names = tidy(line).split(" ")
        if not first or first.startswith(("/", "#")):
            continue
        if first.casefold() in sections:
            section = sections[first.casefold()]
        elif section == "tiers" and first.removesuffix("*").isdecimal():
            tiers[int(first.removesuffix("*"))] += names
            if first.endswith("*"):
                knowledge["forbidden"] += [{"from": a, "to": b} for a in names for b in names if a != b]
        elif section in ("forbidden", "statements") and len(names) == 1:
            knowledge[section].append({"from": first, "to": names[0]})
        else:
            message = f"Line {number} is neither a tier nor a pair of variables: {line.strip()[:80]!r}."
            raise InputError(message, "knowledge")
    knowledge["tiers"] = [names for _, names in sorted(tiers.items()) if names]
    return {key: entries for key, entries in knowledge.items() if entries}
