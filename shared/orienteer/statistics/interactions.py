"""A separate regression for each combination of a number's categorical parents: the conditional Gaussian
model."""

import math

import numpy as np
from numpy.typing import NDArray

from orienteer.compiled import bare_kernel
from orienteer.statistics.counting import CELLS, NO_VARIABLE, number_rows, stratify
from orienteer.statistics.features import Floats
from orienteer.statistics.observations import Observations, Scratch
from orienteer.statistics.regression import TINY_VARIANCE

ROWS_PER_SLOPE = 10


@bare_kernel
def interaction_gain(data: Observations, scratch: Scratch, child: int, parents: NDArray[np.int64]) -> float:
    """The BIC's gain over no parents, or -inf where the model does not apply."""
    features, strata, fit, numbers = data.features, scratch.strata, scratch.fit, 0
    for parent in parents:
        if not data.categories.states[parent]:
            fit.chosen[numbers] = features.first[parent]
            numbers += 1
    if numbers == len(parents) or len(parents) == 1:
        return -math.inf
    fit.chosen[numbers] = features.first[child]
    stratify(data.categories, strata, parents, NO_VARIABLE)
    cells, side, rows = strata.status[CELLS], numbers + 2, features.sample.shape[1]
    if cells * (side - 1) * ROWS_PER_SLOPE > rows or cells * side * side > len(fit.moments):
        return -math.inf
    number_rows(strata)
    moments, stride = fit.moments[: cells * side * side], -(-data.rows // rows)
    moments[:] = 0
    for i in range(numbers + 1):  # each cell's products of 1, the numeric parents and the child
        left = features.sample[fit.chosen[i]]
        for j in range(i + 1):
            right, sums = features.sample[fit.chosen[j]], moments[(i + 1) * side + j + 1 :]
            for row in range(rows):
                start = np.uint64(strata.cell_of_row[np.uint64(row * stride)] * side * side)
                sums[start] += left[row] * right[row]
                if i == j:
                    moments[start + np.uint64((i + 1) * side)] += left[row]
                    moments[start] += i == 0
    squares = 0.0
    for cell in range(cells):
        squares += _residual_squares(moments[cell * side * side :], side)
    # A fit to a sample of the rows flatters each slope by more than a fit to all would.
    price = (math.log(data.rows) + data.rows / rows - 1) / 2
    return -data.rows * math.log(max(squares / rows, TINY_VARIANCE)) / 2 - (cells * (side - 1) - 1) * price


@bare_kernel
def _residual_squares(moments: Floats, side: int) -> float:
    """Eliminates all but the last variable from a lower triangle of products."""
    for pivot in range(side - 1):
        size = moments[pivot * side + pivot]
        for i in range(pivot + 1, side if size > 1e-6 * moments[0] else 0):
            for j in range(pivot + 1, i + 1):
                moments[i * side + j] -= moments[i * side + pivot] * moments[j * side + pivot] / size
    return max(moments[side * side - 1], 0.0)
