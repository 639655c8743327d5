"""What can direct an edge that the equivalence class leaves undirected: the shape of the data, or of the
graph."""

import math

import numpy as np

from orienteer.arrays import Floats, Mask
from orienteer.graphs.marks import pairs
from orienteer.learning.search.families import family_score
from orienteer.learning.search.scorers import scorer_for
from orienteer.learning.study import Study
from orienteer.statistics.features import SAMPLE_ROWS

CLEAR = 10.0
"""In nats."""
FEW_BRANCHES, MOST_BRANCHING_ODDS = 3.0, 1.6


def clear_directions(study: Study, dag: Mask, undirected: Mask) -> Mask:
    """The DAG's undirected arcs that fit clearly better than their reverse.

    A numeric effect is a curve of its causes plus noise that does not depend on them. Unless the curve is a
    line and the noise Gaussian, that holds in one direction only (Hoyer and others, 2009). It says nothing of
    a count or a heap, whose shape comes from how it was measured.
    """
    clear = np.zeros_like(dag)
    if not study.model.exact or not study.numeric.any():
        return clear
    scorer, tied = scorer_for(study), study.numeric & study.data.features.graded

    def fit(cause: int, effect: int) -> float:
        shared = dag[:, cause] & dag[:, effect]
        alone = family_score(scorer, cause, np.flatnonzero(shared))
        shared[cause] = True
        return alone + family_score(scorer, effect, np.flatnonzero(shared))

    least = CLEAR * max(1, study.rows / SAMPLE_ROWS)  # the sample's luck is scaled up with its gain
    for a, b in pairs(dag & undirected & (study.numeric[:, None] | study.numeric) & ~(tied[:, None] | tied)):
        clear[a, b] = fit(a, b) - fit(b, a) > least
    return clear


def branching_odds(dag: Mask, undirected: Mask, positions: Floats) -> Floats:
    """The log odds of each arc, in reading order, that come from how its tree of undirected edges branches.

    Such a tree has one root, and all its edges point away from that. The root is likelier on the side of an
    edge that has more of the branches. A chain has as many on each side, and a few more count for nothing.
    """
    odds, order = dict.fromkeys(pairs(dag), 0.0), np.argsort(positions).tolist()
    ends = undirected.sum(0) == 1
    if np.count_nonzero(ends) <= FEW_BRANCHES + 1:
        return np.zeros(len(odds))
    above = [-1] * len(dag)
    for cause, effect in sorted(pairs(dag & undirected), key=lambda arc: positions[arc[0]]):
        above[effect] = cause
    below, root = ends.astype(int).tolist(), list(range(len(dag)))
    for variable in reversed(order):
        if above[variable] >= 0:
            below[above[variable]] += below[variable]
    for variable in order:
        if (parent := above[variable]) >= 0:
            root[variable] = root[parent]
            if not (undirected[parent] & undirected[variable]).any():
                ratio = math.log(max(below[root[variable]] - below[variable], 1) / max(below[variable], 1))
                lean = min(max(abs(ratio) - math.log(FEW_BRANCHES), 0), MOST_BRANCHING_ODDS)
                odds[parent, variable] = math.copysign(lean, ratio)
    return np.array(list(odds.values()))
