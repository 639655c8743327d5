"""Decides which edges of a DAG are really directed, and by what."""

from collections.abc import Iterable
from copy import copy

import numpy as np

from orienteer.graphs.cycles import among_cycles
from orienteer.graphs.equivalence import extend, pattern
from orienteer.graphs.marks import DEFINITIVE, LINE, NONE, Mask, closes_cycle, orient, pairs
from orienteer.graphs.meek import apply_meek_rules, triple_key
from orienteer.graphs.result import Orienter
from orienteer.learning.knowledge import Knowledge, Pair
from orienteer.statistics.features import Floats

ORIENTERS: tuple[Orienter | None, ...] = (None, "data", "expert", "propagation", "definition", "time")


class SettledGraph:
    """The paper's G': a DAG's equivalence class, with what certain knowledge adds. Beliefs can add more.

    The `unshown` arcs are those that only a statement keeps. Since the data say nothing of them, they make
    no collider and rule none out.
    """

    def __init__(self, dag: Mask, allowed: Mask, unshown: Mask | None = None) -> None:
        unshown = np.zeros_like(dag) if unshown is None else unshown & dag
        self.marks = pattern(np.ascontiguousarray(dag & ~unshown))
        self.marks[unshown | unshown.T] = LINE
        self._orienters = (self.marks == DEFINITIVE).astype(np.uint8)
        doubtful = [
            triple_key(len(dag), end, middle, other)
            for end, middle in pairs(unshown | unshown.T)
            for other in np.flatnonzero(dag[middle] | dag[:, middle]).tolist()
        ]
        self._doubtful = np.unique(np.array(doubtful, np.int64))
        self._leanings: tuple[Pair, ...] = ()
        forced = pairs(dag & ~allowed.T)
        for cause, effect in forced:
            orient(self.marks, cause, effect, DEFINITIVE)
        self.credit(forced, "expert")
        apply_meek_rules(self.marks, self._doubtful)

    def copy(self) -> "SettledGraph":
        other = copy(self)
        other.marks, other._orienters = self.marks.copy(), self._orienters.copy()
        return other

    def decide_together(self, arcs: Iterable[Pair], by: Orienter) -> None:
        """Orient those of the arcs that are still undirected, and then whatever follows from them."""
        for cause, effect in arcs:
            if self.marks[cause, effect] == LINE:
                self.turn(cause, effect, by)
        apply_meek_rules(self.marks, self._doubtful)

    def decide_in_turn(self, arcs: Iterable[Pair], by: Orienter) -> None:
        """Theorem 2: an undirected edge can go either way, if Meek's rules are applied before the next."""
        for arc in arcs:
            if self.marks[arc] == LINE:
                self.decide_together([arc], by)

    def turn(self, cause: int, effect: int, by: Orienter) -> bool:
        """Direct one edge, whichever way it ran, unless that closes a cycle. Nothing follows from it."""
        if closes_cycle(self.marks, cause, effect):
            return False
        orient(self.marks, cause, effect, DEFINITIVE)
        self.credit([(cause, effect)], by)
        return True

    def undirect(self, a: int, b: int) -> None:
        """Take back the direction of the arc from a to b. `a_dag` still prefers it."""
        self.marks[a, b] = self.marks[b, a] = LINE
        self._leanings += ((a, b),)

    def remove(self, a: int, b: int) -> None:
        self.marks[a, b] = self.marks[b, a] = NONE

    def keep_order(self, knowledge: Knowledge, firmness: Floats) -> list[Pair]:
        """See that no path leads from a later tier to an earlier one. Gives the arcs that had to go.

        Of the arcs on such a path, the least firm is reversed or, if that is banned, removed.
        """
        precedes, gone = knowledge.precedes, []
        if not precedes.any():
            return []
        arcs = self.marks == DEFINITIVE
        inside = among_cycles(arcs | precedes)
        loose = arcs & inside & inside[:, None] & ~knowledge.certain & ~precedes
        order = ((arcs & ~loose) | precedes).astype(np.uint8, order="C") * np.uint8(DEFINITIVE)
        for a, b in sorted(pairs(loose), key=lambda arc: (knowledge.allowed[arc[::-1]], -firmness[arc])):
            if not closes_cycle(order, a, b):
                orient(order, a, b, DEFINITIVE)
                continue
            gone.append((a, b))
            self.remove(a, b)
            if knowledge.allowed[b, a]:
                orient(order, b, a, DEFINITIVE)
                orient(self.marks, b, a, DEFINITIVE)
                self.credit([(b, a)], "expert")
        self._direct_by_order(precedes)
        return gone

    def a_dag(self, precedes: Mask) -> Mask:
        """One way to direct all the edges that keeps the tiers."""
        graph = self.copy()
        order = ((graph.marks == DEFINITIVE) | precedes) * np.uint8(DEFINITIVE)
        for a, b in self._leanings:
            if graph.marks[a, b] == LINE and not closes_cycle(order, a, b):
                orient(order, a, b, DEFINITIVE)
                orient(graph.marks, a, b, DEFINITIVE)
        while True:
            marks = graph.marks.copy()
            extend(marks, DEFINITIVE)
            inside = (
                among_cycles((marks != NONE) | precedes) if precedes.any() else np.zeros(len(marks), bool)
            )
            open_arcs = pairs((graph.marks == LINE) & (marks != NONE) & inside & inside[:, None])
            if not open_arcs:
                return marks != NONE
            a, b = open_arcs[0]
            order = ((graph.marks == DEFINITIVE) | precedes) * np.uint8(DEFINITIVE)
            orient(graph.marks, *((a, b) if closes_cycle(order, b, a) else (b, a)), DEFINITIVE)

    def _direct_by_order(self, precedes: Mask) -> None:
        def within_order(arc: Pair) -> "SettledGraph | None":
            trial = self.copy()
            trial.decide_together([arc], "expert")
            return None if among_cycles((trial.marks == DEFINITIVE) | precedes).any() else trial

        # Within one tier, an edge can lead no path anywhere that its two ends do not lead already.
        ranked = (precedes | precedes.T).sum(0) > 0
        for a, b in pairs(np.triu(self.marks == LINE)):
            same_tier = (
                ranked[a] and (precedes[a] == precedes[b]).all() and (precedes[:, a] == precedes[:, b]).all()
            )
            if self.marks[a, b] == LINE and not same_tier:
                ways = [trial for trial in map(within_order, ((a, b), (b, a))) if trial]
                if len(ways) == 1:
                    self.marks, self._orienters = ways[0].marks, ways[0]._orienters

    def credit(self, arcs: Iterable[Pair], to: Orienter) -> None:
        for arc in arcs:
            self._orienters[arc] = ORIENTERS.index(to)

    def oriented_by(self, cause: int, effect: int) -> Orienter | None:
        if self.marks[cause, effect] != DEFINITIVE:
            return None
        return ORIENTERS[self._orienters[cause, effect]] or "propagation"
