"""Algorithm 1: the stable PC skeleton, with stated links fixed."""

from itertools import count

import numpy as np

from orienteer.compiled import kernel
from orienteer.graphs.marks import Mask
from orienteer.learning.paper.subsets import next_subset
from orienteer.learning.study import Study
from orienteer.progress import Progress, portion
from orienteer.statistics.independence import Criterion, criterion_for, independent, prepare_tests
from orienteer.statistics.observations import Observations, Scratch
from orienteer.threads import DONE, STOP, Signal, run_watched, thread_count


def learn_skeleton(study: Study, fixed: Mask, max_depth: int | None, progress: Progress) -> Mask:
    """Remove each edge, other than the `fixed` ones, whose ends some set of their neighbours separates."""
    possible = study.possible(study.knowledge)
    skeleton = possible | possible.T
    # A variable is independent of its non-descendants given its parents, so its descendants are never needed.
    # Given its inputs, a computed variable is constant, and would seem independent of its own effects.
    usable = ~(certain_descendants(study) | study.copies | study.knowledge.defined.T)
    for depth in count():
        pools = skeleton & usable  # frozen for the level, so that the order of the tests does not matter
        open_edges = skeleton & ~fixed & (pools.sum(1)[:, None] - pools >= depth)
        if not open_edges.any() or (max_depth is not None and depth > max_depth):
            break
        level = portion(progress, 1 - 0.75**depth, 1 - 0.75 ** (depth + 1))
        separated = _separate_level(study, pools, open_edges, depth, level)
        skeleton &= ~(separated | separated.T)
    return skeleton


def certain_descendants(study: Study) -> Mask:
    descendants = study.knowledge.certain.copy()
    for cause, effect in reversed(study.knowledge.causes_first):
        descendants[cause] |= descendants[effect]
    return descendants


def _separate_level(study: Study, pools: Mask, edges: Mask, depth: int, progress: Progress) -> Mask:
    separated, parts = np.zeros_like(edges), min(thread_count(), len(edges))
    data, criterion = study.data, criterion_for(study.options.test, study.options.alpha)

    def separate_share(part: int, signal: Signal) -> None:
        scratch = study.scratch(part)
        separate_edges(data, scratch, criterion, pools, edges, depth, separated, part, parts, signal)

    run_watched(separate_share, parts, progress)
    return separated


@kernel
def separate_edges(
    data: Observations,
    scratch: Scratch,
    criterion: Criterion,
    pools: Mask,
    edges: Mask,
    depth: int,
    separated: Mask,
    part: int,
    parts: int,
    signal: Signal,
) -> None:
    """Lines 7 to 12, for one thread's part of the sets of each variable's neighbours.

    The loops are turned inside out, so that a set is counted once for all of the variable's edges.
    """
    pool, pending, places, subset = np.empty((4, len(pools) + 1), np.int64)
    given = subset[:depth]
    for x in range(len(pools)):
        size = waiting = 0
        for other in range(len(pools)):
            pool[size] = pending[waiting] = other
            size, waiting = size + pools[x, other], waiting + edges[x, other]
        neighbours, first = pool[:size], True
        while waiting and not signal[STOP] and next_subset(neighbours, places, given, first):
            first = prepared = False
            if (x + given.sum()) % parts != part:
                continue
            for at in range(waiting - 1, -1, -1):
                y = pending[at]
                if separated[x, y] or separated[y, x]:
                    pending[at], waiting = pending[waiting - 1], waiting - 1
                    continue
                own_end, other_end = True, y < x and edges[y, x]
                for variable in given:
                    own_end, other_end = own_end and variable != y, other_end and pools[y, variable]
                if own_end and not other_end:
                    if not prepared:
                        prepare_tests(data, scratch, x, given)
                        prepared = True
                    if independent(data, scratch, criterion, x, y, given):
                        separated[x, y] = True
        signal[DONE] = x / len(pools)
