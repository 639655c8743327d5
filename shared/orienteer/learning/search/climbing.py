"""Runs the search: chooses each variable's candidate parents, and sends walkers through the orders."""

import numpy as np

from orienteer.arrays import Floats, Mask, Nodes, Singles
from orienteer.graphs.marks import ends_of
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.search.effort import effort_for
from orienteer.learning.search.floors import floors_of
from orienteer.learning.search.memo import new_memo
from orienteer.learning.search.orders import (
    CHOSEN,
    MY_BIT,
    OTHER,
    POSITION,
    SIDE,
    THEIR_BIT,
    VALUE,
    Walker,
    walk,
)
from orienteer.learning.search.scorers import is_small, scorer_for
from orienteer.learning.search.steps import Candidates, Steps, new_steps
from orienteer.learning.study import Study
from orienteer.progress import Progress
from orienteer.threads import Signal, run_watched

EVIDENT = 10.0
"""The association, in nats, from which a stated link is taken to show in the rows."""
SHOWS, EVIDENT_SHOWS = 1.0, 3.0
"""The log odds that a certain link counts in its child's score, if it is not evident and if it is."""
WALKERS = 2
"""Fixed, so that the graph does not depend on the number of threads."""


class Climb:
    """An order of the variables and its best DAG."""

    def __init__(self, study: Study, knowledge: Knowledge, association: Singles, positions: Floats) -> None:
        self.study, self.knowledge = study, knowledge
        self.positions, self._association = positions.copy(), association
        self.dag = np.zeros((len(positions),) * 2, np.bool_)
        self.thorough, self.prune_nats = True, effort_for(study).prune_nats
        self.value = -np.inf
        """The DAG's log posterior."""
        self._random = np.random.default_rng(study.options.seed)

    def walk(
        self,
        among: Mask,
        weights: Floats,
        shakes: int,
        samples: int,
        progress: Progress,
        afresh: bool = False,
    ) -> Floats:
        """Improve the order with parents from `among`. Gives each arc's chance in the orders sampled around
        it."""
        size = len(among)
        candidates, neighbours, cells = self._search_space(among, weights)
        steps = [
            new_steps(scorer_for(self.study, part, self.thorough), candidates) for part in range(WALKERS)
        ]
        starts = (self.positions, _along_strongest_tree(self._association) if afresh else self.positions)
        walkers = [
            self._new_walker(starts[part], np.arange(size)[::way].copy(), steps[part], neighbours, shakes)
            for part, way in enumerate((1, -1))
        ]
        chances = np.zeros((WALKERS, *candidates.members.shape))

        def walk_one(part: int, signal: Signal) -> None:
            walk(walkers[part], shakes, samples, chances[part], signal)

        run_watched(walk_one, WALKERS, progress, is_small(self.study))
        best = max(walkers, key=lambda walker: round(walker.numbers[:, VALUE].sum(), 6))
        self.value = float(best.numbers[:, VALUE].sum())
        self.positions = best.numbers[:, POSITION].copy()
        (child, place), parent = cells, candidates.members[cells]
        self.dag, averaged = np.zeros((size, size), np.bool_), np.zeros((size, size))
        self.dag[parent, child] = best.sets[child, CHOSEN] >> place.astype(np.uint64) & 1
        if samples:  # untouched zeros take no memory
            averaged[parent, child] = chances.sum(0)[cells] / (WALKERS * samples)
        return averaged

    def _search_space(
        self, among: Mask, weights: Floats
    ) -> tuple[Candidates, tuple[Nodes, Nodes], tuple[Nodes, Nodes]]:
        """The candidates, a Walker's `start` and `links`, and each arc's cell in the candidates' arrays."""
        knowledge, size, (me, other) = self.knowledge, len(among), ends_of(among | among.T)
        taken = among[other, me]
        child, parent = me[taken], other[taken]
        place = np.arange(len(child)) - child.searchsorted(child)
        shape = (size, int(place.max(initial=0)) + 1)
        members, (counted, stated) = np.zeros(shape, np.int64), np.zeros((2, *shape))
        members[child, place] = parent
        counted[child, place] = stated[child, place] = (
            weights[parent, child] - floors_of(self.study)[child, parent]
        )
        links, required = np.zeros((len(me), 4), np.int64), np.zeros(size, np.uint64)
        links[:, OTHER], links[taken, THEIR_BIT] = other, 1 << place
        links[:, MY_BIT] = links[other.argsort(kind="stable"), THEIR_BIT]
        if (linked := knowledge.linked[parent, child]).any():
            cause, effect = parent[linked], child[linked]
            shows = np.where(self._association[cause, effect] > EVIDENT, EVIDENT_SHOWS, SHOWS)
            counted[effect, place[linked]] = np.where(self.study.varies[cause], shows, -SHOWS)
            np.add.at(required, effect, (1 << place[linked]).astype(np.uint64))
            links[:, SIDE] = knowledge.certain[me, other].astype(np.int64) - knowledge.certain[other, me]
        candidates = Candidates(members, counted, required, stated)
        return candidates, (me.searchsorted(np.arange(size + 1)), links), (child, place)

    def _new_walker(
        self, start: Floats, turns: Nodes, steps: Steps, neighbours: tuple[Nodes, Nodes], shakes: int
    ) -> Walker:
        size, positions = len(start), start.argsort().argsort().astype(float)
        for cause, effect in self.knowledge.causes_first:
            positions[effect] = max(positions[effect], positions[cause] + 1 / size)
        numbers = np.zeros((size, 2))
        numbers[:, POSITION] = (positions.argsort(kind="stable").argsort() + 0.5) / size
        random = self._random.integers(2**63, size=16, dtype=np.uint64)
        first = neighbours[0]
        unsettled, ranked = (
            np.zeros(size, np.int64),
            np.arange(first[-1]) - first[:-1].repeat(first[1:] - first[:-1]),
        )
        memo = new_memo(size * (128 if shakes else 32), 3)
        sets = np.zeros((size, 2), np.uint64)
        return Walker(
            numbers, sets, memo, random, unsettled, turns, ranked, steps, *neighbours, self.prune_nats
        )


def _along_strongest_tree(association: Singles) -> Floats:
    """The order in which Prim's algorithm grows the tree of strongest associations, from its best-linked
    variable.

    From a random order a long chain gets opposed stretches, which moves of single variables are slow to turn.
    """
    strength = association.clip(0)
    positions, nearest = np.empty(len(strength)), 1e-9 * strength.sum(0, dtype=np.float64)
    for place in range(len(strength)):
        variable = nearest.argmax()
        positions[variable], nearest[variable] = place, -1
        np.maximum(nearest, strength[variable], out=nearest, where=nearest >= 0)
    return positions
