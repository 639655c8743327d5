"""Algorithm 4: strong statements and answers orient what is left.

Its choice of questions, by maximin, is in `questions.pairs`.
"""

from dataclasses import replace

from orienteer.arrays import Floats, Mask
from orienteer.graphs.marks import LINE, pairs
from orienteer.learning.beliefs import strong
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.settling import SettledGraph
from orienteer.learning.study import Study


def apply_beliefs(study: Study, dag: Mask, support: Floats, answered: Knowledge) -> SettledGraph:
    """G', then the strong statements, then the answers that `answered` has beyond the study's knowledge."""
    known, threshold = study.knowledge, study.options.threshold
    silent = None if study.varies.all() else ~study.varies | ~study.varies[:, None]
    graph = SettledGraph(dag, known.allowed, silent)
    if not answered.stated:
        return graph
    fresh = replace(answered, stated=tuple(each for each in answered.stated if each.fresh), derivations=())
    graph.keep_order(known, support)
    graph.decide_together(pairs((graph.marks == LINE) & fresh.allowed & ~fresh.allowed.T), "expert")
    for source in (known, fresh):
        beliefs = source.opinions.direction.pooled({})
        graph.decide_in_turn(strong(beliefs, threshold, graph.marks == LINE), "expert")
    graph.keep_order(known, support)
    # The paper has no "unrelated". Dropping the edge last keeps it from making up a non-collider.
    doubts = -answered.opinions.link.pooled({})
    for a, b in strong(doubts, max(threshold, 0.5), (dag | dag.T) & ~answered.linked):
        graph.remove(a, b)
    return graph
