"""Sets two results side by side, and gives each link that differs a verdict from the two tables."""

from collections.abc import Mapping
from typing import Any

from orienteer.changes.samples import Samples
from orienteer.changes.shifts import Shift
from orienteer.errors import InputError
from orienteer.graphs.difference import Difference, differences
from orienteer.graphs.result import Result, as_result
from orienteer.json_types import Json
from orienteer.tables import Tabular, as_table
from orienteer.threads import serial_blas

FALSE_DISCOVERIES = 0.01
"""The expected share of the changes called real that are not."""
LEAST_SIZE = 0.05
"""With enough rows, any two periods differ in everything. A smaller shift is not worth a word."""

_HAPPENED = {
    "added": "is a new link",
    "removed": "is no longer a link",
    "reversed": "was turned round",
    "oriented": "now has a direction",
    "undirected": "no longer has a direction",
    "hidden_cause": "is now put down to a hidden cause",
    "same": "is still a link",
}
_BECAUSE = {
    "real": ", and the data on it really changed.",
    "noise": ", but the two tables differ on it no more than two samples of one system would.",
    "untested": ", and the tables have too little in common to say whether that is real.",
    "knowledge": ". The table is the same, so that comes from the knowledge or the options.",
}


def changes(
    before: Result | Mapping[str, Any],
    after: Result | Mapping[str, Any],
    before_table: Tabular,
    after_table: Tabular | None = None,
) -> Json:
    """Which links changed from one run to the next, and which of those changes are real.

    A weak link comes and goes with the sample. So each link of either graph is tested on both tables, and a
    change is real only if the two variables bear on each other differently in them. A link that both graphs
    have can change in that way too.

    Args:
        before, after: The two results, or their JSON.
        before_table, after_table: What each was learned from. Leave the second out if it is the same table.

    Returns:
        `items`, real changes first. Each has the edge's fields, `change`, `verdict` (`real`, `noise`,
        `untested` or `knowledge`), `p_value`, `size` and `text`. Also the number of `links` that were
        compared, and the `new_variables` and `lost_variables`, whose links are left out.

    Raises:
        InputError: A result is no graph, or the two share no variable.

    Example:
        >>> import numpy as np, pandas as pd
        >>> x, noise = np.random.default_rng(0).normal(size=(2, 500))
        >>> old, new = pd.DataFrame({"x": x, "y": x + noise}), pd.DataFrame({"x": x, "y": noise})
        >>> linked = {"variables": ["x", "y"], "edges": [{"from": "x", "to": "y"}]}
        >>> changes(linked, {**linked, "edges": []}, old, new)["items"][0]["text"]
        'x → y is no longer a link, and the data on it really changed.'
    """
    before, after = as_result(before), as_result(after)
    shared = set(before.variables) & set(after.variables)
    if not shared:
        raise InputError("The two results have no variable in common.", "before")
    old, new = before.graph.among(shared), after.graph.among(shared)
    found = differences(old, new)
    shifts: list[Shift | None] = [None] * len(found)
    if after_table is not None:
        with serial_blas():
            samples = Samples(as_table(before_table), as_table(after_table), after, [old, new])
            shifts = [samples.shift(each.edge) for each in found]
    items = [
        _item(each, moved, "knowledge" if after_table is None else verdict)
        for each, moved, verdict in zip(found, shifts, _verdicts(shifts), strict=True)
        if each.change != "same" or verdict == "real"
    ]
    return {
        "links": len(found),
        "items": sorted(items, key=lambda item: (item["verdict"] != "real", -(item["size"] or 0))),
        "new_variables": sorted(set(after.variables) - shared),
        "lost_variables": sorted(set(before.variables) - shared),
    }


def _verdicts(shifts: list[Shift | None]) -> list[str]:
    """By Benjamini and Hochberg's rule, since many links are tested at once."""
    ranked = sorted(each.p_value for each in shifts if each)
    level = max(
        (p for at, p in enumerate(ranked, 1) if p <= FALSE_DISCOVERIES * at / len(ranked)), default=-1
    )

    def verdict(found: Shift | None) -> str:
        if found is None:
            return "untested"
        return "real" if found.p_value <= level and found.size >= LEAST_SIZE else "noise"

    return list(map(verdict, shifts))


def _item(difference: Difference, moved: Shift | None, verdict: str) -> Json:
    edge = difference.edge
    link = f"{edge.source} {'→' if edge.directed else '—'} {edge.target}" + (
        f" (lag {edge.lag})" * bool(edge.lag)
    )
    because = ", but how it works really changed." if difference.change == "same" else _BECAUSE[verdict]
    return {
        **edge.to_dict(),
        "change": difference.change,
        "verdict": verdict,
        "p_value": moved and moved.p_value,
        "size": moved and round(moved.size, 3),
        "text": f"{link} {_HAPPENED[difference.change]}{because}",
    }
