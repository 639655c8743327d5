"""From the best DAG and the arcs' chances to the DAG with the fewest expected errors."""

import numpy as np

from orienteer.graphs.marks import DEFINITIVE, LINE, NONE, Mask, closes_cycle, orient, pairs
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.settling import SettledGraph
from orienteer.statistics.features import Floats


def least_error_dag(best: Mask, chances: Floats, knowledge: Knowledge) -> Mask:
    """Keep each link that is more likely than not, in its likelier direction.

    An edge that is reversible within the best DAG's class keeps its direction there: those are near even
    odds, and turning them one at a time would make up colliders.
    """
    reversible = SettledGraph(best, knowledge.allowed).marks == LINE
    likely = (chances + chances.T > 0.5) | knowledge.linked
    margins = np.where(
        reversible, np.where(best, 1.0, -1.0), chances - chances.T + 1e-6 * best - 1e-6 * best.T
    )
    dag = knowledge.certain.astype(np.uint8) * np.uint8(DEFINITIVE)
    for arc in sorted(pairs(likely & (margins >= 0)), key=lambda arc: -margins[arc]):
        for cause, effect in (arc, arc[::-1]):
            free = dag[cause, effect] == dag[effect, cause] == NONE
            if free and knowledge.allowed[cause, effect] and not closes_cycle(dag, cause, effect):
                orient(dag, cause, effect, DEFINITIVE)
    return dag != NONE
