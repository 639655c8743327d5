"""A separate regression for each combination of a number's categorical parents: the conditional Gaussian
model."""

import math

import numpy as np
from numpy.typing import NDArray

from orienteer.compiled import bare_kernel, summing_kernel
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
    if cells * (side - 1) * ROWS_PER_SLOPE > rows or side * side > len(fit.moments):
        return -math.inf
    number_rows(strata)
    ends, places, stride = strata.groups[:, 0], scratch.terms[0], -(-data.rows // rows)
    ends[: cells + 1] = 0
    for row in range(rows):  # a counting sort, so that each cell's sums run over adjacent numbers
        cell = strata.cell_of_row[np.uint64(row * stride)]
        places[row] = ends[cell + np.uint32(1)]
        ends[cell + np.uint32(1)] += 1
    for cell in range(cells):
        ends[cell + 1] += ends[cell]
    for row in range(rows):
        places[row] += ends[strata.cell_of_row[np.uint64(row * stride)]]
    fit.lines[0, :] = 1
    for at in range(numbers + 1):
        line, values = fit.lines[at + 1], features.sample[fit.chosen[at]]
        for row in range(rows):
            line[places[row]] = values[row]
    squares = 0.0
    for cell in range(cells):
        _fill_products(fit.lines, side, int(ends[cell]), int(ends[cell + 1]), fit.moments)
        squares += _residual_squares(fit.moments, side)
    # A fit to a sample of the rows flatters each slope by more than a fit to all would.
    price = (math.log(data.rows) + data.rows / rows - 1) / 2
    return -data.rows * math.log(max(squares / rows, TINY_VARIANCE)) / 2 - (cells * (side - 1) - 1) * price


@summing_kernel
def _fill_products(lines: NDArray[np.float32], side: int, start: int, end: int, moments: Floats) -> None:
    for i in range(side):
        for j in range(i + 1):
            left, right, total = lines[i, start:end], lines[j, start:end], 0.0
            for row in range(len(left)):
                total += np.float64(left[row]) * right[row]
            moments[i * side + j] = total


@bare_kernel
def _residual_squares(moments: Floats, side: int) -> float:
    """Eliminates all but the last variable from a lower triangle of products."""
    for pivot in range(side - 1):
        size = moments[pivot * side + pivot]
        for i in range(pivot + 1, side if size > 1e-6 * moments[0] else 0):
            for j in range(pivot + 1, i + 1):
                moments[i * side + j] -= moments[i * side + pivot] * moments[j * side + pivot] / size
    return max(moments[side * side - 1], 0.0)
