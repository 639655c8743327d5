"""Two marks that tell a table as people record it from one that a sparse, exact model made."""

import numpy as np

from orienteer.graphs.marks import Mask
from orienteer.learning.study import Study


def crowding(dag: Mask) -> float:
    """The share of the arcs that close a triangle."""
    links = dag | dag.T
    causes, effects = np.nonzero(dag)
    return float((links[causes] & links[effects]).any(1).mean()) if len(causes) else 0.0


def is_smooth(study: Study) -> bool:
    """Whether it has numbers, and the exact model takes every one on its own scale and unrounded."""
    return bool(
        study.model.exact and study.numeric.any() and not study.scales and not study.data.features.steps.any()
    )
