"""What a cluster's rows say about the next one, with the cluster's parameters integrated out.

Numeric columns are normal within a cluster, with a normal-inverse-Wishart prior, so the next row follows a
Student t. Only columns of one group may be correlated, which keeps the cost linear in a table's width.
A categorical column has a Dirichlet prior around its overall shares. A missing cell is integrated out of its
own row's score; a numeric one is then drawn afresh, because the cluster's scatter needs whole rows.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats, Integers, Mask
from orienteer.compiled import Record, bare_kernel, borrowing_kernel
from orienteer.tables.table import MISSING

MEAN_WEIGHT = 0.1
"""How many rows the prior on a cluster's mean is worth."""
SPREAD_WEIGHT = 8
"""How many rows the prior on a cluster's covariance is worth."""
SHARE_WEIGHT = 2.0
"""How many rows the prior on a categorical column's shares is worth."""
USUAL_SPREAD = 0.3
"""The prior median of a column's variance within clusters, as a share of its whole variance."""
LEAST_SPREAD = 1e-3


class Rows(Record):
    numbers: Floats
    """[row, numeric column], standardised. A missing cell holds its latest draw."""
    absent: Mask
    incomplete: Mask
    """Whether each row lacks a number."""
    groups: Integers
    """Where each group of numeric columns starts, and where the last one ends."""
    codes: NDArray[np.uint8]
    """[row, categorical column]"""
    offsets: Integers
    """Where each categorical column's states start in `shares`."""
    shares: Floats
    half_log_gamma: Floats
    """log Gamma(x / 2), looked up, like the next two, because it is needed for every row and cluster."""
    shrinks: Floats
    """By a cluster's size: how the doubt about its mean scales a squared distance."""
    log_widths: Floats


class Clusters(Record):
    """Each array but the last three is indexed by a cluster's slot first."""

    sizes: Integers
    means: Floats
    precisions: Floats
    """[slot, column, column within its group]: the inverse of the prior's scale plus the rows' scatter."""
    log_determinants: Floats
    """[slot, group], of that scale."""
    counts: Floats
    """[slot, state], with the prior's weight."""
    totals: Floats
    """[slot, categorical column], likewise."""
    spreads: Floats
    """Each numeric column's usual variance within a cluster, which all clusters share and learn."""
    work: Floats
    """Scratch space: rows for a deviation, its product with a precision, and a Cholesky factor."""
    gaps: Integers
    """Scratch space: the missing columns of one group."""


def make_rows(numbers: Floats, widths: Sequence[int], codes: NDArray[np.uint8]) -> Rows:
    """`numbers` has NaN in its missing cells, and its columns in groups of these `widths`."""
    tallies = [np.bincount(column[column != MISSING]) for column in codes.T]
    absent = np.isnan(numbers)
    halves = np.arange(1, len(numbers) + SPREAD_WEIGHT + max(widths, default=0) + 3) / 2
    weights = MEAN_WEIGHT + np.arange(len(numbers) + 1)
    shrinks = weights / (weights + 1)
    return Rows(
        numbers=np.ascontiguousarray(np.where(absent, 0, numbers)),
        absent=np.ascontiguousarray(absent),
        incomplete=absent.sum(axis=1) > 0,
        groups=np.cumsum([0, *widths]),
        codes=np.ascontiguousarray(codes),
        offsets=np.cumsum([0, *map(len, tallies)]),
        shares=np.concatenate([[], *(tally / tally.sum() for tally in tallies)]),
        half_log_gamma=np.array([np.inf, *map(math.lgamma, halves.tolist())]),
        shrinks=shrinks,
        log_widths=np.log(shrinks / math.pi),
    )


def first_rows(rows: Rows, count: int) -> Rows:
    cut = slice(count)
    return replace(
        rows,
        numbers=rows.numbers[cut],
        absent=rows.absent[cut],
        incomplete=rows.incomplete[cut],
        codes=rows.codes[cut],
    )


def blank_rows(count: int) -> Rows:
    """Rows with no columns, so that the posterior is the prior."""
    return make_rows(np.empty((count, 0)), [], np.empty((count, 0), np.uint8))


