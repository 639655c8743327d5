"""How the edges of one graph differ from those of another."""

from dataclasses import dataclass
from typing import Literal

from orienteer.graphs.graph import Edge, Graph

Change = Literal["same", "added", "removed", "reversed", "oriented", "undirected", "hidden_cause"]
"""The last three name what the edge has become, from either of the other kinds."""


@dataclass(frozen=True, slots=True)
class Difference:
    change: Change
    edge: Edge
    """As it is now or, if it was removed, as it was."""
    before: Edge | None


def differences(before: Graph, after: Graph) -> list[Difference]:
    """What became of each place where either graph has an edge. Those that did not change are "same".

    >>> old, new = Graph.of([Edge("a", "b")]), Graph.of([Edge("b", "a"), Edge("b", "c")])
    >>> [difference.change for difference in differences(old, new)]
    ['reversed', 'added']
    """
    return [
        Difference(_change(before.places.get(place), after.places.get(place)), edge, before.places.get(place))
        for place, edge in {**before.places, **after.places}.items()
    ]


def _change(was: Edge | None, now: Edge | None) -> Change:
    if was is None or now is None:
        return "removed" if was else "added"
    if was.kind is not now.kind:
        return "oriented" if now.directed else "hidden_cause" if now.hidden_cause else "undirected"
    return "reversed" if now.directed and was.source != now.source else "same"
