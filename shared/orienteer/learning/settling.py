"""Decides which edges of a DAG are really directed, and by what."""

from collections.abc import Iterable
from copy import copy

import numpy as np

from orienteer.arrays import Floats, Mask
from orienteer.graphs.cycles import Paths, among_cycles
from orienteer.graphs.equivalence import direct_colliders, extend
from orienteer.graphs.links import links_of, makes_cycle
from orienteer.graphs.marks import DEFINITIVE, LINE, NONE, Marks, Pair, ends_of, orient, pairs
from orienteer.graphs.meek import NO_TRIPLES, follow, triple_keys
from orienteer.graphs.result import Orienter
from orienteer.learning.knowledge import Knowledge

ORIENTERS: tuple[Orienter | None, ...] = (None, "data", "expert", "propagation", "definition", "time")
HORIZON = 100
"""No more than this many arcs are counted as following from one, so that a long chain is quick to judge."""


class SettledGraph:
    """The paper's G': a DAG's equivalence class, with what certain knowledge adds. Beliefs can add more.

    An arc whose reverse is not `allowed` is directed. The `unshown` arcs are those that only a statement
    keeps. Since the data say nothing of them, they make no collider and rule none out.
    """

    def __init__(self, dag: Mask, allowed: Mask | None = None, unshown: Mask | None = None) -> None:
        shown, self._doubtful = np.ascontiguousarray(dag), NO_TRIPLES
        self.marks = np.ascontiguousarray(dag | dag.T).view(np.uint8)
        self._leanings: tuple[Pair, ...] = ()
        if unshown is not None and (stated := pairs(unshown & dag)):
            shown, (starts, others, *_) = shown & ~unshown, self._links
            triples = [
                (end, middle, other)
                for arc in stated
                for end, middle in (arc, arc[::-1])
                for other in others[starts[middle] : starts[middle + 1]].tolist()
            ]
            self._doubtful = triple_keys(len(dag), *np.array(triples).T)
        direct_colliders(self.marks, self._links, shown)
        self._orienters = (self.marks == DEFINITIVE).view(np.uint8)
        if allowed is not None:
            causes, effects = ends_of(dag)
            if (forced := ~allowed[effects, causes]).any():
                causes, effects = causes[forced], effects[forced]
                self.marks[causes, effects], self.marks[effects, causes] = DEFINITIVE, NONE
                self._orienters[causes, effects] = ORIENTERS.index("expert")
        self._follow_all()

    @property
    def marks(self) -> Marks:
        """They may be changed in place, as long as no link is added."""
        return self._marks

    @marks.setter
    def marks(self, marks: Marks) -> None:
        self._marks, self._links = marks, links_of((marks | marks.T) != NONE)
        self._queue = np.empty((len(self._links.others) + 1, 2), np.int64)

    def copy(self) -> "SettledGraph":
        other = copy(self)
        other._marks, other._orienters = self.marks.copy(), self._orienters.copy()
        return other

    def decide(self, arc: Pair, by: Orienter) -> list[Pair]:
        """Orient an undirected edge, unless that closes a cycle, and give the arcs that follow from it."""
        return self._follow(arc, len(self._queue)) if self.marks[arc] == LINE and self.turn(*arc, by) else []

    def decide_together(self, arcs: Iterable[Pair], by: Orienter) -> None:
        """Orient those of the arcs that are still undirected, and then whatever follows from the graph."""
        for cause, effect in arcs:
            if self.marks[cause, effect] == LINE:
                self.turn(cause, effect, by)
        self._follow_all()

    def decide_in_turn(self, arcs: Iterable[Pair], by: Orienter) -> None:
        """Theorem 2: an undirected edge can go either way, if Meek's rules are applied before the next."""
        for arc in arcs:
            self.decide(arc, by)

    def consequences(self, arc: Pair, most: int = HORIZON) -> list[Pair]:
        """The arcs that would follow if an undirected edge were directed so. The graph stays as it is."""
        marks = self.marks
        orient(marks, *arc, DEFINITIVE)
        followed = self._follow(arc, most + 1)
        for a, b in (arc, *followed):
            marks[a, b] = marks[b, a] = LINE
        return followed

    def closes_cycle(self, cause: int, effect: int) -> bool:
        return makes_cycle(self.marks, self._links, cause, effect)

    def turn(self, cause: int, effect: int, by: Orienter) -> bool:
        """Direct one edge, whichever way it ran, unless that closes a cycle. Nothing follows from it."""
        if self.closes_cycle(cause, effect):
            return False
        orient(self.marks, cause, effect, DEFINITIVE)
        self._orienters[cause, effect] = ORIENTERS.index(by)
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
        paths = Paths((arcs & ~loose) | precedes)
        for a, b in sorted(pairs(loose), key=lambda arc: (knowledge.allowed[arc[::-1]], -firmness[arc])):
            if not paths.leads(b, a):
                paths.add(a, b)
                continue
            gone.append((a, b))
            self.remove(a, b)
            if knowledge.allowed[b, a]:
                orient(self.marks, b, a, DEFINITIVE)
                self.credit([(b, a)], "expert")
        self._direct_along(paths, precedes)
        return gone

    def a_dag(self, precedes: Mask) -> Mask:
        """One way to direct all the edges that keeps the tiers."""
        marks = self.marks.copy()
        paths = Paths((marks == DEFINITIVE) | precedes) if precedes.any() else None
        for a, b in self._leanings:
            if marks[a, b] == LINE and not (
                paths.leads(b, a) if paths else makes_cycle(marks, self._links, a, b)
            ):
                orient(marks, a, b, DEFINITIVE)
                if paths:
                    paths.add(a, b)
        while True:
            extend(extended := marks.copy(), DEFINITIVE)
            dag = extended != NONE
            if paths is None:
                return dag
            inside = among_cycles(dag | precedes)
            open_arcs = pairs((marks == LINE) & dag & inside & inside[:, None])
            if not open_arcs:
                return dag
            arc = open_arcs[0] if paths.leads(*open_arcs[0]) else open_arcs[0][::-1]
            orient(marks, *arc, DEFINITIVE)
            paths.add(*arc)

    def credit(self, arcs: Iterable[Pair], to: Orienter) -> None:
        for arc in arcs:
            self._orienters[arc] = ORIENTERS.index(to)

    def oriented_by(self, cause: int, effect: int) -> Orienter | None:
        if self._marks[cause, effect] != DEFINITIVE:
            return None
        return ORIENTERS[self._orienters[cause, effect]] or "propagation"

    def _follow(self, arc: Pair, most: int) -> list[Pair]:
        self._queue[0] = arc
        count = follow(self.marks, self._links, self._doubtful, self._queue[:most], 1)
        return [(a, b) for a, b in self._queue[1:count].tolist()]

    def _follow_all(self) -> None:
        causes, effects = ends_of(self.marks == DEFINITIVE)
        self._queue[: len(causes), 0], self._queue[: len(causes), 1] = causes, effects
        follow(self.marks, self._links, self._doubtful, self._queue, len(causes))

    def _direct_along(self, paths: Paths, precedes: Mask) -> None:
        """Direct each edge whose other direction would, with what follows from it, lead back a tier."""
        ranked = np.logical_or(precedes.any(0), precedes.any(1))
        for a, b in pairs(np.triu(self.marks == LINE)):
            # Within one tier, an edge can lead no path anywhere that its two ends do not lead already.
            same_tier = (
                ranked[a] and (precedes[a] == precedes[b]).all() and (precedes[:, a] == precedes[:, b]).all()
            )
            if self.marks[a, b] == LINE and not same_tier:
                ways = [arc for arc in ((a, b), (b, a)) if paths.admits([arc, *self.consequences(arc)])]
                for arc in [*ways, *self.decide(ways[0], "expert")] if len(ways) == 1 else ():
                    paths.add(*arc)
