"""Two marks that tell a table as people record it from one that a sparse, exact model made."""

import numpy as np

from orienteer.arrays import Mask
from orienteer.graphs.marks import ends_of, triangles
from orienteer.learning.study import Study


def crowding(dag: Mask) -> float:
    """The share of the arcs that close a triangle."""
    causes, effects = ends_of(dag)
    return np.count_nonzero(triangles(dag, causes, effects)) / max(len(causes), 1)


def is_smooth(study: Study) -> bool:
    """Whether it has numbers, and the exact model takes every one on its own scale and unrounded."""
    return bool(
        study.model.exact and study.numeric.any() and not study.scales and not study.data.features.steps.any()
    )
