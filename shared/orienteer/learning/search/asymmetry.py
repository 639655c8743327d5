"""Orients edges by the shape of the data, where the equivalence class leaves them undirected.

A numeric effect is a curve of its causes plus noise that does not depend on them. Unless the curve is a line
and the noise Gaussian, that holds in one direction only (Hoyer and others, 2009).
"""

import numpy as np

from orienteer.graphs.marks import Mask, pairs
from orienteer.learning.search.families import family_score
from orienteer.learning.search.scorers import scorer_for
from orienteer.learning.study import Study
from orienteer.statistics.features import SAMPLE_ROWS

CLEAR = 10.0
"""In nats."""


def clear_directions(study: Study, dag: Mask, undirected: Mask) -> list[tuple[int, int]]:
    """The DAG's undirected arcs that fit clearly better than their reverse, clearest first."""
    numeric = study.numeric

    def fit(cause: int, effect: int) -> float:
        shared, scorer = dag[:, cause] & dag[:, effect], scorer_for(study)
        alone = family_score(scorer, cause, np.flatnonzero(shared))
        shared[cause] = True
        return alone + family_score(scorer, effect, np.flatnonzero(shared))

    margins = {
        (a, b): fit(a, b) - fit(b, a) for a, b in pairs(dag & undirected & (numeric[:, None] | numeric))
    }
    clear = CLEAR * max(
        1, study.rows / SAMPLE_ROWS
    )  # the shape is judged on a sample, whose noise is scaled up too
    return sorted((arc for arc in margins if margins[arc] > clear), key=lambda arc: -margins[arc])
