"""What was stated, in terms of a study's columns: claims about one pair, and rulings against many arcs."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from orienteer.arrays import Nodes
from orienteer.learning.naming import Naming
from orienteer.learning.stated import Stated

NEARLY_CERTAIN = 0.99
"""What a certain answer counts as, once another certain answer disputes it."""
MEANT_AS_CAUSE = 0.9
"""Whoever states a direct link, even if unsure of its direction, is this sure that it is a causal one."""


@dataclass(frozen=True)
class Claim:
    cause: int
    effect: int
    probability: float
    """The belief in this direction, given a link. Never below 0.5."""
    existence: float
    """The belief in a link."""
    hidden: float
    """The belief that a hidden cause makes the link, if there is one."""
    origin: Stated

    @property
    def pair(self) -> tuple[int, int]:
        return min(self.cause, self.effect), max(self.cause, self.effect)

    @property
    def banned(self) -> list[tuple[int, int]]:
        """The arcs that it rules out for certain."""
        arc = self.cause, self.effect
        return [arc, arc[::-1]] if self.existence == 0 else [arc[::-1]] if self.probability == 1 else []


@dataclass(frozen=True, eq=False)
class Ruling:
    """A ban, an order or some fixed variables. It speaks against arcs, and for no link."""

    arcs: tuple[Nodes, Nodes]
    """Their causes and their effects, as an index into a matrix."""
    probability: float
    origin: Stated


def claim_of(stated: Stated, naming: Naming, most: float = 1.0) -> Claim | None:
    """None unless it is about two of the columns. It is taken to be no surer than `most`."""
    if stated.said not in ("direction", "unrelated", "hidden_cause"):
        return None
    a, b = naming.number(stated.variables[0], stated.lag or 0), naming.number(stated.variables[1])
    if a is None or b is None or a == b:
        return None
    belief = min(max(stated.probability, 1 - most), most)
    if stated.said == "unrelated":
        return Claim(a, b, 0.5, 1 - belief, 0.5, stated)
    # Whoever is unsure of an answer may be wrong that there is a link at all.
    existence = 1 - min(belief, 1 - belief) / 2 if stated.source == "answer" else stated.existence
    if stated.said == "hidden_cause":
        # Not certain even if stated so, since it needs no arc, and may stand where every arc is banned.
        return Claim(a, b, 0.5, min(existence, NEARLY_CERTAIN), belief, stated)
    if stated.lag:  # time settles the direction, so the belief is in the link
        existence, belief = min(existence, belief), 0.5
    if belief < 0.5:
        a, b, belief = b, a, round(1 - belief, 12)
    return Claim(a, b, belief, existence, 1 - max(0.5, min(existence, max(belief, MEANT_AS_CAUSE))), stated)


def ruling_of(stated: Stated, naming: Naming, fixed: Collection[str], most: float = 1.0) -> Ruling | None:
    """None unless it speaks against some arc. `fixed` are the variables that may cause a fixed one."""
    if stated.said == "ban":
        lags, effect = naming.lags(stated.variables[0]), naming.number(stated.variables[1])
        banned = [at for lag, at in lags.items() if stated.lag in (None, lag) and effect not in (None, at)]
        arcs = np.array(banned, np.int64), np.full(len(banned), effect or 0)
    elif stated.said == "fixed":
        spared = {at for name in (*fixed, *stated.variables) for at in naming.lags(name).values()}
        causes = np.setdiff1d(np.arange(len(naming.names)), [*spared, *naming.context])
        effects = np.array(_numbers(stated.variables, naming), np.int64)
        arcs = causes.repeat(len(effects)), np.tile(effects, len(causes))
    elif stated.said == "order":
        # A variable that was merged from columns in several groups takes the earliest.
        latest_first = reversed(list(enumerate(stated.groups)))
        rank = {at: place for place, group in latest_first for at in _numbers(group, naming)}
        members, places = np.array(list(rank), np.int64), np.array(list(rank.values()))
        later, earlier = np.nonzero(places[:, None] > places)
        arcs = members[later], members[earlier]
    else:
        return None
    return Ruling(arcs, min(stated.probability, most), stated) if len(arcs[0]) else None


def _numbers(names: Collection[str], naming: Naming) -> list[int]:
    return sorted({at for name in names if (at := naming.number(name)) is not None})
