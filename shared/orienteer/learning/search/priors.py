"""The log prior of each arc: what sparseness suggests, and what experts claim."""

import math
from collections import defaultdict

import numpy as np

from orienteer.graphs.marks import Mask
from orienteer.learning.beliefs import Trust, log_odds, pooled_directions, weight_of
from orienteer.learning.knowledge import Knowledge
from orienteer.statistics.features import Floats


def sparseness(dag: Mask | None, knowledge: Knowledge, temperature: float = 1.0) -> Floats:
    """The log odds of an arc that nobody claims, fitted to a DAG if there is one yet."""
    size, floor = len(knowledge.names), max(len(knowledge.names), 4)
    share = 1 / floor
    if dag is not None:  # the share of arcs that are present, drawn towards one for each variable
        share = ((dag & ~knowledge.linked).sum() + floor / 4) / (1.25 * floor * (size - 1))
    # A high temperature also melts the score's own penalty for an arc.
    return np.full((size, size), math.log(share / temperature))


def arc_weights(unclaimed: Floats, knowledge: Knowledge, trust: Trust) -> Floats:
    """The log odds of each arc against no link."""
    weights, directions = unclaimed.copy(), pooled_directions(knowledge.claims, trust)
    shifts: dict[tuple[int, int], float] = defaultdict(float)
    for claim in knowledge.claims:
        # A statement of a link replaces the prior odds. Doubt, and any answer, is evidence on top of them.
        replaced = (
            _link_odds(unclaimed, *claim.pair)
            if claim.source == "statement" and claim.existence >= 0.5
            else 0
        )
        shifts[claim.pair] += weight_of(claim, trust) * (log_odds(claim.existence) - replaced)
    for (a, b), shift in shifts.items():
        link = 0.0 if knowledge.linked[a, b] else _link_odds(unclaimed, a, b) + shift
        forwards = directions.get((a, b), 0.0) - directions.get((b, a), 0.0)
        weights[a, b], weights[b, a] = link - _softplus(-forwards), link - _softplus(forwards)
    return weights


def _link_odds(unclaimed: Floats, a: int, b: int) -> float:
    return unclaimed[a, b] + _softplus(unclaimed[b, a] - unclaimed[a, b])


def _softplus(value: float) -> float:
    return max(value, 0.0) + math.log1p(math.exp(-abs(value)))
