"""The score-based step: greedy reversal of the temporary arcs."""

from collections.abc import Sequence

import numpy as np

from orienteer.arrays import Floats, Nodes
from orienteer.compiled import bare_kernel
from orienteer.graphs.links import links_of, makes_cycle
from orienteer.graphs.marks import NONE, TEMPORARY, Marks, Pair, orient, pairs
from orienteer.learning.study import Study
from orienteer.progress import Progress
from orienteer.scores.classic import classic_score
from orienteer.statistics.observations import Observations, Scratch

TOLERANCE = 1e-9
"""A share of the number of rows. Reversals within a class gain nothing but rounding error."""


def reverse_greedily(study: Study, dag: Marks, progress: Progress) -> None:
    """Reverse, in place, the temporary arc that gains most, until none gains."""
    beliefs, links = study.knowledge.opinions.direction.pooled({}), links_of((dag | dag.T) != NONE)
    gains, stale = dict[Pair, float](), pairs(dag == TEMPORARY)
    while stale:
        progress(0.5)
        turned = [arc[::-1] for arc in stale]
        kept, reversed_ = arc_gains(study, dag, [*stale, *turned]).reshape(2, -1)
        # The prior is ln p where the DAG agrees with a statement and ln(1 - p) where it does not.
        gains |= zip(stale, (reversed_ - kept + [beliefs[arc] for arc in turned]).tolist(), strict=True)
        gaining = sorted(
            (-round(gain, 6), arc) for arc, gain in gains.items() if gain > TOLERANCE * study.rows
        )
        best = next((arc for _, arc in gaining if not makes_cycle(dag, links, arc[1], arc[0])), None)
        if best is None:
            return
        orient(dag, best[1], best[0], TEMPORARY)
        gains[best[::-1]] = gains.pop(best)
        stale = [arc for arc in gains if arc[0] in best or arc[1] in best]


def arc_gains(study: Study, dag: Marks, arcs: Sequence[Pair]) -> Floats:
    """For each arc, its effect's score with its cause among the parents, less that without."""
    gains, parents = np.empty(len(arcs)), np.empty(len(dag), np.int64)
    fill_arc_gains(study.data, study.scratch(), dag, np.array(arcs, np.int64).reshape(-1, 2), parents, gains)
    return gains


@bare_kernel
def fill_arc_gains(
    data: Observations, scratch: Scratch, dag: Marks, arcs: Nodes, parents: Nodes, gains: Floats
) -> None:
    for at in range(len(arcs)):
        cause, effect, count = arcs[at, 0], arcs[at, 1], 0
        for parent in range(len(dag)):
            parents[count] = parent
            count += dag[parent, effect] != NONE and parent != cause
        parents[count] = cause
        gains[at] = classic_score(data, scratch, effect, parents[: count + 1])
        gains[at] -= classic_score(data, scratch, effect, parents[:count])
