"""How widely the search looks. The figures come from trials on the tuning networks."""

from dataclasses import dataclass, replace

import numpy as np

from orienteer.learning.study import Study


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


CATEGORIES = Effort(associated=16, promising=8, shakes=(2.0, 1.5), prune_nats=100.0)
MIXED = Effort(associated=8, promising=5, shakes=(0.7, 0.4), prune_nats=50.0)
NUMBERS = Effort(associated=8, promising=5, shakes=(0.7, 0.4), prune_nats=20.0)


PRUNE_ROWS = 1000
"""Past this many rows, a regression's `prune_nats` grows with them: so do the dips between good orders."""


def effort_for(study: Study) -> Effort:
    states = np.array([len(column.states) for column in study.columns])
    if study.numeric.mean() > 0.2 or ((states > 4) & study.data.features.graded).mean() > 0.3:
        effort = NUMBERS if study.numeric.all() else MIXED
        return replace(effort, prune_nats=effort.prune_nats * max(1.0, study.rows / PRUNE_ROWS))
    return replace(CATEGORIES, prune_nats=CATEGORIES.prune_nats * max(1.0, float(states.mean()) / 3))
