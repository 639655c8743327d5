"""The score-based step: greedy reversal of the temporary arcs."""

from functools import partial

import numpy as np

from orienteer.compiled import kernel
from orienteer.graphs.links import links_of, makes_cycle
from orienteer.graphs.marks import NONE, TEMPORARY, Marks, Nodes, orient, pairs
from orienteer.learning.study import Study
from orienteer.progress import Progress
from orienteer.scores.classic import classic_score
from orienteer.statistics.observations import Observations, Scratch

TOLERANCE = 1e-9
"""A share of the number of rows. Reversals within a class gain nothing but rounding error."""


def reverse_greedily(study: Study, dag: Marks, progress: Progress) -> None:
    """Reverse, in place, the temporary arc that gains most, until none gains."""
    beliefs = study.knowledge.opinions.direction.pooled({})
    support = partial(arc_gain, study.data, study.scratch(), dag)

    def gain_of(cause: int, effect: int) -> float:
        # The prior is ln p where the DAG agrees with a statement and ln(1 - p) where it does not.
        return support(effect, cause) - support(cause, effect) + float(beliefs[effect, cause])

    gains = {arc: gain_of(*arc) for arc in pairs(dag == TEMPORARY)}
    links = links_of((dag | dag.T) != NONE)
    while True:
        progress(0.5)
        gaining = sorted(
            (-round(gain, 6), arc) for arc, gain in gains.items() if gain > TOLERANCE * study.rows
        )
        best = next((arc for _, arc in gaining if not makes_cycle(dag, links, arc[1], arc[0])), None)
        if best is None:
            return
        orient(dag, best[1], best[0], TEMPORARY)
        gains[best[::-1]] = gains.pop(best)
        gains |= {arc: gain_of(*arc) for arc in gains if arc[0] in best or arc[1] in best}


@kernel
def arc_gain(data: Observations, scratch: Scratch, dag: Marks, cause: int, effect: int) -> float:
    """The score of `effect` with `cause` among its parents, less that without."""
    parents: Nodes = np.empty(len(dag), np.int64)
    count = 0
    for parent in range(len(dag)):
        parents[count] = parent
        count += dag[parent, effect] != NONE and parent != cause
    parents[count] = cause
    with_cause = classic_score(data, scratch, effect, parents[: count + 1])
    return with_cause - classic_score(data, scratch, effect, parents[:count])
