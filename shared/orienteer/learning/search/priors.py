"""The log prior of each arc: what sparseness suggests, and what experts claim."""

import math

import numpy as np

from orienteer.arrays import Floats, Mask
from orienteer.learning.beliefs import Trust
from orienteer.learning.knowledge import Knowledge


def arc_prior(dag: Mask | None, knowledge: Knowledge) -> float:
    """The log odds of an arc that nobody claims, fitted to a DAG if there is one yet."""
    size, floor = len(knowledge.names), max(len(knowledge.names), 4)
    if dag is None:
        return math.log(1 / floor)
    # The share of arcs that are present, drawn towards one for each variable.
    return math.log((np.count_nonzero(dag & ~knowledge.linked) + floor / 4) / (1.25 * floor * (size - 1)))


def sparseness(dag: Mask | None, knowledge: Knowledge) -> Floats:
    return np.broadcast_to(arc_prior(dag, knowledge), (len(knowledge.names),) * 2)


def arc_weights(unclaimed: Floats, knowledge: Knowledge, trust: Trust) -> Floats:
    """The log odds of each arc against no link."""
    if not knowledge.stated and not knowledge.derivations:
        return unclaimed
    opinions = knowledge.opinions
    forwards, doubt = opinions.direction.pooled(trust), opinions.link.pooled(trust)
    # A ban or an order makes the arcs that are against it less likely, and no other arc likelier.
    weights = np.minimum(forwards, 0)
    weights += unclaimed
    weights += doubt
    # A statement of a link replaces the prior odds. Doubt, and any answer, is evidence on top of them.
    at = np.nonzero(knowledge.claimed)
    usual = np.logaddexp(unclaimed[at], unclaimed.T[at])
    replaced = opinions.proposed.summed(opinions.proposed.weights(trust))[at]
    link = np.where(knowledge.linked[at], 0.0, usual * (1 - replaced) + doubt[at])
    weights[at] = link - np.logaddexp(0, -forwards[at])
    return weights
