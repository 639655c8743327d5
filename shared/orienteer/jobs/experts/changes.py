"""What an answer settled."""

from orienteer.graphs.difference import differences
from orienteer.graphs.result import Result, as_result
from orienteer.json_types import Json


def changes(before: Result | Json, after: Result | Json) -> list[Json]:
    """How the edges of one result differ from those of the one before it."""
    return [
        difference.edge.to_dict() | {"change": difference.change}
        for difference in differences(as_result(before).graph, as_result(after).graph)
        if difference.change != "same"
    ]
