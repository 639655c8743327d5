"""The question "in which order do these come about?". It directs each link among those that are placed."""

from collections import defaultdict
from itertools import starmap

from orienteer.arrays import Mask
from orienteer.graphs.marks import Pair, link_of
from orienteer.learning.questions.doubt import NEGLIGIBLE, Doubt
from orienteer.learning.questions.proposal import Proposal

MOST_VARIABLES = 8
FEWEST_VARIABLES = 3
STARTS = 12
"""The search for a set of variables starts from this many of the most doubtful links."""
MOST_NEIGHBOURS = 20
"""Of each chosen variable's doubtful links, it tries to add only this many."""


class _Links:
    """The links whose direction is in doubt, and what directing some of them would settle."""

    def __init__(self, doubt: Doubt, eligible: Mask) -> None:
        own = {link: doubt.directions([link]) for link in sorted(doubt.of_direction)}
        self.own = {link: errors for link, errors in own.items() if errors >= NEGLIGIBLE}
        self.leaves: dict[Pair, dict[Pair, float]] = {}
        """For each link that may be asked about, the chance that its direction would leave each link open."""
        self.neighbours: dict[int, set[int]] = defaultdict(set)
        for a, b in filter(eligible.item, self.own):
            self.leaves[a, b] = left = {(a, b): 0.0}
            for arc in ((a, b), (b, a)):
                for link in filter(self.own.__contains__, starmap(link_of, doubt.followers.get(arc, ()))):
                    left[link] = left.get(link, 1.0) - doubt.chances.item(arc)
            self.neighbours[a].add(b)
            self.neighbours[b].add(a)
        self.best_first = sorted(self.leaves, key=lambda link: -round(self.gain(set(link)), 9))
        self.tried: dict[int, list[int]] = defaultdict(list)
        """Each variable's neighbours over its best links."""
        for link in self.best_first:
            for a, b in (link, link[::-1]):
                self.tried[a] += [b] * (len(self.tried[a]) < MOST_NEIGHBOURS)

    def among(self, variables: set[int]) -> list[Pair]:
        return [(a, b) for a in variables for b in self.neighbours[a] & variables if a < b]

    def gain(self, variables: set[int]) -> float:
        left: dict[Pair, float] = {}
        for asked in self.among(variables):
            for link, chance in self.leaves[asked].items():
                left[link] = left.get(link, 1.0) * chance
        return sum(self.own[link] * (1 - chance) for link, chance in left.items())


def propose(doubt: Doubt, eligible: Mask) -> Proposal | None:
    """The variables whose order is worth most, counting only the `eligible` pairs of them."""
    links = _Links(doubt, eligible)
    starts = links.best_first[:STARTS]
    best = max((_grown(links, set(start), starts) for start in starts), key=links.gain, default=set())
    if len(best) < FEWEST_VARIABLES:
        return None
    count = len(links.among(best))
    reason = f"The direction of {count} links among these is in doubt, and their order settles it."
    return Proposal("order", tuple(sorted(best)), links.gain(best), reason)


def _grown(links: _Links, chosen: set[int], starts: list[Pair]) -> set[int]:
    """Add whichever neighbour, or separate link, brings most for each place that it takes."""
    while True:
        neighbours = sorted(set().union(*(links.tried[variable] for variable in chosen)) - chosen)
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
