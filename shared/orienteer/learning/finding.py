"""What either method concludes, with variables still as numbers."""

from dataclasses import dataclass, field

import numpy as np

from orienteer.graphs.marks import LINE, NONE, Mask
from orienteer.graphs.result import ExpertRecord
from orienteer.learning.settling import SettledGraph
from orienteer.statistics.features import Floats

Pair = tuple[int, int]


@dataclass(frozen=True)
class Finding:
    graph: SettledGraph
    dag: Mask
    """The DAG that the method scored."""
    support: Floats
    """For each of that DAG's arcs, what its score would lose without it."""
    chances: Floats | None = None
    """The probability of each arc, where the method has one."""
    experts: list[ExpertRecord] = field(default_factory=list)
    overruled_data: list[tuple[Pair, str]] = field(default_factory=list)
    """Arcs that the data gave and that could not stand, each with the reason."""

    def chances_or_marks(self) -> Floats:
        """Where the method has no probabilities, an arc counts as 1 and an undirected edge as a half each."""
        marks = self.graph.marks
        return np.where(marks == LINE, 0.5, marks != NONE) if self.chances is None else self.chances
