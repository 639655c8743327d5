"""What learning gives back: a graph, the evidence for each edge, and what became of the knowledge.

The records are typed dictionaries with the names of the JSON, so `result.edges[0]["from"]` reads the same in
the library, in the client and over HTTP. `result.graph` is the checked graph to compute with.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Literal, TypedDict

from orienteer.graphs.graph import Edge, Graph
from orienteer.json_types import Json

Orienter = Literal["data", "expert", "propagation", "time"]
Ends = TypedDict("Ends", {"from": str, "to": str})


class Confidence(TypedDict):
    existence: float
    """The chance that the two are linked, given the other columns."""
    hidden: float
    """Given a link, the chance that neither causes the other."""
    direction: float
    """Given that one causes the other, the chance that it is `from`."""


class EdgeRecord(Ends):
    directed: bool
    hidden_cause: bool
    lag: int
    oriented_by: Orienter | None
    support: float | None
    """None only for a graph that was not learned."""
    confidence: Confidence | None


class LikelyMissing(Ends):
    lag: int
    confidence: Confidence


class Conflict(Ends):
    source: str
    expert: str | None
    reason: str


class ExpertRecord(TypedDict):
    name: str | None
    statements: int
    reliability: float


@dataclass(frozen=True)
class Result:
    """A learned graph with its evidence. The manual's page on knowledge describes each field."""

    variables: list[str]
    edges: list[EdgeRecord]
    method: str = "search"
    dag: list[list[str]] = field(default_factory=list)
    """One way to direct the edges within a time step. Those of a hidden cause are left out."""
    likely_missing: list[LikelyMissing] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    experts: list[ExpertRecord] = field(default_factory=list)
    binned: dict[str, list[float]] = field(default_factory=dict)
    max_depth: int | None = None
    warnings: list[str] = field(default_factory=list)
    timings: dict[str, float] = field(default_factory=dict)

    @cached_property
    def graph(self) -> Graph:
        """The variables and edges, in the same order, without the evidence."""
        return Graph(tuple(self.variables), tuple(map(Edge.from_dict, self.edges)))

    def to_dict(self) -> Json:
        """The result as JSON, as the API gives it. `Result.from_dict` reads it back."""
        return {part.name: getattr(self, part.name) for part in fields(self)}

    @classmethod
    def from_dict(cls, result: Mapping[str, Any]) -> "Result":
        """Read a result's JSON, from this release or an earlier one.

        Only `variables` and `edges` must be there, and of an edge only `from` and `to`. Unknown keys are
        ignored. Raises InputError if the edges do not make a graph on those variables.

        >>> Result.from_dict({"variables": ["a", "b"], "edges": [{"from": "a", "to": "b"}]}).graph.parents
        {'a': (), 'b': ('a',)}
        """
        known = {part.name: result[part.name] for part in fields(cls) if result.get(part.name) is not None}
        known["edges"] = [
            {"oriented_by": None, "support": None} | _completed(edge) | Edge.from_dict(edge).to_dict()
            for edge in result["edges"]
        ]
        known["likely_missing"] = [_completed(pair) for pair in known.get("likely_missing", ())]
        read = cls(**known)
        read.graph  # noqa: B018 (building it checks it)
        return read


def as_result(result: Result | Mapping[str, Any]) -> Result:
    """For functions that take a Result or its JSON."""
    return result if isinstance(result, Result) else Result.from_dict(result)


def _completed(record: Mapping[str, Any]) -> Json:
    """The first release knew of no lags, and took every common cause to be in the table."""
    confidence = record.get("confidence")
    return {"lag": 0, **record, "confidence": confidence and {"hidden": 0.0, **confidence}}
