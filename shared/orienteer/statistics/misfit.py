"""How far a DAG's numbers are from being a sum of their parents' curves plus noise."""

import math
from itertools import combinations, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats, Mask, Singles
from orienteer.statistics.observations import Observations
from orienteer.statistics.regression import solve

MISFIT = 2.5
"""In standard deviations."""
MOST_CELLS, MOST_PRODUCTS, MOST_JUDGED = 64, 10, 30


class Misfits:
    """Judges a table's families, each once."""

    def __init__(self, data: Observations) -> None:
        self._features, self._states = data.features, data.categories.states[:-1]
        self._judged: dict[tuple[int, bytes], float] = {}

    def mostly_misfit(self, dag: Mask) -> bool:
        """Whether most of the numbers that have parents and few ties do."""
        children = np.flatnonzero((self._states == 0) & ~self._features.graded & dag.any(0))
        judged = children[:: 1 + len(children) // MOST_JUDGED].tolist()
        votes = [0, 0]
        for child in judged:
            votes[self.evidence(child, dag[:, child]) > MISFIT] += 1
            if 2 * max(votes) > len(judged):
                return votes[True] > votes[False]
        return bool(judged and np.median([self.evidence(c, dag[:, c]) for c in judged]) > MISFIT)

    def evidence(self, child: int, parents: Mask) -> float:
        """In standard deviations.

        The model lets the parents move the noise and stretch it, and neither changes how often it is
        positive. Misfit is that they do change that, alone or in pairs.
        """
        if (family := (child, parents.tobytes())) not in self._judged:
            self._judged[family] = self._evidence(child, parents)
        return self._judged[family]

    def _evidence(self, child: int, parents: Mask) -> float:
        sample, first, states = self._features.sample, self._features.first, self._states
        rows, own = sample.shape[1], np.flatnonzero(parents[self._features.owner])
        additive, numbers = sample[own], sample[first[:-1][parents & (states == 0)]]
        categories = states[parents & (states > 0)].tolist()
        gram, target = rows * self._features.sample_gram[own[:, None], own], sample[first[child]]
        if categories and len(categories) + len(numbers) > 1 and math.prod(categories) <= MOST_CELLS:
            codes = np.ravel_multi_index(
                tuple(self._features.sample_codes[parents & (states > 0)]), categories
            )
            cells = codes == np.arange(math.prod(categories))[:, None]
            design = np.concatenate([additive, cells, *(cells * line for line in numbers)], dtype=np.float64)
            fitted: NDArray[Any] = _slopes(design @ design.T, design @ target) @ design
        else:
            crossed = rows * self._features.sample_gram[first[child], own]
            fitted = _slopes(gram, crossed).astype(np.float32) @ additive
        signs = np.sign(target - fitted).astype(np.float32, copy=False)
        signs -= signs.sum() / rows
        if len(numbers) > 1:
            additive, gram = _with_products(additive, gram, np.tanh(numbers))
        crossed = additive @ signs
        statistic = rows * float(_slopes(gram, crossed) @ crossed) / max(float(signs @ signs), 1e-9)
        return (statistic - len(gram)) / math.sqrt(2 * len(gram) or 1)


def _with_products(lines: Singles, gram: Floats, factors: Singles) -> tuple[Singles, Floats]:
    products = np.array([a * b for a, b in islice(combinations(factors, 2), MOST_PRODUCTS)])
    products -= products.sum(1, keepdims=True) / products.shape[1]
    lines, size = np.concatenate([lines, products]), len(gram)
    wider = np.empty((len(lines),) * 2)
    wider[:size, :size], wider[size:] = gram, products @ lines.T
    wider[:size, size:] = wider[size:, :size].T
    return lines, wider


def _slopes(gram: Floats, crossed: Floats | Singles) -> Floats:
    size = len(gram)
    products = np.empty((size + 1, size + 1))
    products[:size, :size], products[size, :size] = gram, crossed
    products.flat[: size * (size + 2) : size + 2] *= 1 + 1e-5  # a ridge well above single precision's errors
    solve(products, size)
    return products[size, :size]
