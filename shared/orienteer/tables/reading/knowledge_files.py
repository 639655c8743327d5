"""Reads what experts know from JSON, a CSV file, a workbook or a Tetrad knowledge file."""

import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from typing import Any

from orienteer.errors import InputError
from orienteer.tables.names import require_known, tidy
from orienteer.tables.numerals import parse_number
from orienteer.tables.reading.links import Link, links_in, read_link_file
from orienteer.tables.reading.sources import Source
from orienteer.tables.reading.tetrad import tetrad_knowledge

_HEADINGS = {
    **dict.fromkeys(["probability", "prob", "p", "confidence", "belief", "certainty"], "probability"),
    **dict.fromkeys(["expert", "who"], "expert"),
    **dict.fromkeys(["kind", "type"], "kind"),
    "existence": "existence",
    **dict.fromkeys(["lag", "delay"], "lag"),
}
_REMARKS = {"comment", "comments", "note", "notes", "reason", "why", "date", "id"}
_KINDS = ("statement", "required", "forbidden", "hidden cause", "fixed", "order")
_ALSO = {"hidden": "hidden cause", "common cause": "hidden cause", "before": "order"}


def read_knowledge(
    source: Source | str, name: str | None = None, variables: Collection[str] = ()
) -> dict[str, Any]:
    """What experts know, as the JSON that `learn` takes.

    Args:
        source: A file or its bytes: JSON, a CSV file, a workbook or Tetrad's knowledge format.
        name: What messages call the file.
        variables: The table's columns. Where given, names may be in any letter case, and are checked.

    Raises:
        InputError: The file cannot be read or could be read in two ways. The message names the row.

    Example:
        >>> read_knowledge(b"from,to,kind\\nage,,fixed\\n")
        {'fixed': ['age']}
    """
    file = read_link_file(source, name)
    if file.rows is not None:
        return _from_links(links_in(file.rows, _HEADINGS, lone_kinds=("fixed", "order", "before")), variables)
    if file.tetrad is not None:
        return tetrad_knowledge(file.tetrad, variables, _speller(variables))
    return file.document if isinstance(file.document, dict) else {"statements": file.document}


def _speller(variables: Collection[str]) -> Callable[[str], str]:
    """Tetrad writes a full stop for each space in a name."""
    known, spellings = set(variables), defaultdict(list)
    for variable in variables:
        spellings[variable.casefold().replace(" ", ".")].append(variable)

    def spell(name: str) -> str:
        alike = spellings.get(name.casefold().replace(" ", "."), [])
        name = alike[0] if len(alike) == 1 else name
        # A one-hot group goes by the start of its members' names.
        if known and name not in known and sum(each.startswith(f"{name}_") for each in known) < 2:
            require_known(name, known, "knowledge")
        return name

    return spell


def _from_links(links: list[Link], variables: Collection[str]) -> dict[str, Any]:
    knowledge: dict[str, list[Any]] = defaultdict(list)
    spell = _speller(variables)
    _refuse_unread_probabilities(links)

    def several(cell: str) -> list[str]:
        return (
            [cell]
            if cell in variables
            else [spell(tidy(part)) for part in re.split("[;,]", cell) if tidy(part)]
        )

    for place, cells in links:
        kind = cells.get("kind", "statement").casefold().replace("_", " ")
        try:
            require_known(kind := _ALSO.get(kind, kind), _KINDS, "knowledge", "kind")
            belief = _belief(cells, kind)
            ends = [cells[end] for end in ("from", "to") if cells[end]]
            if kind == "fixed":
                if len(ends) > 1:
                    raise InputError("A fixed variable stands in 'from' alone.")
                fixed = several(ends[0])
                knowledge["fixed"] += [{"variables": fixed} | belief] if belief else fixed
            elif kind == "order":
                steps = [step for end in ends for step in ([end] if end in variables else end.split("<"))]
                if len(groups := [group for step in steps if (group := several(step))]) < 2:
                    raise InputError("An order needs a 'from' and a 'to', or steps such as 'a < b; c < d'.")
                knowledge["orders"].append({"groups": groups} | belief)
            else:
                arc = {"from": spell(ends[0]), "to": spell(ends[1])} | belief
                hidden = {"hidden_cause": True} if kind == "hidden cause" else {}
                knowledge["forbidden" if kind == "forbidden" else "statements"].append(arc | hidden)
        except InputError as error:
            raise InputError(f"{place}: {error}", "knowledge") from error
    return dict(knowledge)


def _belief(cells: dict[str, str], kind: str) -> dict[str, Any]:
    """What a row says beyond its variables."""
    belief: dict[str, Any] = {
        key: _probability(key, cells[key]) for key in ("probability", "existence") if key in cells
    }
    if "lag" in cells:
        lag = _number(cells["lag"])
        if lag is None or lag < 0 or lag % 1:
            raise InputError(f"The lag {cells['lag']!r} must be a whole number of steps.")
        belief |= {"lag": int(lag)} if lag else {}
    if kind in ("forbidden", "fixed", "order"):
        if "lag" in belief:
            raise InputError(f"A row of the kind {kind!r} takes no lag.")
        belief.pop("existence", None)
    return belief | {key: cells[key] for key in cells.keys() & {"expert"}}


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
