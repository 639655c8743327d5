"""Algorithm 1: the stable PC skeleton, with stated links fixed."""

from itertools import count

import numpy as np
from numpy.typing import NDArray

from orienteer.compiled import kernel
from orienteer.graphs.marks import Mask, Nodes
from orienteer.learning.paper.subsets import next_subset
from orienteer.learning.study import Study
from orienteer.progress import Progress, portion
from orienteer.statistics.independence import Criterion, criterion_for, independent
from orienteer.statistics.observations import Observations, Scratch
from orienteer.threads import DONE, STOP, Signal, run_watched, thread_count


def learn_skeleton(study: Study, fixed: Mask, max_depth: int | None, progress: Progress) -> Mask:
    """Remove each edge, other than the `fixed` ones, whose ends some set of their neighbours separates."""
    possible = study.possible(study.knowledge)
    skeleton = possible | possible.T
    # A variable is independent of its non-descendants given its parents, so its descendants are never needed.
    usable = ~(certain_descendants(study) | study.copies)
    for depth in count():
        pools = skeleton & usable  # frozen for the level, so that the order of the edges does not matter
        testable = pools.sum(1)[:, None] - pools >= depth
        edges = np.argwhere(np.triu(skeleton & ~fixed & (testable | testable.T)))
        if not len(edges) or (max_depth is not None and depth > max_depth):
            break
        level = portion(progress, 1 - 0.75**depth, 1 - 0.75 ** (depth + 1))
        x, y = edges[_separate_level(study, pools, np.ascontiguousarray(edges), depth, level)].T
        skeleton[x, y] = skeleton[y, x] = False
    return skeleton


def certain_descendants(study: Study) -> Mask:
    descendants = study.knowledge.certain.copy()
    for cause, effect in reversed(study.knowledge.causes_first):
        descendants[cause] |= descendants[effect]
    return descendants


def _separate_level(study: Study, pools: Mask, edges: Nodes, depth: int, progress: Progress) -> Mask:
    separated, parts = np.zeros(len(edges), np.bool_), min(thread_count(), len(edges))
    data, criterion = study.data, criterion_for(study.options.test, study.options.alpha)

    def separate_share(part: int, signal: Signal) -> None:
        separate_edges(
            data, study.scratch(part), criterion, pools, edges, depth, separated, part, parts, signal
        )

    run_watched(separate_share, parts, progress)
    return separated


@kernel
def separate_edges(
    data: Observations,
    scratch: Scratch,
    criterion: Criterion,
    pools: Mask,
    edges: NDArray[np.int64],
    depth: int,
    separated: Mask,
    part: int,
    parts: int,
    signal: Signal,
) -> None:
    """Lines 7 to 12, for every `parts`-th edge and from both its ends."""
    pool, places = np.empty(len(pools), np.int64), np.empty(depth + 1, np.int64)
    given = np.empty(depth, np.int64)
    for edge in range(part, len(edges), parts):
        x, y = edges[edge, 0], edges[edge, 1]
        found = False
        for end, other in ((x, y), (y, x)):
            size = 0
            for variable in range(len(pools) if depth else 0):
                pool[size] = variable
                size += pools[end, variable] and variable != other
            neighbours, first = pool[:size], True
            while not found and not signal[STOP] and next_subset(neighbours, places, given, first):
                first, tried = False, end == y
                for at in range(depth):
                    tried &= pools[x, given[at]]
                found = not tried and independent(data, scratch, criterion, x, y, given)
        if found:
            separated[edge] = True
        signal[DONE] = edge / len(edges)
