"""How far a DAG's numbers are from being a sum of their parents' curves plus noise."""

from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orienteer.statistics.features import Floats
from orienteer.statistics.observations import Observations

MOST_CELLS, MOST_PRODUCTS, MOST_JUDGED = 64, 10, 30


def misfit(data: Observations, dag: NDArray[np.bool_]) -> float:
    """The median evidence of misfit, in standard deviations, over the numbers that have parents and few ties.

    The model lets the parents move the noise and stretch it, and neither changes how often it is positive.
    Misfit is that they do change that, alone or in pairs.
    """
    smooth = (data.categories.states[:-1] == 0) & ~data.features.graded & dag.any(0)
    children = np.flatnonzero(smooth)
    judged = [
        _misfit(data, child, dag[:, child])
        for child in children[:: 1 + len(children) // MOST_JUDGED].tolist()
    ]
    return float(np.median(judged)) if judged else 0.0


def _misfit(data: Observations, child: int, parents: NDArray[np.bool_]) -> float:
    sample, first, states = data.features.sample, data.features.first, data.categories.states[:-1]
    additive = sample[np.repeat(parents, np.diff(first))].astype(np.float64)
    design, target, numbers = additive, sample[first[child]], sample[first[:-1][parents & (states == 0)]]
    categories = parents & (states > 0)
    if categories.any() and parents.sum() > 1 and states[categories].prod(dtype=float) <= MOST_CELLS:
        codes = np.ravel_multi_index(tuple(data.features.sample_codes[categories]), states[categories])
        cells = codes == np.arange(states[categories].prod())[:, None]
        design = np.concatenate([additive, cells, *(cells * line for line in numbers)])
    signs = np.sign(target - _fitted(design, target))
    products = [a * b - (a * b).mean() for a, b in combinations(np.tanh(numbers), 2)][:MOST_PRODUCTS]
    probes = np.concatenate([additive, np.reshape(products, (-1, len(target)))])
    statistic = len(target) * _fitted(probes, signs - signs.mean()).var() / max(signs.var(), 1e-12)
    return float((statistic - len(probes)) / np.sqrt(2 * len(probes) or 1))


def _fitted(design: Floats, target: NDArray[Any]) -> Floats:
    return np.linalg.solve(design @ design.T + 1e-6 * np.eye(len(design)), design @ target) @ design
