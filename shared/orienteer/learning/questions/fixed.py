"""The question "which of these can nothing else affect?". It directs each link of those that are named."""

from collections import defaultdict

import numpy as np

from orienteer.arrays import Mask
from orienteer.graphs.marks import LINE, NONE, Pair, ends_of
from orienteer.learning.questions.doubt import Doubt
from orienteer.learning.questions.proposal import Proposal

MOST_VARIABLES = 30
FEWEST_VARIABLES = 3
SURELY_CAUSED = 0.97
"""A variable with an arrow into it that is this sure is not offered, since a tick would be a slip."""


def propose(doubt: Doubt, eligible: Mask) -> Proposal | None:
    """Among the `eligible` variables, those most worth offering."""
    causes, effects = ends_of((doubt.chances > 0) & (doubt.marks != LINE))
    surest, uncaused = np.zeros(len(eligible)), np.ones(len(eligible))
    np.maximum.at(surest, effects, doubt.chances[causes, effects])
    np.multiply.at(uncaused, effects, 1 - doubt.chances[causes, effects])
    # In each way to direct a part, just one of its variables has no cause within it.
    uncaused /= np.bincount(doubt.parts)[doubt.parts]
    links = defaultdict(list)
    for a, b in doubt.of_direction:
        links[a].append((a, b))
        links[b].append((b, a))
    gains = {
        variable: float(uncaused[variable]) * _settled_by(doubt, links[variable])
        for variable in np.flatnonzero(eligible & (surest < SURELY_CAUSED)).tolist()
        if any(map(doubt.weight, links[variable]))
    }
    ranked = sorted(gains, key=lambda variable: (-round(gains[variable], 9), -len(links[variable])))
    chosen = ranked[:MOST_VARIABLES]
    if len(chosen) < FEWEST_VARIABLES:
        return None
    reason = "The data show what is linked, but often not which way. Links can only lead away from these."
    return Proposal("fixed", tuple(sorted(chosen)), sum(gains[variable] for variable in chosen), reason)


def _settled_by(doubt: Doubt, outwards: list[Pair]) -> float:
    """The errors that would go if all of a variable's links proved to lead away from it."""
    undirected = {arc for arc in outwards if arc in doubt.followers}
    settled = doubt.directions(undirected.union(*(doubt.followers[arc] for arc in undirected)))
    return settled + 2 * sum(doubt.weight(arc) for arc in outwards if doubt.marks[arc] == NONE)