def make_clusters(rows: Rows, slots: int) -> Clusters:
    columns, widest = rows.numbers.shape[1], int(np.diff(rows.groups).max(initial=0))
    return Clusters(
        sizes=np.zeros(slots, np.int64),
        means=np.zeros((slots, columns)),
        precisions=np.zeros((slots, columns, widest)),
        log_determinants=np.zeros((slots, len(rows.groups) - 1)),
        counts=np.zeros((slots, len(rows.shares))),
        totals=np.zeros((slots, rows.codes.shape[1])),
        spreads=np.full(columns, USUAL_SPREAD),
        work=np.zeros((widest + 2, widest)),
        gaps=np.zeros(widest, np.int64),
    )


@bare_kernel
def clear(rows: Rows, clusters: Clusters, slot: int) -> None:
    """Put a cluster back to the prior."""
    clusters.sizes[slot] = 0
    for group in range(len(rows.groups) - 1):
        start, end = rows.groups[group], rows.groups[group + 1]
        clusters.log_determinants[slot, group] = 0
        for column in range(start, end):
            scale = SPREAD_WEIGHT * clusters.spreads[column]
            clusters.log_determinants[slot, group] += math.log(scale)
            clusters.means[slot, column] = 0
            for other in range(end - start):
                clusters.precisions[slot, column, other] = (start + other == column) / scale
    for state in range(len(rows.shares)):
        clusters.counts[slot, state] = SHARE_WEIGHT * rows.shares[state]
    for column in range(rows.codes.shape[1]):
        clusters.totals[slot, column] = SHARE_WEIGHT


@borrowing_kernel
def absorb(rows: Rows, clusters: Clusters, row: int, slot: int, sign: int) -> None:
    """Add a row to a cluster (sign 1), or take it out (sign -1)."""
    weight = MEAN_WEIGHT + clusters.sizes[slot]
    step = sign / (weight + sign)
    clusters.sizes[slot] += sign
    for group in range(len(rows.groups) - 1):
        start = rows.groups[group]
        for i in range(rows.groups[group + 1] - start):
            clusters.work[0, i] = rows.numbers[row, start + i] - clusters.means[slot, start + i]
            clusters.means[slot, start + i] += step * clusters.work[0, i]
        _stretch(rows, clusters, slot, group, step * weight)
    codes, offsets, counts, totals = (
        rows.codes[row],
        rows.offsets,
        clusters.counts[slot],
        clusters.totals[slot],
    )
    for column in range(len(codes)):
        if codes[column] != MISSING:
            counts[np.uint32(offsets[column] + codes[column])] += sign
            totals[column] += sign


@borrowing_kernel
def _stretch(rows: Rows, clusters: Clusters, slot: int, group: int, weight: float) -> None:
    """Add `weight` times the outer square of the deviation in `work` to a scale (Sherman-Morrison)."""
    start, work = rows.groups[group], clusters.work
    width, precisions = rows.groups[group + 1] - start, clusters.precisions[slot, start:]
    growth = 1.0
    for i in range(width):
        product = 0.0
        for j in range(width):
            product += precisions[i, j] * work[0, j]
        work[1, i] = product
        growth += weight * product * work[0, i]
    clusters.log_determinants[slot, group] += math.log(growth)
    factor = weight / growth
    for i in range(width):
        for j in range(width):
            precisions[i, j] -= factor * (work[1, i] * work[1, j])


@borrowing_kernel
def log_predictive(rows: Rows, clusters: Clusters, row: int, slot: int, skip_missing: bool) -> float:
    """The log density of a row that is outside the cluster: of what was observed, or of it as filled in."""
    size = clusters.sizes[slot]
    shrink = rows.shrinks[size]
    total = 0.0
    for group in range(len(rows.groups) - 1):
        seen, squared, log_determinant = _mahalanobis(rows, clusters, row, slot, group, skip_missing)
        freedom = SPREAD_WEIGHT + 2 + size
        total += rows.half_log_gamma[freedom + seen] - rows.half_log_gamma[freedom]
        total += (seen * rows.log_widths[size] - log_determinant) / 2
        total -= (freedom + seen) / 2 * math.log(1 + shrink * squared)
    codes, offsets, counts, totals = (
        rows.codes[row],
        rows.offsets,
        clusters.counts[slot],
        clusters.totals[slot],
    )
    above = below = 1.0
    for column in range(len(codes)):
        if codes[column] != MISSING:
            above *= counts[np.uint32(offsets[column] + codes[column])]
            below *= totals[column]
        if column % 16 == 15 or column == len(codes) - 1:  # few logarithms, and no overflow
            total += math.log(above / below)
            above = below = 1.0
    return total


