"""Algorithm 4: strong statements and answers orient what is left, and maximin chooses the questions."""

from collections.abc import Iterator

from orienteer.graphs.equivalence import settles
from orienteer.graphs.marks import NONE, Mask
from orienteer.learning.beliefs import pooled_directions, strong
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.settling import SettledGraph
from orienteer.learning.study import Study


def apply_beliefs(study: Study, dag: Mask, answered: Knowledge) -> SettledGraph:
    """G', then the strong statements, then the answers that `answered` has beyond the study's knowledge."""
    known, threshold = study.knowledge, study.options.threshold
    answers = [claim for claim in answered.claims if claim.fresh]
    graph = SettledGraph(dag, known.allowed)
    graph.decide_together([(a.cause, a.effect) for a in answers if a.probability == 1], "expert")
    graph.decide_in_turn(strong(pooled_directions(known.claims, {}), threshold), "expert")
    graph.decide_in_turn(strong(pooled_directions(answers, {}), threshold), "expert")
    for claim in answered.claims:
        # The paper has no "unrelated". Dropping the edge last keeps it from making up a non-collider.
        if 1 - claim.existence >= max(threshold, 0.5) and not answered.linked[claim.pair]:
            graph.marks[claim.pair] = graph.marks[claim.pair[::-1]] = NONE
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
