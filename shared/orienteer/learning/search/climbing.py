"""Runs the search: chooses each variable's candidate parents, and sends walkers through the orders."""

import numpy as np

from orienteer.graphs.marks import Mask
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.search.effort import effort_for
from orienteer.learning.search.families import MAX_PARENTS, Scorer, fill_gains, new_memo
from orienteer.learning.search.orders import CHOSEN, POSITION, VALUE, Neighbours, Walker, walk
from orienteer.learning.search.parents import Candidates, dag_of, new_lists
from orienteer.learning.study import Study, once_per_study
from orienteer.progress import Progress
from orienteer.statistics.bitsets import Words
from orienteer.statistics.dirichlet import Priors, priors_for
from orienteer.statistics.features import Floats
from orienteer.threads import Signal, run_watched, thread_count

EVIDENT = 10.0
"""The association, in nats, from which a stated link is taken to show in the rows."""
WALKERS = 2
"""Fixed, so that the graph does not depend on the number of threads."""


@once_per_study
def _shared_by_scorers(study: Study) -> tuple[Priors, Words]:
    size = len(study.names)
    return priors_for(study.data, study.scratch()), new_memo(size * (1000 + 4 * size), 2)


def scorer_for(study: Study, thread: int, temperature: float) -> Scorer:
    priors, memo = _shared_by_scorers(study)
    family = np.empty(len(study.names), np.int64)
    return Scorer(study.data, study.scratch(thread), priors, memo, family, 1 / temperature)


def arc_gains(study: Study, dag: Mask, wanted: Mask, temperature: float, progress: Progress) -> Floats:
    """What each wanted arc adds to its child's other parents, and -inf for the rest."""
    gains, parts = np.full(dag.shape, -np.inf), min(thread_count(), len(dag))
    scorers = [scorer_for(study, part, temperature) for part in range(parts)]
    parents, wanted = dag.T.copy(), wanted.T.copy()  # the kernel has a row for each child

    def fill_share(part: int, signal: Signal) -> None:
        fill_gains(scorers[part], parents, wanted, gains, part, parts, signal)

    run_watched(fill_share, parts, progress)
    return gains.T


class Climb:
    """An order of the variables and its best DAG."""

    def __init__(self, study: Study, knowledge: Knowledge, association: Floats, positions: Floats) -> None:
        self.study, self.knowledge = study, knowledge
        self.positions, self._evident = positions.copy(), association > EVIDENT
        self.dag = np.zeros((len(positions),) * 2, np.bool_)
        self.temperature = 1.0
        self._random = np.random.default_rng(study.options.seed)

    def walk(self, among: Mask, weights: Floats, shakes: int, samples: int, progress: Progress) -> Floats:
        """Improve the order with parents from `among`. Gives each arc's chance in the orders sampled around
        it."""
        size = len(among)
        candidates, neighbours, cells = _search_space(among, weights, self._evident, self.knowledge)
        scorers = [scorer_for(self.study, part, self.temperature) for part in range(WALKERS)]
        walkers = [self._new_walker(shakes) for _ in scorers]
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
        self.positions = best.numbers[:, POSITION].copy()
        self.dag = dag_of(candidates, best.sets[:, CHOSEN].copy())
        averaged = np.zeros((size, size))
        averaged.T[among.T] = chances.mean(0)[cells] / max(samples, 1)
        return averaged

    def _new_walker(self, shakes: int) -> Walker:
        size, positions = len(self.positions), self.positions.argsort().argsort().astype(float)
        for cause, effect in self.knowledge.causes_first:
            positions[effect] = max(positions[effect], positions[cause] + 1 / size)
        numbers = np.zeros((size, 2))
        numbers[:, POSITION] = (positions.argsort(kind="stable").argsort() + 0.5) / size
        random = self._random.integers(2**63, size=16, dtype=np.uint64)
        unsettled, ranked = np.zeros((2, size), np.int64)
        memo = new_memo(size * (256 if shakes else 64), 3)
        sets = np.zeros((size, 2), np.uint64)
        prune_nats = effort_for(self.study).prune_nats
        return Walker(numbers, sets, memo, random, unsettled, ranked, new_lists(), prune_nats)


def _search_space(
    among: Mask, weights: Floats, evident: Mask, knowledge: Knowledge
) -> tuple[Candidates, Neighbours, tuple[np.ndarray, np.ndarray]]:
    size, (child, parent) = len(among), np.nonzero(among.T)
    place = np.arange(len(child)) - np.searchsorted(child, child)
    members, own_weights = np.zeros((size, MAX_PARENTS), np.int64), np.zeros((size, MAX_PARENTS))
    members[child, place], own_weights[child, place] = parent, weights[parent, child]
    bits = np.zeros((size, size), np.int64)
    bits[child, parent] = 1 << place
    required, shown = ((bits * mask.T).sum(1).astype(np.uint64) for mask in (knowledge.linked, evident))
    me, other = np.nonzero(among | among.T)
    side = knowledge.certain[me, other].astype(np.int64) - knowledge.certain[other, me]
    links = np.stack([other, bits[me, other], bits[other, me], side], axis=1)
    neighbours = Neighbours(np.searchsorted(me, np.arange(size + 1)), links)
    return Candidates(members, own_weights, required, required & shown), neighbours, (child, place)
