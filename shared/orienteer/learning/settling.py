"""Decides which edges of a DAG are really directed, and by what."""

from collections.abc import Iterable

import numpy as np

from orienteer.graphs.equivalence import pattern
from orienteer.graphs.marks import DEFINITIVE, LINE, Mask, closes_cycle, orient, pairs
from orienteer.graphs.meek import NO_TRIPLES, apply_meek_rules
from orienteer.graphs.result import Orienter

ORIENTERS: tuple[Orienter | None, ...] = (None, "data", "expert", "propagation")


class SettledGraph:
    """The paper's G': a DAG's equivalence class, with what certain knowledge adds. Beliefs can add more."""

    def __init__(self, dag: Mask, allowed: Mask) -> None:
        self.marks = pattern(dag)
        self._orienters = (self.marks == DEFINITIVE).astype(np.uint8)
        forced = pairs(dag & ~allowed.T)
        for cause, effect in forced:
            orient(self.marks, cause, effect, DEFINITIVE)
        self.credit(forced, "expert")
        apply_meek_rules(self.marks, NO_TRIPLES)

    def decide_together(self, arcs: Iterable[tuple[int, int]], by: Orienter) -> None:
        """Orient those of the arcs that are still undirected, and then whatever follows from them."""
        for cause, effect in arcs:
            if self.marks[cause, effect] == LINE and not closes_cycle(self.marks, cause, effect):
                orient(self.marks, cause, effect, DEFINITIVE)
                self._orienters[cause, effect] = ORIENTERS.index(by)
        apply_meek_rules(self.marks, NO_TRIPLES)

    def decide_in_turn(self, arcs: Iterable[tuple[int, int]], by: Orienter) -> None:
        """Theorem 2: an undirected edge can go either way, if Meek's rules are applied before the next."""
        for arc in arcs:
            if self.marks[arc] == LINE:
                self.decide_together([arc], by)

    def credit(self, arcs: Iterable[tuple[int, int]], to: Orienter) -> None:
        for arc in arcs:
            self._orienters[arc] = ORIENTERS.index(to)

    def oriented_by(self, cause: int, effect: int) -> Orienter | None:
        if self.marks[cause, effect] != DEFINITIVE:
            return None
        return ORIENTERS[self._orienters[cause, effect]] or "propagation"
