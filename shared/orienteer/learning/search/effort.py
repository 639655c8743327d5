"""How widely the search looks. The figures come from trials on the tuning networks."""

from dataclasses import dataclass, replace
from statistics import fmean

from orienteer.learning.study import Study


@dataclass(frozen=True)
class Effort:
    associated: int
    """How many of a variable's most associated others are candidates."""
    promising: int
    """How many more are, for what they would add to its parents."""
    shakes: tuple[float, float]
    """For each round of scoring, how many times the order is shaken for each variable."""
    prune_nats: float
    """In nats: the price of a few needless arcs, which is far lower for a slope than for a table."""


CATEGORIES = Effort(associated=16, promising=8, shakes=(2.0, 1.5), prune_nats=100.0)
MIXED = Effort(associated=8, promising=5, shakes=(0.7, 0.4), prune_nats=50.0)
NUMBERS = Effort(associated=8, promising=5, shakes=(0.7, 0.4), prune_nats=20.0)


def effort_for(study: Study) -> Effort:
    if study.numeric.mean() > 0.2:
        return NUMBERS if study.numeric.all() else MIXED
    states = fmean(len(column.states) for column in study.columns)
    return replace(CATEGORIES, prune_nats=CATEGORIES.prune_nats * max(1.0, states / 3))
