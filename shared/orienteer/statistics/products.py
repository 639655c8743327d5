"""Least squares among a few rows of cells, for kernels that run one small regression after another."""

import numpy as np

from orienteer.arrays import Floats, Singles
from orienteer.compiled import bare_kernel, summing_kernel


@summing_kernel
def total(values: Singles) -> float:
    found = np.float32(0)
    for at in range(len(values)):
        found += values[at]
    return float(found)


@summing_kernel
def fill_products(rows: Singles, count: int, products: Floats) -> None:
    """The sums of products of the first `count` rows. Two by two, so that each cell is read half as often."""
    for a in range(0, count, 2):
        for b in range(0, a + 1, 2):
            c, d = a + (a + 1 < count), b + (b + 1 < count)
            ab = ad = cb = cd = np.float32(0)
            for at in range(rows.shape[1]):
                ab += rows[a, at] * rows[b, at]
                ad += rows[a, at] * rows[d, at]
                cb += rows[c, at] * rows[b, at]
                cd += rows[c, at] * rows[d, at]
            products[a, b] = products[b, a] = ab
            products[a, d] = products[d, a] = ad
            products[c, b] = products[b, c] = cb
            products[c, d] = products[d, c] = cd


@bare_kernel
def invert_part(products: Floats, size: int, start: int, end: int) -> None:
    """Gauss-Jordan elimination, in place, of the rows from `start` to `end` among the first `size`.

    Their own block becomes its inverse. In their rows, each other column becomes its slopes on them.
    """
    for pivot in range(start, end):
        row = products[pivot]
        scale, row[pivot] = 1 / (row[pivot] if row[pivot] > 1e-150 else 1e150), 1.0
        for at in range(size):
            row[at] *= scale
        for other in range(size):
            if other != pivot:
                line = products[other]
                factor, line[pivot] = line[pivot], 0.0
                for at in range(size):
                    line[at] -= factor * row[at]
