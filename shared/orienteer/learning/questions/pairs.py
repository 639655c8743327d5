"""Questions about one pair: whether they are linked, and which way."""

from collections.abc import Iterator

import numpy as np

from orienteer.graphs.marks import DEFINITIVE, LINE, NONE, pairs
from orienteer.learning.finding import Pair
from orienteer.learning.paper.interaction import undirected_reason
from orienteer.learning.questions.doubt import Doubt
from orienteer.learning.questions.proposal import Proposal
from orienteer.statistics.features import Floats


def gains(doubt: Doubt) -> Floats:
    """For each pair, lower number first: its expected errors, and those of the edges that would follow."""
    gain = (doubt.of_link + doubt.of_arc + doubt.of_arc.T) * doubt.weights
    for (a, b), followed in doubt.followers.items():
        gain[min(a, b), max(a, b)] += doubt.chances[a, b] * doubt.directions(followed)
    return np.triu(gain, 1)


def best_first(doubt: Doubt, least: float) -> Iterator[Proposal]:
    gain = gains(doubt)
    for pair in sorted(pairs(gain >= least), key=lambda pair: -round(float(gain[pair]), 6)):
        yield Proposal("pair", pair, float(gain[pair]), _reason(doubt, pair))


def _reason(doubt: Doubt, pair: Pair) -> str:
    a, b = pair[::-1] if doubt.marks[pair[::-1]] == DEFINITIVE else pair
    mark, backwards = doubt.marks[a, b], doubt.chances[b, a]
    link = min(doubt.chances[a, b] + backwards, 1)
    hidden = link * doubt.hidden[a, b]
    if doubt.hidden[a, b] > 0.5 or hidden > max(1 - link, backwards):
        return f"They go together, but there is a {hidden:.0%} chance that something unrecorded drives both."
    if mark == NONE:
        return f"The graph has no link here, but the data hint at one, with a {max(link, 0.01):.0%} chance."
    if mark == LINE and link > 0.75:
        return undirected_reason(*sorted(len(doubt.followers[arc]) for arc in ((a, b), (b, a))))
    if mark == LINE or 1 - link > backwards:
        return f"The evidence for this link is weak: there is a {1 - link:.0%} chance of none."
    return f"The direction is in doubt, with a {backwards:.0%} chance that it is backwards."
