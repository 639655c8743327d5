"""Tables from known networks with some of their common causes left out."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import networkx as nx
import numpy as np
import pandas as pd

from benchmarks.generated import Case, continuous, mixed
from benchmarks.networks import SIX, Arc, network


@dataclass(frozen=True)
class Hidden:
    frame: pd.DataFrame
    arcs: list[Arc]
    """Of the whole network."""

    @property
    def whole(self) -> bool:
        return all(cause in self.frame for cause, _ in self.arcs)

    @cached_property
    def causes(self) -> set[Arc]:
        """Each variable with each of its effects, direct or not."""
        return set(nx.transitive_closure_dag(nx.DiGraph(self.arcs)).edges)


def hide(case: Case, seed: int, share: float = 1 / 8) -> Hidden:
    """Drops this share of the variables, drawn from those that have two effects or more."""
    frame, arcs = case
    common = sorted(name for name, effects in Counter(cause for cause, _ in arcs).items() if effects > 1)
    gone = np.random.default_rng([seed, 8]).permutation(common)[: round(share * frame.shape[1])]
    return Hidden(frame.drop(columns=gone), arcs)


def _public(name: str, seed: int, rows: int) -> Case:
    return network(name).sample(rows, seed), network(name).arcs


FAMILIES: dict[str, dict[str, Callable[..., Case]]] = {
    "categorical": {name: partial(_public, name) for name in SIX},
    "numeric": {
        shape: partial(continuous, shape=shape) for shape in ("linear", "skewed noise", "non-linear")
    },
    "mixed": {shape: partial(mixed, shape=shape) for shape in ("additive", "conditional Gaussian")},
}
