"""Algorithm 3: from the partially directed graph to a DAG."""

import numpy as np

from orienteer.graphs.equivalence import extend
from orienteer.graphs.marks import DEFINITIVE, LINE, NONE, TEMPORARY, Marks, closes_cycle, orient, pairs
from orienteer.learning.knowledge import Knowledge


def convert_to_dag(graph: Marks, knowledge: Knowledge) -> Marks:
    """A DAG whose only temporary arcs are those that were given an arbitrary direction.

    Errors in the tests can leave a cycle. Arcs are placed firmest first, and one that would close a cycle is
    reversed or, if knowledge bans that, left out.
    """
    one_way = (graph > LINE) & (graph.T == NONE)
    dag = np.zeros_like(graph)
    dag[knowledge.certain] = DEFINITIVE
    firmness = graph + ~knowledge.allowed.T
    for cause, effect in sorted(pairs(one_way & ~knowledge.certain), key=lambda arc: -int(firmness[arc])):
        if not closes_cycle(dag, cause, effect):
            orient(dag, cause, effect, DEFINITIVE)
        elif knowledge.allowed[effect, cause]:
            orient(dag, effect, cause, DEFINITIVE)
    dag[(graph != NONE) & (graph.T != NONE)] = LINE  # lines 1 and 2
    extend(dag, TEMPORARY)  # lines 7 and 8
    return dag
