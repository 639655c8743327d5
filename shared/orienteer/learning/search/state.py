"""What the search knows so far."""

from dataclasses import dataclass

from orienteer.arrays import Floats, Mask, Singles
from orienteer.scores.models import SPARSE


@dataclass(frozen=True)
class State:
    """Here, as in every matrix outside the kernels, `[a, b]` is about the arc from a to b."""

    association: Singles
    """What each variable alone tells of each other, in nats. Symmetric."""
    positions: Floats
    """The order of the variables, as numbers between 0 and 1."""
    dag: Mask
    """The best DAG in that order."""
    chances: Floats
    """Each arc's probability in the orders sampled around it."""
    spared: Mask
    """The pairs that are not worth trying, since a hidden factor will account for them."""
    model: str = SPARSE.name
    """The one of `scores.models` that it was found under."""
