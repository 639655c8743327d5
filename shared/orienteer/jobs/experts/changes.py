"""What an answer settled."""

from orienteer.json_types import Json


def changes(before: Json, after: Json) -> list[Json]:
    """How the edges of one result differ from those of the one before it."""
    old, new = ({frozenset((e["from"], e["to"])): e for e in result["edges"]} for result in (before, after))

    def change(was: Json | None, now: Json | None) -> str | None:
        if was is None or now is None:
            return "removed" if was else "added"
        if was["directed"] != now["directed"]:
            return "oriented" if now["directed"] else "undirected"
        return "reversed" if now["directed"] and was["from"] != now["from"] else None

    return [
        {"from": edge["from"], "to": edge["to"], "directed": edge["directed"], "change": kind}
        for pair, edge in (old | new).items()
        if (kind := change(old.get(pair), new.get(pair)))
    ]
