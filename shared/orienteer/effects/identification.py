"""Which columns to adjust for, from the graph and from what is known of the order of things.

A cause's parents block every back door (Pearl 2009, theorem 3.2.2). The outcome's other causes make the
estimate sharper (Henckel, Perković and Maathuis 2022). Columns that are known to come before the cause are
added too, since a link can be too weak to draw and still confound. With time, the graph is unrolled, so that
a variable at an earlier step is a node of its own.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Literal, NamedTuple

from orienteer.graphs.extension import Parents, extension
from orienteer.graphs.graph import Edge, Graph, reachable
from orienteer.graphs.result import Confidence, Result

DOUBT = 0.05
"""A direction is doubtful if the other one has at least this chance."""
_PLAUSIBLE = 0.2


class Node(NamedTuple):
    name: str
    lag: int = 0
    """How many time steps before the outcome."""


class Chances(NamedTuple):
    """How a link with some neighbour runs. They add up to 1."""

    inward: float
    outward: float
    hidden: float


@dataclass(frozen=True)
class Estimand:
    kind: Literal["adjusted", "reversed", "hidden"]
    """"reversed" if the outcome comes before the cause, and "hidden" if no columns block every back door."""
    needed: tuple[Node, ...] = ()
    spare: tuple[Node, ...] = ()
    """Safe to adjust for, though the graph does not call for them."""
    unordered: tuple[Node, ...] = ()
    """Those of `needed` that the cause could move by a link too weak to draw."""
    has_path: bool = False


class _OnDemand(dict[Node, set[Node]]):
    """Makes each node's set when it is first asked for, since a question touches little of a wide graph."""

    def __init__(self, make: Callable[[Node], set[Node]]) -> None:
        self._make = make

    def __missing__(self, node: Node) -> set[Node]:
        return self.setdefault(node, self._make(node))


