"""Chooses the next questions."""

from collections.abc import Iterator

from orienteer.graphs.marks import LINE
from orienteer.learning.finding import Finding, Pair
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.paper.interaction import by_maximin
from orienteer.learning.questions.asking import Asking, Question
from orienteer.learning.questions.pairs import by_expected_gain
from orienteer.learning.study import Study


def next_questions(study: Study, finding: Finding, answered: Knowledge, asking: Asking) -> list[Question]:
    """Up to `asking.count` questions that depend neither on each other nor on the open ones."""
    if asking.count <= 0:
        return []
    if study.options.method == "paper" or finding.chances is None:
        ranked = by_maximin(finding.graph)
    else:
        ranked = by_expected_gain(finding.graph.marks, finding.chances)
    taken = [study.names.index(name) for question in asking.open for name in question.variables]
    return [
        Question((a, b), f"Does {a} directly cause {b}, does {b} directly cause {a}, or neither?", reason)
        for pair, reason in _independent(ranked, finding, answered, taken, asking.count)
        for a, b in [(study.names[pair[0]], study.names[pair[1]])]
    ]


def _independent(
    ranked: Iterator[tuple[Pair, str]], finding: Finding, answered: Knowledge, taken: list[int], most: int
) -> Iterator[tuple[Pair, str]]:
    """Two questions are independent if no variable, nor any path of undirected edges, joins them."""
    from networkx import connected_components, from_numpy_array  # slow to import

    parts = connected_components(from_numpy_array(finding.graph.marks == LINE))
    part_of = {variable: at for at, part in enumerate(parts) for variable in part}
    busy = {part_of[variable] for variable in taken}
    for pair, reason in ranked:
        if pair not in answered.asked and not busy & (touched := {part_of[variable] for variable in pair}):
            yield pair, reason
            busy, most = busy | touched, most - 1
            if not most:
                return
