"""How far the regressions are from describing the data, and so how much less their evidence should count."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from orienteer.statistics.features import Floats
from orienteer.statistics.observations import Observations

MAX_CELLS = 64
NATS_PER_DEGREE = 2.0
"""The misfit that raises the temperature by 1."""


def temperature_for(data: Observations, parents: NDArray[np.bool_]) -> float:
    """What to divide log scores by, as in a coarsened posterior (Miller and Dunson, 2019). It is 1 for a good
    fit.

    The regressions let the parents move the noise and stretch it, and neither changes how often it is
    positive. Misfit is the evidence, in nats, that they do change that. Scores that differ by much less prove
    nothing. `parents` has a row for each child.
    """
    numeric = data.categories.states[:-1] == 0
    misfits = [
        _misfit(data, child, parents[child]) for child in np.flatnonzero(numeric & parents.any(1)).tolist()
    ]
    return 1 + max(0.0, float(np.median(misfits)) if misfits else 0.0) / NATS_PER_DEGREE


def _misfit(data: Observations, child: int, parents: NDArray[np.bool_]) -> float:
    sample, first, states = data.features.sample, data.features.first, data.categories.states[:-1]
    additive = sample[np.repeat(parents, np.diff(first))].astype(np.float64)
    design, target = additive, sample[first[child]]
    categories = parents & (states > 0)
    if categories.any() and parents.sum() > 1 and states[categories].prod(dtype=float) <= MAX_CELLS:
        codes = data.categories.codes[categories, :: -(-data.rows // len(target))]
        cells = (
            np.ravel_multi_index(tuple(codes), states[categories])
            == np.arange(states[categories].prod())[:, None]
        )
        design = np.concatenate(
            [additive, cells, *(cells * line for line in sample[first[:-1][parents & ~categories]])]
        )
    signs = np.sign(target - _fitted(design, target))
    explained = _fitted(additive, signs - signs.mean()).var() / max(signs.var(), 1e-12)
    return data.rows * (explained - 2 * len(additive) / len(target)) / 2  # less twice what chance explains


def _fitted(design: Floats, target: NDArray[Any]) -> Floats:
    return np.linalg.solve(design @ design.T + 1e-6 * np.eye(len(design)), design @ target) @ design