class Structure:
    """A result's graph, from `steps` before the outcome and the longest lag before that."""

    def __init__(self, result: Result, steps: int = 0) -> None:
        graph, self.steps = result.graph, steps
        longest = max((edge.lag for edge in graph.edges), default=0)
        self._timed = bool(steps or longest)
        lags = range(steps + max(longest, 1) + 1 if self._timed else 1)
        self.nodes = [Node(name, lag) for lag in lags for name in result.variables]
        self.links: dict[Node, dict[Node, Chances]] = {node: {} for node in self.nodes}
        self.parents: dict[Node, set[Node]] = {node: set() for node in self.nodes}
        self._shared: list[list[Node]] = []
        """The nodes that each hidden cause drives."""
        self._suspects: dict[Node, set[Node]] = {node: set() for node in self.nodes}
        self._ranks = {name: at for at, tier in enumerate(result.tiers) for name in tier}
        self._fixed = set(result.fixed)
        self._known_onward: dict[float, dict[Node, set[Node]]] = {}
        self._placed = self.nodes if self._timed or self._ranks or self._fixed else []
        """The nodes that may be known to come before or after another."""

        def copies(source: str, target: str, lag: int) -> Iterator[tuple[Node, Node]]:
            return ((Node(source, at + lag), Node(target, at)) for at in lags if at + lag in lags)

        dag = result_dag(result)
        for edge, record in zip(graph.edges, result.edges, strict=True):
            along, against, hidden = _chances(record["confidence"], edge.directed, edge.hidden_cause)
            along, against = (along + against, 0.0) if edge.lag else (along, against)
            for a, b in copies(edge.source, edge.target, edge.lag):
                self.links[b][a] = Chances(along, against, hidden)
                self.links[a][b] = Chances(against, along, hidden)
                if edge.hidden_cause:
                    self._shared.append([a, b])
                elif edge.directed or edge.source in dag[edge.target]:
                    self.parents[b].add(a)
                else:
                    self.parents[a].add(b)
        for factor in result.hidden_factors:
            self._shared += [[Node(name, lag) for name in factor["variables"]] for lag in lags]
        for pair in result.likely_missing:
            for a, b in copies(pair["from"], pair["to"], pair["lag"]):
                self._suspects[b].add(a)
                if not pair["lag"] and pair["confidence"]["direction"] < 1 - _PLAUSIBLE:
                    self._suspects[a].add(b)

    def _onward(self, least: float) -> dict[Node, set[Node]]:
        """For each node, the neighbours that it causes with at least this chance."""
        if least not in self._known_onward:
            self._known_onward[least] = {
                node: {other for other, chances in links.items() if chances.outward >= least}
                for node, links in self.links.items()
            }
        return self._known_onward[least]

    def precedes(self, first: Node, second: Node) -> bool:
        """Whether time, or what experts stated, puts `first` strictly before `second`."""
        if first.lag != second.lag:
            return first.lag > second.lag
        if self._fixed & {first.name, second.name}:
            return second.name not in self._fixed
        ranks = self._ranks
        return first.name in ranks and second.name in ranks and ranks[first.name] < ranks[second.name]

    def _is_level_with(self, first: Node, second: Node) -> bool:
        same_tier = self._ranks.get(first.name, -1) == self._ranks.get(second.name)
        return same_tier or self._fixed >= {first.name, second.name}

    def likeliest_parents(self, node: Node) -> set[Node]:
        return {
            other
            for other, chances in self.links[node].items()
            if chances.hidden <= 0.5
            and (
                other in self.parents[node]
                if chances.inward == chances.outward
                else chances.inward > chances.outward
            )
        }

    def possible_causes(self, outcome: Node) -> list[Node]:
        """The nodes from which a path may lead to `outcome`, the nearest first."""
        found = {outcome: None}
        for node in (queue := [outcome]):
            for other, chances in self.links[node].items():
                if other not in found and chances.inward >= _PLAUSIBLE:
                    found[other] = None
                    queue.append(other)
        return list(found)[1:]

    def estimand(self, causes: Sequence[Node], outcome: Node, given: Collection[Node]) -> Estimand | None:
        """How to estimate the effect if the causes' parents are those `given`. None if that makes a cycle."""
        if outcome in given or all(self.precedes(outcome, cause) for cause in causes):
            return Estimand("reversed")
        given = set(given) - set(causes)
        parents = _OnDemand(lambda node: set(self.parents[node]))
        for cause in causes:
            for other, chances in self.links[cause].items():
                if chances.hidden <= 0.5 and other not in causes:
                    child, parent = (cause, other) if other in given else (other, cause)
                    parents[child].add(parent)
                    parents[parent].discard(child)

        near = {*causes, *(other for cause in causes for other in self.links[cause])}

        def after(starts: Collection[Node], least: float, stop: Collection[Node] = ()) -> set[Node]:
            """What follows from `starts` by links that run onward with at least this chance."""
            usual = self._onward(least)
            onward = usual | {node: usual[node] - {*causes} for node in near}
            onward |= {cause: {one for one in self.links[cause] if cause in parents[one]} for cause in causes}
            for cause in causes:
                for parent in parents[cause]:
                    onward[parent].add(cause)
            for node in stop:
                onward |= {other: onward[other] - {node} for other in self.links[node]}
            return reachable(starts, onward)

        if after(causes, 1 - DOUBT) & given:
            return None
        moved = after([*causes, outcome], 0.51, given)
        maybe_moved = after([*causes, outcome], _PLAUSIBLE, given)
        maybe_moved |= {node for node in self._placed if any(self.precedes(cause, node) for cause in causes)}
        for node in given:
            parents[node] -= moved - {outcome}
        ancestors = reachable([outcome], parents)
        on_path = (ancestors & maybe_moved) - set(causes) - given
        confounded = {node for group in self._shared if set(group) & set(causes) for node in group}
        sharpening = {parent for node in on_path for parent in parents[node]}
        suspected = {suspect for node in (*causes, outcome) for suspect in self._suspects[node]}
        needed = given | (confounded - moved) | ((sharpening | suspected) - maybe_moved)
        if self._timed:
            needed |= {Node(node.name, self.steps + 1) for node in (*causes, outcome)}
        spare = {
            node
            for node in self._placed
            if node.lag == self.steps and all(self.precedes(node, cause) for cause in causes)
        } - moved

        if self._shared:
            everything = reachable([*causes, outcome], parents) - moved
            none: set[Node] = set()
            choices = ((needed, spare), (needed, none), (needed & everything, none), (everything, none))
            for needed, spare in choices:
                if self._blocks(parents, causes, outcome, needed | spare):
                    break
            else:
                return Estimand("hidden")
        before = reachable(causes, parents) | confounded
        unordered = [
            node
            for node in sorted(needed - before)
            if not all(self.precedes(node, cause) or self._is_level_with(node, cause) for cause in causes)
        ]
        has_path = bool(ancestors & set(causes))
        return Estimand(
            "adjusted", tuple(sorted(needed)), tuple(sorted(spare - needed)), tuple(unordered), has_path
        )

    def _blocks(
        self, parents: dict[Node, set[Node]], causes: Sequence[Node], outcome: Node, adjusted: set[Node]
    ) -> bool:
        """Whether no back door is open: the moral graph of the ancestors must fall apart (Lauritzen 1996)."""
        backward = _OnDemand(lambda node: parents[node] - set(causes))
        for at, group in enumerate(self._shared):
            backward[hidden := Node("", -1 - at)] = set()
            for node in group:
                backward[node].add(hidden)
        kept = reachable([*causes, outcome, *adjusted], backward)
        moral: dict[Node, set[Node]] = {node: set() for node in kept}
        for node in kept:
            family = (backward[node] | {node}) - adjusted
            for member in family:
                moral[member] |= family
        return outcome not in reachable(causes, moral)


def result_dag(result: Result) -> Parents:
    """The directions that the result suggests or else any that fit. Raises InputError on a cycle."""
    graph = result.graph
    if result.dag:
        return dict(Graph(graph.variables, tuple(Edge(a, b) for a, b in result.dag)).parents)
    graph.causal_order()
    return extension(graph) or extension(graph, loose=graph.variables) or {}


class Structures:
    """A result's structure for any number of steps. Each is built once, however many questions are asked."""

    def __init__(self, result: Result) -> None:
        self._longest = max((edge.lag for edge in result.graph.edges), default=0)
        self.over = cache(partial(Structure, result))

    def first_step(self, cause: str, outcome: str) -> int:
        """The fewest time steps in which a path may lead from `cause` to `outcome`, or 0 if none does."""
        if not self._longest:
            return 0
        causes = self.over(2 * self._longest).possible_causes(Node(outcome))
        return min((node.lag for node in causes if node.name == cause), default=0)


def _chances(confidence: Confidence | None, directed: bool, hidden_cause: bool) -> tuple[float, float, float]:
    """That an edge runs as it is written, that it runs the other way, and that its cause is hidden."""
    if confidence is None:
        hidden, along = float(hidden_cause), 1.0 if directed else 0.5
    else:
        hidden, along = confidence["hidden"], confidence["direction"]
    hidden = max(hidden, 0.51) if hidden_cause else min(hidden, 0.5)
    return (1 - hidden) * along, (1 - hidden) * (1 - along), hidden
