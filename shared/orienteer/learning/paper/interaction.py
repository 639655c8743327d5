"""Algorithm 4: strong statements and answers orient what is left, and maximin chooses the questions."""

from collections.abc import Iterator
from dataclasses import replace

from orienteer.graphs.equivalence import settles
from orienteer.graphs.marks import LINE, Mask, pairs
from orienteer.learning.beliefs import strong
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.settling import SettledGraph
from orienteer.learning.study import Study
from orienteer.statistics.features import Floats


def apply_beliefs(study: Study, dag: Mask, support: Floats, answered: Knowledge) -> SettledGraph:
    """G', then the strong statements, then the answers that `answered` has beyond the study's knowledge."""
    known, threshold = study.knowledge, study.options.threshold
    fresh = replace(answered, stated=tuple(each for each in answered.stated if each.fresh), derivations=())
    silent = ~study.varies | ~study.varies[:, None]
    graph = SettledGraph(dag, known.allowed, silent)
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


def by_maximin(graph: SettledGraph) -> Iterator[tuple[tuple[int, int], str]]:
    """The undirected edges, best question first, each with the reason to ask it."""
    settled = settles(graph.marks)
    for edge in sorted(settled, key=lambda edge: (-settled[edge][0], -sum(settled[edge]), edge)):
        yield edge, undirected_reason(*settled[edge])


def undirected_reason(least: int, most: int) -> str:
    reason = "The data show that these two are linked, but cannot tell which is the cause."
    if not most:
        return reason
    amount = f"{most}" if least == most else f"{least} to {most}" if least else f"up to {most}"
    return f"{reason} Your answer settles {amount} other {'link' if most == 1 else 'links'} too."
