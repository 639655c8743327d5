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

PLAUSIBLE = 0.1
"""The least chance for an arc to count as a way to the outcome."""
FADING = 0.8
"""What a link's bearing on the outcome keeps with each step away from it."""


@dataclass(frozen=True)
class Doubt:
    marks: Marks
    chances: Floats
    """Of each arc, by cause."""
    of_link: Floats
    """For each pair, both ways round: the errors expected from its being linked or not."""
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
        of_arc = chances * np.where(marks == LINE, 1.0, 2.0 * (marks.T == DEFINITIVE))
        parts = _parts(marks)
        of_link = 2 * np.where(drawn, 1 - link, link)
        return cls(marks, chances, of_link, of_arc, _followers(marks, parts), parts, np.ones_like(link))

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
