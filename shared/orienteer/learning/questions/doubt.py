"""Where a graph is expected to be wrong, which is what any question is valued by.

Errors are counted as `graphs.distance` does: a reversed, missing or extra arc is 2, and an undirected edge 1.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from orienteer.arrays import Floats, Mask, Nodes
from orienteer.graphs.graph import reachable
from orienteer.graphs.marks import DEFINITIVE, LINE, NONE, Marks, Pair, ends_of, link_of, pairs
from orienteer.learning.finding import Finding

SLIP = 0.06
"""The chance that an answer is wrong. No answer removes the doubt of an arrow that is surer than this."""
FAINT = 15.0
"""The support, in nats, below which a link was only just found."""
UNDERRATED = 20.0
"""Where many links were only just found, many more were only just missed. So the odds of one that is not
drawn are raised, by this many times the share of faint ones."""
PLAUSIBLE = 0.1
"""The least chance for an arc to count as a way to the outcome."""
FADING = 0.8
"""What a link's bearing on the outcome keeps with each step away from it."""
NEGLIGIBLE = 0.02
"""In expected errors."""


@dataclass(frozen=True)
class Doubt:
    """Its mappings are by pair, lower number first, and leave out the pairs that are in no doubt."""

    finding: Finding
    chances: Floats
    """Of each arc, by cause."""
    of_link: Mapping[Pair, float]
    """The errors expected from whether one causes the other at all."""
    of_direction: Mapping[Pair, float]
    """For each drawn link, the errors that knowing its direction is expected to remove."""
    followers: Mapping[Pair, list[Pair]]
    """For each way to direct an undirected edge, the arcs that would follow."""
    parts: Nodes
    """For each variable, a number that it shares with those joined to it by undirected edges."""
    weights: Mapping[Pair, float] | None = None
    """How much an error at each pair matters. With None, all matter fully."""

    @classmethod
    def of(cls, finding: Finding, told: Mask) -> "Doubt":
        """At the `told` pairs an answer has given the direction, so asking for it would add nothing."""
        marks, chances = finding.graph.marks, finding.chances_or_marks()
        lines = pairs(marks == LINE)
        followers = {arc: finding.graph.consequences(arc) for arc in lines}
        of_direction: dict[Pair, float] = defaultdict(float)
        for a, b in lines:
            of_direction[link_of(a, b)] += (1 - finding.hidden_chance(a, b)) * chances.item(a, b)
        for a, b in pairs(marks == DEFINITIVE):
            backwards = 2 * max(chances.item(b, a) - SLIP, 0)
            of_direction[link_of(a, b)] = (1 - finding.hidden_chance(a, b)) * backwards
        of_direction |= {link: 0.0 for link in of_direction if told[link]}
        of_link = _of_missing(finding, chances)
        for a, b in (*of_direction, *finding.confounded):
            link, hidden = min(chances.item(a, b) + chances.item(b, a), 1), finding.hidden_chance(a, b)
            of_link[a, b] = 2 * (1 - link * (hidden if (a, b) in finding.confounded else 1 - hidden))
        return cls(finding, chances, of_link, dict(of_direction), followers, _parts(lines, len(marks)))

    @property
    def marks(self) -> Marks:
        return self.finding.graph.marks

    def weight(self, pair: Pair) -> float:
        return 1.0 if self.weights is None else self.weights.get(link_of(*pair), 0.0)

    def directions(self, edges: Iterable[Pair]) -> float:
        """The weighted errors that knowing the direction of these edges is expected to remove."""
        return sum(self.of_direction[link_of(*edge)] * self.weight(edge) for edge in edges)

    def bearing_on(self, outcome: Iterable[int]) -> "Doubt":
        """The same doubt, counted only at the links that may lead to the outcome, and most at the nearest."""
        causes = defaultdict(list)
        for cause, effect in pairs((self.chances >= PLAUSIBLE) | (self.marks != NONE)):
            causes[effect].append(cause)
        weights, reached, seen, weight = dict[Pair, float](), set(outcome), set[int](), 1.0
        while reached:
            weights |= {
                link: weight
                for effect in reached
                for cause in causes[effect]
                if (link := link_of(cause, effect)) not in weights
            }
            seen |= reached
            reached, weight = (
                {cause for effect in reached for cause in causes[effect]} - seen,
                weight * FADING,
            )
        return replace(self, weights=weights)


def _of_missing(finding: Finding, chances: Floats) -> dict[Pair, float]:
    """The errors expected at the pairs that have no link. A factor is said once, in place of its members'."""
    marks, support, sampled = finding.graph.marks, finding.support[finding.dag], chances > 0
    a, b = ends_of(np.triu((sampled | sampled.T) & ((marks | marks.T) == NONE)))
    link = np.minimum(chances[a, b] + chances[b, a], 1)
    raised = UNDERRATED * np.count_nonzero(support < FAINT) / (len(support) + 1)
    errors = 2 * (1 + raised) * link / (1 + raised * link)
    found = zip(*(part[errors >= NEGLIGIBLE].tolist() for part in (a, b, errors)), strict=True)
    return {(a, b): expected for a, b, expected in found if not finding.shares_hidden_cause(a, b)}


def _parts(lines: list[Pair], size: int) -> Nodes:
    parts, neighbours = np.arange(size), defaultdict(list)
    for a, b in lines:
        neighbours[a].append(b)
    for first in list(neighbours):
        if parts[first] == first:
            parts[list(reachable([first], neighbours))] = first
    return parts
