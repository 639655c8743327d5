"""What is stated for certain, and whether any graph can satisfy it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Mask
from orienteer.errors import InputError
from orienteer.graphs.cycles import a_cycle, among_cycles
from orienteer.graphs.marks import pairs
from orienteer.learning.claims import Claim, Ruling
from orienteer.learning.stated import Stated


class CertainCycle(InputError):
    """Certain arcs that form a cycle. The message names every variable on it."""


@dataclass(frozen=True)
class Certainty:
    names: Sequence[str]
    claims: tuple[Claim, ...]
    rulings: tuple[Ruling, ...]

    @cached_property
    def banned(self) -> Mask:
        return self._banner > 0 if self._sources else self.pairs_of(())

    @cached_property
    def linked(self) -> Mask:
        return self.pairs_of([claim for claim in self.claims if claim.existence == 1])

    @cached_property
    def precedes(self) -> Mask:
        """`precedes[a, b]`: tiers or a certain order put a before b, so that no path leads from b to a."""
        precedes = self.pairs_of(())
        for ruling in self.rulings:
            if ruling.origin.said == "order" and ruling.probability == 1:
                precedes[ruling.arcs[::-1]] = True
        return precedes

    @cached_property
    def order(self) -> Mask:
        """What must come before what: by tiers, or by a link that can run only one way."""
        return (self.linked & self.banned.T) | self.precedes

    def pairs_of(self, claims: Collection[Claim]) -> Mask:
        """The pairs that these claims are about, marked both ways."""
        marked = np.zeros((len(self.names),) * 2, np.bool_)
        for claim in claims:
            marked[claim.cause, claim.effect] = marked[claim.effect, claim.cause] = True
        return marked

    def why_banned(self, cause: int, effect: int) -> str:
        first, second = repr(self.names[cause]), repr(self.names[effect])
        stated = self._sources[self._banner[cause, effect] - 1].origin
        if stated.said == "ban":
            return f"{first} -> {second} is forbidden"
        if stated.said == "fixed":
            return f"{second} is fixed"
        if stated.said == "order":
            return f"{second} is in an earlier {'tier' if stated.source == 'tiers' else 'group'} than {first}"
        unrelated = stated.said == "unrelated" or stated.existence == 0
        fact = "they are unrelated" if unrelated else f"{second} -> {first}"
        return f"a certain {stated.source} says {fact}"

    def check(self, field: str) -> None:
        """Raise an InputError that names a contradiction or a cycle, if there is one."""
        for a, b in pairs(self._contradicted)[:1]:
            names = f"{self.names[a]!r} and {self.names[b]!r}"
            if self._hidden[a, b]:
                problem = f"it is certain both that {names} share only a hidden cause, and that they do not"
            else:
                problem = " and ".join(dict.fromkeys([self.why_banned(a, b), self.why_banned(b, a)]))
                problem = f"{names} are stated to be linked, but {problem}" if self.linked[a, b] else problem
            raise InputError(f"The knowledge contradicts itself: {problem}.", field)
        if cycle := a_cycle(self.order):
            path = " -> ".join(repr(self.names[variable]) for variable in cycle)
            reasons = "; ".join(self.why_banned(effect, cause) for cause, effect in pairwise(cycle))
            raise CertainCycle(f"Certain knowledge forms a cycle: {path} ({reasons}).", field)

    def clashing_answers(self) -> set[Stated]:
        """The certain answers that take part in a contradiction or, if there is none, in a cycle."""
        trouble = self._contradicted
        if not trouble.any():
            inside = among_cycles(self.order)
            trouble = (self.order | self.order.T) & inside & inside[:, None]
        clashing = [claim.origin for claim in self.claims if trouble[claim.pair]]
        clashing += [ruling.origin for ruling in self.rulings if trouble[ruling.arcs].any()]
        return {each for each in clashing if each.source == "answer" and each.probability in (0, 1)}

    @cached_property
    def _sources(self) -> list[Ruling | Claim]:
        """The most specific last, since a message names the last that applies."""
        return [*sorted(self.rulings, key=lambda ruling: ruling.origin.said == "ban"), *self.claims]

    @cached_property
    def _banner(self) -> NDArray[np.int32]:
        """For each arc, the place in `_sources` of something that bans it, counted from 1, or else 0."""
        banner = np.zeros((len(self.names),) * 2, np.int32)
        for at, source in enumerate(self._sources, 1):
            if isinstance(source, Claim):
                for arc in source.banned:
                    banner[arc] = at
            elif source.probability == 1:
                banner[source.arcs] = at
        return banner

    @cached_property
    def _hidden(self) -> Mask:
        return self.pairs_of([claim for claim in self.claims if claim.hidden == 1])

    @cached_property
    def _contradicted(self) -> Mask:
        unlinkable = self.linked & self.banned & self.banned.T
        causal = self.pairs_of([claim for claim in self.claims if claim.hidden == 0 or claim.existence == 0])
        return unlinkable | (self._hidden & causal) | (self.precedes & self.precedes.T)
