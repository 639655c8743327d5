"""The question "which of these can nothing else affect?". It directs each link of those that are named."""

import numpy as np

from orienteer.graphs.marks import LINE, NONE, Mask
from orienteer.learning.questions.doubt import Doubt
from orienteer.learning.questions.proposal import Proposal

MOST_VARIABLES = 30
FEWEST_VARIABLES = 3
SURELY_CAUSED = 0.97
"""A variable with an arrow into it that is this sure is not offered, since a tick would be a slip."""


def propose(doubt: Doubt, eligible: Mask) -> Proposal | None:
    """Among the `eligible` variables, those most worth offering."""
    linked = (doubt.marks != NONE) | (doubt.marks.T != NONE)
    in_doubt = (doubt.chances * (doubt.marks != LINE)).max(0) < SURELY_CAUSED
    offered = np.flatnonzero(eligible & in_doubt & (linked * doubt.weights).any(0)).tolist()
    gains = {variable: _gain(doubt, variable, linked) for variable in offered}
    chosen = sorted(offered, key=lambda variable: (-gains[variable], -linked[variable].sum()))[
        :MOST_VARIABLES
    ]
    if len(chosen) < FEWEST_VARIABLES:
        return None
    reason = "The data show what is linked, but often not which way. Links can only lead away from these."
    return Proposal("fixed", tuple(sorted(chosen)), sum(gains[variable] for variable in chosen), reason)


def _gain(doubt: Doubt, variable: int, linked: Mask) -> float:
    """The chance that nothing causes the variable, times the errors that would go if so."""
    undirected = doubt.marks[variable] == LINE
    uncaused = np.prod(1 - doubt.chances[~undirected, variable])
    if undirected.any():  # in each way to direct a part, just one of its variables has no cause within it
        uncaused /= (doubt.parts == doubt.parts[variable]).sum()
    arcs = {(variable, other) for other in np.flatnonzero(undirected).tolist()}
    settled = doubt.directions(arcs.union(*(doubt.followers[arc] for arc in arcs)))
    reversed_ = np.flatnonzero(linked[variable] & (doubt.marks[variable] == NONE))
    return float(uncaused * (settled + 2 * doubt.weights[variable, reversed_].sum()))
