"""Runs the search: chooses each variable's candidate parents, and sends walkers through the orders."""

import numpy as np

from orienteer.graphs.marks import Mask
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.search.effort import effort_for
from orienteer.learning.search.families import MAX_PARENTS
from orienteer.learning.search.floors import floors_of
from orienteer.learning.search.memo import new_memo
from orienteer.learning.search.orders import CHOSEN, POSITION, VALUE, Neighbours, Walker, walk
from orienteer.learning.search.parents import Candidates, dag_of, new_lists
from orienteer.learning.search.scorers import gains_of, scorer_for
from orienteer.learning.study import Study
from orienteer.progress import Progress
from orienteer.statistics.features import Floats
from orienteer.threads import Signal, run_watched

EVIDENT = 10.0
"""The association, in nats, from which a stated link is taken to show in the rows."""
SHOWS, EVIDENT_SHOWS = 1.0, 3.0
"""The log odds that a certain link counts in its child's score, if it is not evident and if it is."""
WALKERS = 2
"""Fixed, so that the graph does not depend on the number of threads."""


def arc_gains(study: Study, dag: Mask, wanted: Mask, progress: Progress, thorough: bool = True) -> Floats:
    """What each wanted arc adds to its child's other parents, beyond its floor, and -inf for the rest."""
    gains = gains_of(study, dag & study.varies[:, None], wanted, 0.0, progress, thorough) - floors_of(study)
    # A column with one value says nothing, though it can change which kind of family fits best.
    return np.where(wanted & ~np.outer(study.varies, study.varies), 0.0, gains)


class Climb:
    """An order of the variables and its best DAG."""

    def __init__(self, study: Study, knowledge: Knowledge, association: Floats, positions: Floats) -> None:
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
        shows = np.where(self._association > EVIDENT, EVIDENT_SHOWS, SHOWS)
        shows[~self.study.varies] = -SHOWS
        candidates, neighbours, cells = _search_space(
            among, weights - floors_of(self.study), shows, self.knowledge
        )
        scorers = [scorer_for(self.study, part, self.thorough) for part in range(WALKERS)]
        starts = (self.positions, _along_strongest_tree(self._association) if afresh else self.positions)
        walkers = [self._new_walker(start, shakes) for start in starts]
        chances = np.zeros((WALKERS, size, MAX_PARENTS))

        def walk_one(part: int, signal: Signal) -> None:
            walk(
                scorers[part],
                candidates,
                neighbours,
                walkers[part],
                shakes,
                samples,
                chances[part],
                signal,
            )

        run_watched(walk_one, WALKERS, progress)
        best = max(walkers, key=lambda walker: round(walker.numbers[:, VALUE].sum(), 6))
        self.value = float(best.numbers[:, VALUE].sum())
        self.positions = best.numbers[:, POSITION].copy()
        self.dag = dag_of(candidates, best.sets[:, CHOSEN].copy())
        averaged = np.zeros((size, size))
        averaged.T[among.T] = chances.mean(0)[cells] / max(samples, 1)
        return averaged

    def _new_walker(self, start: Floats, shakes: int) -> Walker:
        size, positions = len(start), start.argsort().argsort().astype(float)
        for cause, effect in self.knowledge.causes_first:
            positions[effect] = max(positions[effect], positions[cause] + 1 / size)
        numbers = np.zeros((size, 2))
        numbers[:, POSITION] = (positions.argsort(kind="stable").argsort() + 0.5) / size
        random = self._random.integers(2**63, size=16, dtype=np.uint64)
        unsettled, ranked = np.zeros((2, size), np.int64)
        memo = new_memo(size * (256 if shakes else 64), 3)
        sets = np.zeros((size, 2), np.uint64)
        return Walker(numbers, sets, memo, random, unsettled, ranked, new_lists(), self.prune_nats)


def _along_strongest_tree(association: Floats) -> Floats:
    """The order in which Prim's algorithm grows the tree of strongest associations, from its best-linked
    variable.

    From a random order a long chain gets opposed stretches, which moves of single variables are slow to turn.
    """
    strength = np.maximum(association, 0)
    positions, nearest = np.empty(len(strength)), 1e-9 * strength.sum(0)
    for place in range(len(strength)):
        variable = nearest.argmax()
        positions[variable], nearest[variable] = place, -1
        np.maximum(nearest, strength[variable], out=nearest, where=nearest >= 0)
    return positions


def _search_space(
    among: Mask, weights: Floats, shows: Floats, knowledge: Knowledge
) -> tuple[Candidates, Neighbours, tuple[np.ndarray, np.ndarray]]:
    size, (child, parent) = len(among), np.nonzero(among.T)
    place = np.arange(len(child)) - np.searchsorted(child, child)
    members, (counted, stated) = np.zeros((size, MAX_PARENTS), np.int64), np.zeros((2, size, MAX_PARENTS))
    members[child, place], stated[child, place] = parent, weights[parent, child]
    counted[child, place] = np.where(
        knowledge.linked[parent, child], shows[parent, child], weights[parent, child]
    )
    bits = np.zeros((size, size), np.int64)
    bits[child, parent] = 1 << place
    required = (bits * knowledge.linked).sum(1).astype(np.uint64)
    me, other = np.nonzero(among | among.T)
    side = knowledge.certain[me, other].astype(np.int64) - knowledge.certain[other, me]
    links = np.stack([other, bits[me, other], bits[other, me], side], axis=1)
    neighbours = Neighbours(np.searchsorted(me, np.arange(size + 1)), links)
    return Candidates(members, counted, required, stated), neighbours, (child, place)
