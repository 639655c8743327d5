"""One number for each cell, so that columns of any kind can be correlated."""

import numpy as np

from orienteer.arrays import Floats, Mask, Singles
from orienteer.learning.study import Study
from orienteer.statistics.normal import normal_scores

MOST_ROWS = 5000


def scores_of(study: Study, links: Mask) -> Singles:
    """A centred row of unit length for each linked variable, and zeros for the rest.

    A number gets the normal score of its rank. States that have no order get the values that correlate best
    with the variable's neighbours, found by reciprocal averaging.
    """
    stride = -(-study.rows // MOST_ROWS)
    cells = [column.values[::stride] for column in study.columns]
    scores, unordered = np.zeros((len(cells), len(cells[0])), np.float32), []
    for at in np.flatnonzero(links.any(0)).tolist():
        column = study.columns[at]
        scores[at] = _unit(cells[at].astype(float) if column.states else normal_scores(cells[at]))
        if len(column.states) > 2 and not column.ordered:
            unordered.append((at, np.maximum(np.bincount(cells[at]), 1)))
    for _ in range(4):
        for at, counts in unordered:
            means = np.array([np.bincount(cells[at], other) for other in scores[links[at]]]) / np.sqrt(counts)
            best = np.linalg.eigh(means.T @ means)[1][:, -1] / np.sqrt(counts)
            scores[at] = _unit(best[cells[at]])
    return scores


def _unit(values: Floats) -> Floats:
    centred = values - values.mean()
    return centred / (np.linalg.norm(centred) or 1.0)
