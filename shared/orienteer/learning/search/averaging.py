"""From the best DAG and the arcs' chances to the DAG with the fewest expected errors."""

from collections.abc import Callable

import numpy as np

from orienteer.graphs.marks import DEFINITIVE, LINE, NONE, Mask, Nodes, closes_cycle, orient, pairs
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.settling import SettledGraph
from orienteer.statistics.features import Floats

REFUTED = 30.0
"""In nats."""


def least_error_dag(
    best: Mask, chances: Floats, knowledge: Knowledge, score: Callable[[int, Nodes], float]
) -> Mask:
    """Keep each link that is more likely than not, in its likelier direction.

    Turning arcs one at a time can make up colliders. So an edge that is reversible within the best DAG's
    class keeps its direction there, and so does any group of turned arcs that the data refute.
    """
    pinned = SettledGraph(best, knowledge.allowed).marks == LINE
    dag = _by_majority(best, chances, pinned, knowledge)
    changed = (dag != best) | (dag != best).T
    unchecked, refuted = (dag & best.T).any(0), np.zeros_like(pinned)
    while unchecked.any():
        group = np.arange(len(dag)) == unchecked.argmax()
        while (reached := changed[group].any(0) & ~group).any():
            group |= reached
        unchecked &= ~group
        before, after = (
            sum(score(v, np.flatnonzero(arcs[:, v])) for v in np.flatnonzero(group).tolist())
            for arcs in (best, dag)
        )
        if before - after > REFUTED:
            refuted |= changed & group
    if not refuted.any():
        return dag
    return _by_majority(best, np.where(refuted, best, chances), pinned | refuted, knowledge)


def _by_majority(best: Mask, chances: Floats, pinned: Mask, knowledge: Knowledge) -> Mask:
    likely = (chances + chances.T > 0.5) | knowledge.linked
    margins = np.where(pinned, np.where(best, 1.0, -1.0), chances - chances.T + 1e-6 * best - 1e-6 * best.T)
    dag = knowledge.certain.astype(np.uint8, order="C") * np.uint8(DEFINITIVE)
    for arc in sorted(pairs(likely & (margins >= 0)), key=lambda arc: -margins[arc]):
        for cause, effect in (arc, arc[::-1]):
            free = dag[cause, effect] == dag[effect, cause] == NONE
            if free and knowledge.allowed[cause, effect] and not closes_cycle(dag, cause, effect):
                orient(dag, cause, effect, DEFINITIVE)
    return dag != NONE
