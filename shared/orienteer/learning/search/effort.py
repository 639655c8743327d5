"""How widely the search looks. The figures come from trials on the tuning networks."""

from dataclasses import dataclass, replace

import numpy as np

from orienteer.learning.study import Study, once_per_study
from orienteer.scores.models import CROWDED


@dataclass(frozen=True)
class Effort:
    associated: int
    """How many of a variable's most associated others are candidates."""
    promising: int
    """How many more are, for what they would add to its parents."""
    shakes: tuple[float, ...]
    """For each round of scoring, how many times the order is shaken for each variable."""
    prune_nats: float
    """In nats: the price of a few needless arcs, which is far lower for a slope than for a table."""
    tables_first: bool = False
    """Whether the rounds before the last make do with tables. Where those are narrow they come near, far
    sooner."""
    samples: float = 1.0
    """How many orders are sampled, as a multiple of the usual."""


CATEGORIES = Effort(associated=13, promising=6, shakes=(1.5, 1.0), prune_nats=60.0)
GRADED = Effort(associated=11, promising=5, shakes=(0.7, 0.4), prune_nats=50.0)
MIXED = Effort(associated=8, promising=5, shakes=(0.7, 0.4), prune_nats=25.0)
NUMBERS = Effort(associated=8, promising=5, shakes=(0.7, 0.4), prune_nats=20.0)


IN_A_CROWD = 2.0
"""A crowded graph has deeper dips between good orders, and more links in doubt."""
PRUNE_ROWS = 1000
"""Past this many rows, a regression's `prune_nats` grows with them: so do the dips between good orders."""


@once_per_study
def effort_for(study: Study) -> Effort:
    states = np.array([len(column.states) for column in study.columns])
    graded = ((states > 4) & study.data.features.graded).mean() > 0.3
    if graded or study.numeric.mean() > 0.2:
        effort = GRADED if graded else NUMBERS if study.numeric.all() else MIXED
        effort = replace(effort, prune_nats=effort.prune_nats * max(1.0, study.rows / PRUNE_ROWS))
    else:
        prune_nats = CATEGORIES.prune_nats * max(1.0, float(states.mean()) / 3)
        effort = replace(CATEGORIES, prune_nats=prune_nats, tables_first=not study.numeric.any())
    if study.model is not CROWDED:
        return effort
    return replace(effort, prune_nats=IN_A_CROWD * effort.prune_nats, samples=IN_A_CROWD)
