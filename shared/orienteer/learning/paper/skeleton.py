"""Algorithm 1: the stable PC skeleton, with stated links fixed."""

from functools import partial
from itertools import count

import numpy as np

from orienteer.arrays import Mask, Nodes
from orienteer.compiled import bare_kernel
from orienteer.errors import InputError
from orienteer.learning.paper.subsets import next_subset
from orienteer.learning.paper.testing import run_tests
from orienteer.learning.study import Study
from orienteer.progress import Progress, portion
from orienteer.statistics.sifting import Sieve, sift
from orienteer.threads import DONE, STOP, Signal, thread_count

MOST_TESTS, MOST_FIRST_TESTS = 1e9, 3e10
"""A level with more would take minutes, and each later one several times as long. Those given one variable
may be more, since most edges go at their first few."""
BRIEF = 2e9
"""In tests times rows."""


def learn_skeleton(study: Study, fixed: Mask, max_depth: int | None, progress: Progress) -> Mask:
    """Remove each edge, other than the `fixed` ones, whose ends some set of their neighbours separates."""
    possible = study.possible(study.knowledge)
    skeleton, lists = possible | possible.T, np.empty((thread_count(), 5, len(fixed) + 8), np.int64)
    # A variable is independent of its non-descendants given its parents, so its descendants are never needed.
    # Given its inputs, a computed variable is constant, and would seem independent of its own effects.
    usable = ~(certain_descendants(study) | study.copies | study.knowledge.defined.T)
    for depth in count() if max_depth is None else range(max_depth + 1):
        pools = skeleton & usable  # frozen for the level, so that the order of the tests does not matter
        open_edges = skeleton & ~fixed
        if not (tests := _tests_at(depth, pools, open_edges)):
            break
        if max_depth is None and tests > (MOST_TESTS if depth > 1 else MOST_FIRST_TESTS):
            raise InputError(
                f"The table is too densely linked for the method `paper`, which would need up to {tests:.0e} "
                f"tests given {depth} other variable{'s' * (depth > 1)}. Use `search`, or set `max_depth`.",
                "max_depth",
            )
        level = portion(progress, 1 - 0.75**depth, 1 - 0.75 ** (depth + 1))
        run_tests(
            study,
            partial(separate_edges, pools, open_edges, depth, lists),
            len(skeleton),
            level,
            brief=tests * study.rows < BRIEF,
        )
        skeleton &= open_edges | fixed
    return skeleton


def _tests_at(depth: int, pools: Mask, edges: Mask) -> float:
    """The most tests that a level may take. An edge's other end is never among the given variables."""
    sizes, tested, pooled = np.array([pools, edges, edges & pools]).sum(2, dtype=np.uint16).astype(float)
    subsets = np.ones(len(sizes))
    for taken in range(depth):
        subsets *= (sizes - taken) / (taken + 1)
    return float(subsets @ (tested - pooled * depth / np.maximum(sizes, 1)))


def certain_descendants(study: Study) -> Mask:
    descendants = study.knowledge.certain.copy()
    for cause, effect in reversed(study.knowledge.causes_first):
        descendants[cause] |= descendants[effect]
    return descendants


@bare_kernel
def separate_edges(
    pools: Mask,
    edges: Mask,
    depth: int,
    lists: Nodes,
    sieve: Sieve,
    start: int,
    part: int,
    parts: int,
    signal: Signal,
) -> int:
    """Lines 7 to 12, for one thread's part of the sets of each variable's neighbours. It removes `edges`.

    The loops are turned inside out, so that a set is counted once for all of the variable's edges.
    """
    pool, pending, places, others = lists[part, 0], lists[part, 1], lists[part, 2], lists[part, 3]
    given = lists[part, 4, :depth]
    for x in range(start, len(pools)):
        size = waiting = 0
        for other in range(len(pools)):
            pool[size] = pending[waiting] = other
            size, waiting = size + pools[x, other], waiting + edges[x, other]
        neighbours, first = pool[:size], True
        while waiting and next_subset(neighbours, places, given, first):
            if signal[STOP] or sieve.allowance[0] < 0:
                return x
            first, key, tested, kept = False, x, 0, 0
            for variable in given:
                key += variable
            if key % parts != part:
                continue
            for y in pending[:waiting]:
                own_end, other_end = edges[x, y], y < x  # the other end has tried the sets that they share
                pending[kept], kept = y, kept + own_end
                for variable in given:
                    own_end, other_end = own_end and variable != y, other_end and pools[y, variable]
                others[tested], tested = y, tested + (own_end and not other_end)
            waiting, sieve.allowance[0] = kept, sieve.allowance[0] - 2 * waiting
            for y in others[: sift(sieve, x, given, others[:tested])]:
                edges[x, y] = edges[y, x] = False
        signal[DONE] = x / len(pools)
    return len(pools)
