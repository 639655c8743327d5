"""Algorithm 3: from the partially directed graph to a DAG."""

from orienteer.graphs.equivalence import extend
from orienteer.graphs.links import acyclic
from orienteer.graphs.marks import LINE, NONE, TEMPORARY, Marks, marks_of, pairs
from orienteer.learning.knowledge import Knowledge


def convert_to_dag(graph: Marks, knowledge: Knowledge) -> Marks:
    """A DAG whose only temporary arcs are those that were given an arbitrary direction.

    Errors in the tests can leave a cycle. Arcs are placed firmest first, and one that would close a cycle is
    reversed or, if knowledge bans that, left out.
    """
    one_way = (graph > LINE) & (graph.T == NONE)
    firmness = graph + ~knowledge.allowed.T
    firmest_first = sorted(pairs(one_way), key=firmness.item, reverse=True)
    dag = marks_of(acyclic(firmest_first, knowledge.allowed, knowledge.certain))
    dag[(graph != NONE) & (graph.T != NONE)] = LINE  # lines 1 and 2
    extend(dag, TEMPORARY)  # lines 7 and 8
    return dag
