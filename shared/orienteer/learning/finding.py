"""What either method concludes, with variables still as numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from orienteer.arrays import Floats, Mask
from orienteer.graphs.marks import LINE, NONE, Pair, link_of
from orienteer.graphs.result import ExpertRecord
from orienteer.learning.beliefs import Trust
from orienteer.learning.settling import SettledGraph
from orienteer.scores.models import EXACT, Model


@dataclass(frozen=True)
class Finding:
    graph: SettledGraph
    """The links in which one variable causes the other."""
    dag: Mask
    """The DAG that the method scored."""
    support: Floats
    """For each of that DAG's arcs, what its score would lose without it."""
    chances: Floats | None = None
    """Where the method has one, the probability of a link times that of this direction."""
    experts: list[ExpertRecord] = field(default_factory=list)
    overruled_data: list[tuple[Pair, str]] = field(default_factory=list)
    """Arcs that the data gave and that could not stand, each with the reason."""
    trust: Trust = field(default_factory=dict)
    yielding: Mapping[Pair, float] = field(default_factory=dict)
    """The DAG's arcs that knowledge has turned round, each with the data's log odds for it."""
    arc_prior: float | None = None
    """The log odds of an arc that nobody claims, before the data are seen."""
    model: Model = EXACT
    """The search's. Unless it is exact, it took all numbers by rank."""
    families: tuple[str | None, ...] = ()
    """For each variable that has parents, the kind of family that scored best."""
    hidden: Mapping[Pair, float] = field(default_factory=dict)
    """For each link that has any, lower number first: the chance that a hidden cause makes it."""
    confounded: frozenset[Pair] = frozenset()
    """The links, lower number first, where that is likelier than not. `graph` does not have them."""
    factors: tuple[tuple[int, ...], ...] = ()
    """Each holds variables that one hidden factor drives. The links that it explains are not drawn."""

    def chances_or_marks(self) -> Floats:
        """Where the method has no probabilities, an arc counts as 1 and an undirected edge as a half each."""
        marks = self.graph.marks
        return np.where(marks == LINE, 0.5, marks != NONE) if self.chances is None else self.chances

    def hidden_chance(self, a: int, b: int) -> float:
        return self.hidden.get(link_of(a, b), 0.0)

    def support_of(self, a: int, b: int) -> float:
        return float(self.support[(b, a) if self.dag[b, a] else (a, b)])

    def shares_hidden_cause(self, a: int, b: int) -> bool:
        """Whether that, and no arc, is what links the two."""
        in_factor = a in self._factor_of and self._factor_of[a] == self._factor_of.get(b)
        unlinked = self.graph.marks[a, b] == self.graph.marks[b, a] == NONE
        return link_of(a, b) in self.confounded or (in_factor and unlinked)

    @cached_property
    def _factor_of(self) -> dict[int, int]:
        return {member: at for at, factor in enumerate(self.factors) for member in factor}
