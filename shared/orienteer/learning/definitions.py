"""Decides which of a table's computed columns get their inputs as causes. What people state comes first."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from orienteer.graphs.cycles import Paths
from orienteer.learning.beliefs import Opinions
from orienteer.learning.certainty import Certainty
from orienteer.tables import Derivation


class Definition(NamedTuple):
    derivation: Derivation
    inputs: list[int]
    outcome: int


def undisputed(
    derivations: Sequence[Derivation], certainty: Certainty, opinions: Opinions
) -> list[Definition]:
    """The derivations that nothing stated speaks against."""
    directions, links, hidden = (
        views.pooled({}) for views in (opinions.direction, opinions.link, opinions.hidden)
    )
    order, paths, kept = certainty.order.copy(), Paths(certainty.order), []
    for derivation in derivations:
        *inputs, outcome = map(certainty.names.index, (*derivation.inputs, derivation.name))
        against = (directions[:, outcome] < 0) | (links[:, outcome] < 0) | certainty.banned[:, outcome]
        against |= hidden[:, outcome] > 0
        other_causes = ((links[:, outcome] > 0) | certainty.linked[:, outcome]) & (
            directions[:, outcome] >= 0
        )
        other_causes[inputs] = False
        # Any other link of a computed column can then only lead out of it.
        outwards = certainty.linked[outcome] & ~order[:, outcome]
        outwards[inputs] = False
        blocked = (certainty.banned[outcome] & outwards).any()
        arcs = [(cause, outcome) for cause in inputs]
        arcs += [(outcome, effect) for effect in np.flatnonzero(outwards).tolist()]
        if not (against[inputs].any() or other_causes.any() or blocked) and paths.admits(arcs):
            kept.append(Definition(derivation, inputs, outcome))
            for arc in arcs:
                order[arc] = True
                paths.add(*arc)
    return kept
