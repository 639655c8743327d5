"""Pools what experts believe about each pair.

Experts are taken as independent, so their log odds add up. One expert's claims are not: of all that they say
for a thing only the surest counts, so that repeating it adds no weight.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from orienteer.arrays import Floats, Mask, Nodes
from orienteer.graphs.marks import ends_of
from orienteer.learning.claims import Claim, Ruling

Trust = Mapping[str | None, float]
"""For an expert's name, the share of their log odds that counts. It is 1 for anyone not listed."""


def log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-9), 1 - 1e-9)
    return math.log(probability / (1 - probability))


CERTAIN = log_odds(1)


def chance_of(odds: Floats) -> Floats:
    """The inverse of `log_odds`."""
    return (1 + np.tanh(odds / 2)) / 2


@dataclass(frozen=True)
class Views:
    """One row for each expert and each pair that they have a view of, as to one question about the pair."""

    experts: Sequence[str | None]
    size: int
    expert: Nodes
    cell: Nodes
    """The pair's place in a flattened matrix, with its lower number first."""
    odds: Floats
    """The log odds of yes."""
    mirror: int
    """-1 if yes for one order of the pair is no for the other, as with a direction. Otherwise 1."""

    def weights(self, trust: Trust) -> Floats:
        """How much each row counts. Certainty is never discounted."""
        shares = np.array([trust.get(name, 1.0) for name in self.experts])
        return np.where(np.abs(self.odds) > CERTAIN / 2, 1.0, shares[self.expert])

    def pooled(self, trust: Trust) -> Floats:
        """The log odds of yes for each pair, from all the experts."""
        if not len(self.odds):
            return np.zeros((self.size, self.size))
        return self.summed(self.weights(trust) * self.odds)

    def summed(self, values: Floats) -> Floats:
        sums, (a, b) = np.zeros((self.size, self.size)), np.divmod(self.cell, self.size)
        np.add.at(sums, (a, b), values)
        sums[b, a] = self.mirror * sums[a, b]
        return sums


@dataclass(frozen=True)
class Opinions:
    direction: Views
    """Given that one causes the other, is the first the cause?"""
    link: Views
    hidden: Views
    """Given a link, does a hidden cause make it?"""
    proposed: Views
    """Where a statement proposes a link. Its belief then stands in place of the usual odds of one."""


def opinions_of(claims: Sequence[Claim], rulings: Sequence[Ruling], size: int) -> Opinions:
    """Certain rulings are left out, since no arc is tried against them."""
    unsure = [ruling for ruling in rulings if 0.5 < ruling.probability < 1]
    if not claims and not unsure:
        nobody = Views((), size, np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0), 1)
        return Opinions(nobody, nobody, nobody, nobody)
    authors = {claim.origin.expert for claim in claims} | {ruling.origin.expert for ruling in unsure}
    experts = sorted(authors, key=lambda name: name or "")
    number = {name: at for at, name in enumerate(experts)}

    def views(rows: Sequence[tuple[Nodes, Nodes, Nodes, Floats]], mirror: int) -> Views:
        expert, a, b, odds = map(np.concatenate, zip(*rows, strict=True))
        keys = (expert * size + np.minimum(a, b)) * size + np.maximum(a, b)
        signed = np.where(a < b, odds, mirror * odds)
        keys, row = np.unique(keys, return_inverse=True)
        yes, no = np.zeros((2, len(keys)))
        np.maximum.at(yes, row, signed)
        np.maximum.at(no, row, -signed)
        return Views(experts, size, keys // size**2, keys % size**2, yes - no, mirror)

    def rows_of(beliefs: Sequence[tuple[Claim, float]]) -> tuple[Nodes, Nodes, Nodes, Floats]:
        places = [(number[claim.origin.expert], claim.cause, claim.effect) for claim, _ in beliefs]
        expert, a, b = np.array(places, np.int64).reshape(-1, 3).T
        return expert, a, b, np.array([log_odds(belief) for _, belief in beliefs])

    directions = [rows_of([(claim, claim.probability) for claim in claims])]
    links = [rows_of([(claim, claim.existence) for claim in claims])]
    bans: dict[tuple[int, int, int], float] = {}
    for ruling in unsure:
        (causes, effects), author = ruling.arcs, number[ruling.origin.expert]
        odds = log_odds(ruling.probability)
        directions.append((np.full(len(causes), author), effects, causes, np.full(len(causes), odds)))
        if ruling.origin.said == "ban":
            bans |= {(author, a, b): odds for a, b in zip(causes.tolist(), effects.tolist(), strict=True)}
    # To ban both directions is to doubt the link.
    if both := {(e, a, b): min(odds, bans[e, b, a]) for (e, a, b), odds in bans.items() if (e, b, a) in bans}:
        expert, a, b = np.array(list(both)).T
        links.append((expert, a, b, -np.array(list(both.values()))))
    proposals = [claim for claim in claims if claim.origin.source == "statement" and claim.existence >= 0.5]
    return Opinions(
        views(directions, -1),
        views(links, 1),
        views([rows_of([(claim, claim.hidden) for claim in claims])], 1),
        views([rows_of([(claim, claim.existence) for claim in proposals])], 1),
    )


def strong(directions: Floats, threshold: float, among: Mask) -> list[tuple[int, int]]:
    """Those of the arcs `among` that are believed with at least this probability, strongest first."""
    causes, effects = ends_of(among)
    odds = directions[causes, effects]
    believed = np.flatnonzero((odds > 1e-9) & (odds >= log_odds(threshold) - 1e-9))
    believed = believed[(-odds[believed].round(9)).argsort(kind="stable")]
    return list(zip(causes[believed].tolist(), effects[believed].tolist(), strict=True))
