"""Which pair to ask about: the one whose answer is expected to remove most errors."""

from collections.abc import Iterator

import numpy as np

from orienteer.graphs.equivalence import settles
from orienteer.graphs.marks import DEFINITIVE, LINE, NONE, Marks, pairs
from orienteer.learning.finding import Pair
from orienteer.learning.paper.interaction import undirected_reason
from orienteer.statistics.features import Floats

WORTH_ASKING = 0.25
"""In expected errors. A wrong, missing or extra arc is 2, so this is one chance in eight."""


def by_expected_gain(marks: Marks, chances: Floats) -> Iterator[tuple[Pair, str]]:
    """The pairs worth asking about, best first, each with the reason to ask."""
    link = chances + chances.T
    errors = np.where(marks == DEFINITIVE, 2 - 2 * chances, np.where(marks == LINE, 2 - link, 2 * link))
    errors[(marks.T == DEFINITIVE) | np.tril(marks != DEFINITIVE)] = 0
    settled = settles(marks)
    for edge, counts in settled.items():
        errors[edge] += link[edge] * sum(counts) / 2
    for a, b in sorted(pairs(errors >= WORTH_ASKING), key=lambda pair: -round(float(errors[pair]), 6)):
        if marks[a, b] == NONE:
            reason = (
                f"The graph has no link here, but there is a {link[a, b]:.0%} chance that one is missing."
            )
        elif marks[a, b] == LINE and link[a, b] > 0.75:
            reason = undirected_reason(*settled[a, b])
        elif 1 - link[a, b] > chances[b, a] or marks[a, b] == LINE:
            reason = f"The evidence for this link is weak: there is a {1 - link[a, b]:.0%} chance of none."
        else:
            reason = f"The direction is in doubt, with a {chances[b, a]:.0%} chance that it is backwards."
        yield (min(a, b), max(a, b)), reason
