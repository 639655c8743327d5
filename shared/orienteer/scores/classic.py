"""The score that the paper's method climbs. It is the same for all DAGs of an equivalence class."""

import math

import numpy as np
from numpy.typing import NDArray

from orienteer.compiled import bare_kernel
from orienteer.statistics.counting import CELLS, GROUP, SIZE, stratify
from orienteer.statistics.observations import Observations, Scratch
from orienteer.statistics.regression import include, information


@bare_kernel
def classic_score(data: Observations, scratch: Scratch, child: int, parents: NDArray[np.int64]) -> float:
    """BDeu with a sample size of 1 or, if the table has numeric columns, the Gaussian BIC."""
    features, size = data.features, 0
    if not features.sample.size:
        return _bdeu(data, scratch, child, parents)
    for parent in parents:
        size = include(features.gram, scratch.fit, size, features.first[parent], features.plain[parent])
    penalty = size * features.plain[child] * math.log(data.rows) / 2
    return (
        data.rows
        * information(features.gram, scratch.fit, size, features.first[child], features.plain[child])
        - penalty
    )


@bare_kernel
def _bdeu(data: Observations, scratch: Scratch, child: int, parents: NDArray[np.int64]) -> float:
    strata, states, row_prior = scratch.strata, data.categories.states, 1.0
    for parent in parents:
        row_prior = max(row_prior / states[parent], 1e-300)
    cell_prior, cells, score = row_prior / states[child], strata.cells, 0.0
    stratify(data.categories, strata, parents, child)
    for cell in range(strata.status[CELLS]):
        strata.groups[cells[cell, GROUP], 0] = 0
    for cell in range(strata.status[CELLS]):
        strata.groups[cells[cell, GROUP], 0] += cells[cell, SIZE]
        score += math.lgamma(cell_prior + cells[cell, SIZE]) - math.lgamma(cell_prior)
    for cell in range(strata.status[CELLS]):
        total, strata.groups[cells[cell, GROUP], 0] = strata.groups[cells[cell, GROUP], 0], 0
        if total:
            score -= math.lgamma(row_prior + total) - math.lgamma(row_prior)
    return score
