"""Where a graph is expected to be wrong, which is what any question is valued by.

Errors are counted as `graphs.distance` does: a reversed, missing or extra arc is 2, and an undirected edge 1.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from orienteer.graphs.marks import DEFINITIVE, LINE, NONE, Marks, Mask, orient, pairs
from orienteer.graphs.meek import NO_TRIPLES, apply_meek_rules
from orienteer.learning.finding import Finding, Pair
from orienteer.statistics.features import Floats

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


@dataclass(frozen=True)
class Doubt:
    marks: Marks
    chances: Floats
    """Of each arc, by cause."""
    hidden: Floats
    """For each link, the chance that a hidden cause makes it."""
    of_link: Floats
    """For each pair, both ways round: the errors expected from whether one causes the other at all."""
    of_arc: Floats
    """For each arc: the errors that would go if it proved true, times the chance that it does."""
    followers: dict[Pair, list[Pair]]
    """For each way to direct an undirected edge, the arcs that would follow."""
    parts: NDArray[np.intp]
    """For each variable, a number that it shares with those joined to it by undirected edges."""
    weights: Floats
    """How much an error at each pair matters."""

    @classmethod
    def of(cls, finding: Finding) -> "Doubt":
        marks, chances = finding.graph.marks, finding.chances_or_marks()
        link, drawn = np.minimum(chances + chances.T, 1), (marks != NONE) | (marks.T != NONE)
        hidden = np.zeros_like(link) if finding.hidden is None else finding.hidden
        raised = UNDERRATED * (finding.support[finding.dag] < FAINT).sum() / (finding.dag.sum() + 1)
        missing = (1 + raised) * link / (1 + raised * link)
        of_link = 2 * np.where(drawn, 1 - link * (1 - hidden), missing)
        for factor in finding.factors:  # it is said once, in place of its members' links
            of_link[np.ix_(factor, factor)] *= drawn[np.ix_(factor, factor)]
        for a, b in finding.confounded:
            of_link[a, b] = of_link[b, a] = 2 * (1 - link[a, b] * hidden[a, b])
        backwards = 2 * np.maximum(chances - SLIP, 0) * (marks.T == DEFINITIVE)
        of_arc = (1 - hidden) * np.where(marks == LINE, chances, backwards)
        parts, weights = _parts(marks), np.ones_like(link)
        return cls(marks, chances, hidden, of_link, of_arc, _followers(marks, parts), parts, weights)

    def direction(self, pair: Pair) -> float:
        """The weighted errors that knowing this pair's direction is expected to remove."""
        return float((self.of_arc[pair] + self.of_arc[pair[::-1]]) * self.weights[pair])

    def directions(self, edges: Iterable[Pair]) -> float:
        return sum(map(self.direction, edges))

    def bearing_on(self, outcome: Iterable[int]) -> "Doubt":
        """The same doubt, counted only at the links that may lead to the outcome, and most at the nearest."""
        plausible = (self.chances >= PLAUSIBLE) | (self.marks != NONE)
        nearness = np.zeros(len(plausible))
        reached: Mask = np.isin(np.arange(len(plausible)), list(outcome))
        weight = 1.0
        while reached.any():
            nearness[reached], weight = weight, weight * FADING
            reached = plausible[:, reached].any(1) & (nearness == 0)
        into = plausible * nearness
        return replace(self, weights=np.maximum(into, into.T))


def _parts(marks: Marks) -> NDArray[np.intp]:
    parts = np.arange(len(marks))
    for a, b in pairs(np.triu(marks == LINE)):
        parts[parts == parts[b]] = parts[a]
    return parts


def _followers(marks: Marks, parts: NDArray[np.intp]) -> dict[Pair, list[Pair]]:
    followers = {}
    for part in np.unique(parts[(marks == LINE).any(0)]):
        # Meek's rules see no further than the part's neighbours, so a large graph costs no more.
        inside = parts == part
        near = np.flatnonzero(inside | marks[inside].any(0) | marks[:, inside].any(1))
        local = marks[np.ix_(near, near)]
        open_edges, number = (local == LINE) & inside[near], near.tolist()
        for a, b in pairs(open_edges):
            trial = local.copy()
            orient(trial, a, b, DEFINITIVE)
            apply_meek_rules(trial, NO_TRIPLES)
            followed = pairs(open_edges & (trial == DEFINITIVE))
            followers[number[a], number[b]] = [
                (number[c], number[d]) for c, d in followed if (c, d) != (a, b)
            ]
    return followers