@borrowing_kernel
def _mahalanobis(
    rows: Rows, clusters: Clusters, row: int, slot: int, group: int, skip_missing: bool
) -> tuple[int, float, float]:
    """The count of a group's observed cells, their squared distance, and their scale's log determinant.

    For `fill`, it leaves in `work` the Cholesky factor L of the missing cells' precision, and L's inverse
    times the pull of the observed cells on them.
    """
    start, work, gaps = rows.groups[group], clusters.work, clusters.gaps
    width, precisions = rows.groups[group + 1] - start, clusters.precisions[slot, start:]
    numbers, absent, means = rows.numbers[row, start:], rows.absent[row, start:], clusters.means[slot, start:]
    missing, squared = 0, 0.0
    for i in range(width):
        deviation = numbers[i] - means[i]
        if skip_missing and absent[i]:
            deviation = 0.0
            gaps[missing] = i
            missing += 1
        work[0, i] = deviation
        product = precisions[i, i] * deviation / 2
        for j in range(i):
            product += precisions[i, j] * work[0, j]
        squared += 2 * product * deviation
    log_determinant = clusters.log_determinants[slot, group]
    for i in range(missing):
        pull = 0.0
        for j in range(width):
            pull += precisions[gaps[i], j] * work[0, j]
        for j in range(i + 1):
            entry = precisions[gaps[i], gaps[j]]
            for k in range(j):
                entry -= work[2 + i, k] * work[2 + j, k]
            if j < i:
                work[2 + i, j] = entry / work[2 + j, j]
                pull -= work[2 + i, j] * work[1, j]
            else:
                work[2 + i, i] = math.sqrt(entry)
                log_determinant += math.log(entry)
        work[1, i] = pull / work[2 + i, i]
        squared -= work[1, i] * work[1, i]
    return width - missing, squared, log_determinant


@bare_kernel
def fill(rows: Rows, clusters: Clusters, row: int, slot: int, random: np.random.Generator) -> None:
    """Draw a row's missing numbers, given its other cells and the cluster that it is about to join."""
    size, work = clusters.sizes[slot], clusters.work
    for group in range(len(rows.groups) - 1):
        start = rows.groups[group]
        seen, squared, _ = _mahalanobis(rows, clusters, row, slot, group, True)
        missing = rows.groups[group + 1] - start - seen
        chi_square = 2 * random.standard_gamma((SPREAD_WEIGHT + 2 + size + seen) / 2)
        scale = math.sqrt((1 + 1 / (MEAN_WEIGHT + size) + squared) / chi_square)
        for i in range(missing - 1, -1, -1):
            deviation = scale * random.standard_normal() - work[1, i]
            for j in range(i + 1, missing):
                deviation -= work[2 + j, i] * work[1, j]
            work[1, i] = deviation / work[2 + i, i]
            column = start + clusters.gaps[i]
            rows.numbers[row, column] = clusters.means[slot, column] + work[1, i]


@bare_kernel
def learn_spreads(rows: Rows, clusters: Clusters, random: np.random.Generator) -> None:
    """A Metropolis step for each column's spread, whose logarithm has a unit normal prior."""
    for group in range(len(rows.groups) - 1):
        start = rows.groups[group]
        width = rows.groups[group + 1] - start
        freedom = SPREAD_WEIGHT + width + 1
        for i in range(width):
            old, step = clusters.spreads[start + i], 0.4 * random.standard_normal()
            new, place = old * math.exp(step), math.log(old / USUAL_SPREAD)
            change = SPREAD_WEIGHT * (new - old)
            log_ratio = -step * (place + step / 2)
            for slot in range(len(clusters.sizes)):
                if clusters.sizes[slot]:
                    growth = math.log(1 + change * clusters.precisions[slot, start + i, i])
                    log_ratio += (freedom * step - (freedom + clusters.sizes[slot]) * growth) / 2
            if new >= LEAST_SPREAD and math.log(random.random()) < log_ratio:
                clusters.spreads[start + i] = new
                for j in range(width):
                    clusters.work[0, j] = i == j
                for slot in range(len(clusters.sizes)):
                    _stretch(rows, clusters, slot, group, change)
