"""Carries knowledge and answers over to another table, which may lack some of the columns."""

from collections.abc import Collection, Mapping
from typing import Any

from orienteer.json_types import Json
from orienteer.tables.names import listed, tidy

_PARTS = {
    "statements": "statement",
    "forbidden": "ban",
    "orders": "order",
    "fixed": "list of fixed columns",
    "answers": "answer",
}


def carried_over(knowledge: Mapping[str, Any] | None, columns: Collection[str]) -> tuple[Json, list[str]]:
    """Well-formed knowledge JSON less what it says of other columns, and a sentence on each omission.

    An order or a list of fixed columns loses only the names that are gone.

    >>> carried_over({"fixed": ["age", "sex"]}, ["age", "pay"])
    ({'fixed': ['age']}, ["The table has no column 'sex', so it is no longer fixed."])
    """
    kept, notes = dict(knowledge or {}), list[str]()

    def within(names: Collection[str], outcome: str) -> list[str]:
        if gone := [name for name in names if name not in columns and tidy(name) not in columns]:
            notes.append(f"The table has no column {listed(gone)}, so {outcome}.")
        return [name for name in names if name not in gone]

    def trimmed(item: Any, what: str) -> Any:
        if isinstance(item, str):
            return item if within([item], "it is no longer fixed") else None
        what = f"{item['expert']}'s {what}" if item.get("expert") else f"the {what}"
        if "from" in item:
            ends = list(dict.fromkeys([item["from"], item["to"]]))
            outcome = f"{what} about {item['from']!r} and {item['to']!r} is left out"
            return item if within(ends, outcome) == ends else None
        groups, parts = item.get("groups") or [], [key for key in ("variables", "fixed") if key in item]
        named = [name for names in (*groups, *(item[key] for key in parts)) for name in names]
        left = set(within(list(dict.fromkeys(named)), f"{what} goes on with the other columns"))
        lists = {key: [name for name in item[key] if name in left] for key in parts}
        if "groups" in item:
            lists["groups"] = [rest for group in groups if (rest := [name for name in group if name in left])]
        return item | lists if left else None

    for part, what in _PARTS.items():
        if kept.get(part):
            kept[part] = [rest for item in kept[part] if (rest := trimmed(item, what))]
    if kept.get("tiers"):
        kept["tiers"] = (trimmed({"groups": kept["tiers"]}, "order of the tiers") or {}).get("groups", [])
    return kept, list(dict.fromkeys(notes))
