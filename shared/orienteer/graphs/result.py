"""What learning gives back: a graph, the evidence for each edge, and what became of the knowledge.

The records are typed dictionaries with the names of the JSON, so `result.edges[0]["from"]` reads the same in
the library, in the client and over HTTP. `result.graph` is the checked graph to compute with.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from orienteer.graphs.graph import Edge, Graph
from orienteer.json_types import Json

if TYPE_CHECKING:
    from orienteer.tables.recipe import Recipe

Orienter = Literal["data", "expert", "propagation", "definition", "time"]
Outcome = Literal["held", "partly", "overruled", "open", "unused", "ignored"]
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
    reason: str | None
    """Names the statement, ban, tier or formula that directed it."""
    support: float | None
    """None only for a graph that was not learned."""
    confidence: Confidence | None
    sign: int | None
    strength: float | None


class LikelyMissing(Ends):
    lag: int
    confidence: Confidence


class Conflict(Ends):
    source: str
    expert: str | None
    said: str
    reason: str


class ClaimRecord(TypedDict):
    """One thing that was stated, and what became of it."""

    kind: str
    variables: list[str]
    probability: float
    expert: str | None
    said: str
    outcome: Outcome
    text: str


class Disagreement(Ends):
    sides: list[list[str | None]]
    text: str


class Leftover(Ends):
    lag: int
    correlation: float


class Check(TypedDict):
    """How well the independences that the graph implies hold in the table."""

    pairs: int
    failed: int
    detectable: float | None
    worst: list[Leftover]
    text: str


class HiddenFactor(TypedDict):
    variables: list[str]


class ExpertRecord(TypedDict):
    name: str | None
    statements: int
    answers: int
    reliability: float


_UNMEASURED = dict.fromkeys(("oriented_by", "reason", "support", "sign", "strength"))


@dataclass(frozen=True)
class Result:
    """A learned graph with its evidence. The manual's page on knowledge describes each field."""

    variables: list[str]
    edges: list[EdgeRecord]
    method: str = "search"
    dag: list[list[str]] = field(default_factory=list)
    """One way to direct the edges within a time step. Those of a hidden cause are left out."""
    likely_missing: list[LikelyMissing] = field(default_factory=list)
    hidden_factors: list[HiddenFactor] = field(default_factory=list)
    check: Check | None = None
    families: dict[str, str] = field(default_factory=dict)
    claims: list[ClaimRecord] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    disagreements: list[Disagreement] = field(default_factory=list)
    tiers: list[list[str]] = field(default_factory=list)
    fixed: list[str] = field(default_factory=list)
    experts: list[ExpertRecord] = field(default_factory=list)
    binned: dict[str, list[float]] = field(default_factory=dict)
    max_depth: int | None = None
    warnings: list[str] = field(default_factory=list)
    timings: dict[str, float] = field(default_factory=dict)
    recipe_json: Json | None = field(default=None, repr=False)

    @cached_property
    def recipe(self) -> "Recipe | None":
        """How the variables were made from the table. A result of the first release has none."""
        from orienteer.tables.recipe import Recipe  # the client reads results without pandas

        return None if self.recipe_json is None else Recipe.from_dict(self.recipe_json)

    @cached_property
    def graph(self) -> Graph:
        """The variables and edges, in the same order, without the evidence."""
        factors = tuple(tuple(factor["variables"]) for factor in self.hidden_factors)
        return Graph(tuple(self.variables), tuple(map(Edge.from_dict, self.edges)), factors)

    def to_dict(self) -> Json:
        """The result as JSON, as the API gives it. `Result.from_dict` reads it back.

        It takes no parameters and raises nothing. Its lists are the result's own, and not copies.

        >>> Result(["a", "b"], []).to_dict()["variables"]
        ['a', 'b']
        """
        return {part.name.removesuffix("_json"): getattr(self, part.name) for part in fields(self)}

    @classmethod
    def from_dict(cls, result: Mapping[str, Any]) -> "Result":
        """Read a result's JSON, from this release or an earlier one.

        Only `variables` and `edges` must be there, and of an edge only `from` and `to`. Unknown keys are
        ignored. Raises InputError if the edges do not make a graph on those variables.

        >>> Result.from_dict({"variables": ["a", "b"], "edges": [{"from": "a", "to": "b"}]}).graph.parents
        {'a': (), 'b': ('a',)}
        """
        given = {part.name: result.get(part.name.removesuffix("_json")) for part in fields(cls)}
        known = {name: value for name, value in given.items() if value is not None}
        known["edges"] = [
            _UNMEASURED | _completed(edge) | Edge.from_dict(edge).to_dict() for edge in result["edges"]
        ]
        known["likely_missing"] = [_completed(pair) for pair in known.get("likely_missing", ())]
        known["conflicts"] = [{"said": "direction", **each} for each in known.get("conflicts", ())]
        known["experts"] = [{"answers": 0, **each} for each in known.get("experts", ())]
        read = cls(**known)
        read.graph  # noqa: B018 (building it checks it)
        return read


def as_result(result: Result | Mapping[str, Any]) -> Result:
    """For functions that take a Result or its JSON."""
    return result if isinstance(result, Result) else Result.from_dict(result)


def scales_in(recipe: Json | None) -> dict[str, list[str]]:
    """The variables that were not modelled as they are, by the scale that they were put on."""
    by_scale: dict[str, list[str]] = {}
    for variable in (recipe or {}).get("variables", ()):
        if variable.get("scale"):
            by_scale.setdefault(variable["scale"], []).append(variable["name"])
    return by_scale


def _completed(record: Mapping[str, Any]) -> Json:
    """The first release knew of no lags, and took every common cause to be in the table."""
    confidence = record.get("confidence")
    return {"lag": 0, **record, "confidence": confidence and {"hidden": 0.0, **confidence}}
