"""Pools uncertain claims into one belief for each pair."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

from orienteer.learning.knowledge import Claim

Trust = Mapping[str | None, float]
"""For an expert's name, the share of their statements' log odds that counts. It is 1 for anyone not listed.
"""

Beliefs = dict[tuple[int, int], float]
"""For an arc, the log odds of its direction against the opposite one. Only the likelier arc is listed."""


def log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-9), 1 - 1e-9)
    return math.log(probability / (1 - probability))


def weight_of(claim: Claim, trust: Trust) -> float:
    return trust.get(claim.expert, 1.0) if claim.source == "statement" else 1.0


def pooled_directions(claims: Iterable[Claim], trust: Trust) -> Beliefs:
    """Claims are taken as independent, so their log odds add up."""
    upwards: Beliefs = defaultdict(float)
    for claim in claims:
        sign = 1 if claim.cause < claim.effect else -1
        weight = 1.0 if claim.probability == 1 else weight_of(claim, trust)
        upwards[claim.pair] += sign * weight * log_odds(claim.probability)
    return {(a, b) if odds > 0 else (b, a): abs(odds) for (a, b), odds in upwards.items() if abs(odds) > 1e-9}


def strong(beliefs: Beliefs, threshold: float) -> list[tuple[int, int]]:
    """The arcs believed with at least this probability, strongest first."""
    least = log_odds(threshold) - 1e-9
    return sorted((arc for arc in beliefs if beliefs[arc] >= least), key=lambda arc: (-beliefs[arc], arc))
