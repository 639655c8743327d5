"""The question "in which order do these come about?". It directs each link among those that are placed."""

from collections import defaultdict

import numpy as np

from orienteer.graphs.marks import Mask, pairs
from orienteer.learning.finding import Pair
from orienteer.learning.questions.doubt import Doubt
from orienteer.learning.questions.proposal import Proposal
from orienteer.statistics.features import Floats

MOST_VARIABLES = 8
FEWEST_VARIABLES = 3
STARTS = 12
"""The search for a set of variables starts from this many of the most doubtful links."""
NEGLIGIBLE = 0.02


class _Links:
    """The links whose direction is in doubt, and what directing some of them would settle."""

    def __init__(self, doubt: Doubt, eligible: Mask) -> None:
        own = (doubt.of_arc + doubt.of_arc.T) * doubt.weights
        place = {pair: at for at, pair in enumerate(pairs(np.triu(own >= NEGLIGIBLE)))}
        self.own = np.array([own[pair] for pair in place])
        self.leaves: dict[Pair, Floats] = {}
        """For each link that may be asked about, the chance that its direction would leave each link open."""
        self.neighbours: dict[int, set[int]] = defaultdict(set)
        for a, b in filter(eligible.__getitem__, place):
            self.leaves[a, b] = left = np.ones(len(place))
            for arc in ((a, b), (b, a)):
                followed = (place.get((min(each), max(each))) for each in doubt.followers.get(arc, ()))
                left[[at for at in followed if at is not None]] -= doubt.chances[arc]
            left[place[a, b]] = 0
            self.neighbours[a].add(b)
            self.neighbours[b].add(a)

    def among(self, variables: set[int]) -> list[Pair]:
        return [(a, b) for a in variables for b in self.neighbours[a] & variables if a < b]

    def gain(self, variables: set[int]) -> float:
        left = np.prod([self.leaves[link] for link in self.among(variables)], axis=0)
        return float((self.own * (1 - left)).sum())


def propose(doubt: Doubt, eligible: Mask) -> Proposal | None:
    """The variables whose order is worth most, counting only the `eligible` pairs of them."""
    links = _Links(doubt, eligible)
    starts = sorted(links.leaves, key=lambda pair: -links.gain(set(pair)))[:STARTS]
    best = max((_grown(links, set(start), starts) for start in starts), key=links.gain, default=set())
    if len(best) < FEWEST_VARIABLES:
        return None
    count = len(links.among(best))
    reason = f"The direction of {count} links among these is in doubt, and their order settles it."
    return Proposal("order", tuple(sorted(best)), links.gain(best), reason)


def _grown(links: _Links, chosen: set[int], starts: list[Pair]) -> set[int]:
    """Add whichever neighbour, or separate link, brings most for each place that it takes."""
    while True:
        neighbours = sorted(set().union(*(links.neighbours[variable] for variable in chosen)) - chosen)
        larger = [chosen.union(more) for more in [*zip(neighbours), *starts]]
        so_far = links.gain(chosen)
        rates = [
            ((links.gain(each) - so_far) / (len(each) - len(chosen)), each)
            for each in larger
            if len(chosen) < len(each) <= MOST_VARIABLES
        ]
        rate, best = max(rates, key=lambda option: round(option[0], 9), default=(0.0, chosen))
        if rate < NEGLIGIBLE:
            return chosen
        chosen = best
