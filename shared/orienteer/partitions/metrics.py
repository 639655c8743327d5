"""Distances between partitions (section 3 of the paper).

Each is the lightest path in the Hasse diagram, where an edge weighs the change in some lattice function:

- `vi`, the variation of information in bits, from the entropy;
- `rank`, the number of splits and merges, from the number of items less the number of blocks;
- `binder`, the number of pairs that are together in just one of the two, from the pairs that are together.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats, Integers
from orienteer.compiled import as_int, bare_kernel
from orienteer.errors import InputError
from orienteer.partitions.lattice import join, link_blocks, meet
from orienteer.partitions.notation import (
    Labels,
    Partition,
    Written,
    aligned,
    is_label_array,
    partition,
    stacked,
)
from orienteer.tables.names import require_known

METRICS = ("vi", "rank", "binder")
INCREMENTAL_METRICS = ("vi", "binder")
"""Those whose change, when one item moves, follows from the sizes of a few blocks."""


def distance(a: Written, b: Written, metric: str = "vi") -> float:
    """The distance between two partitions of the same items.

    Args:
        a, b: Partitions of the same items, as labels, as blocks or as text like `1|234`.
        metric: `vi` (bits), `rank` (splits and merges) or `binder` (pairs).

    Raises:
        InputError: One is no partition, their items differ, or the metric is unknown.

    Example:
        >>> distance("12|34", "13|24", "rank")
        2
    """
    if is_label_array(a) and is_label_array(b) and len(a) == len(b):  # a copy would cost more than the count
        left, right = (np.ascontiguousarray(labels, np.int64) for labels in (a, b))
        return label_distances(cast(Labels, left), cast(Labels, right[None]), metric)[0].item()
    first = partition(a, "a")
    return label_distances(first.labels, aligned(b, first, "b")[None], metric)[0].item()


def distances(base: Written, others: Sequence[Written] | NDArray[Any], metric: str = "vi") -> NDArray[Any]:
    """The distance from `base` to each of `others`, which may be a matrix with labels in each row.

    Args:
        base: A partition, as labels, as blocks or as text like `1|234`.
        others: Partitions of the same items.
        metric: `vi` (bits), `rank` (splits and merges) or `binder` (pairs).

    Raises:
        InputError: One is no partition, their items differ, or the metric is unknown.

    Example:
        >>> distances("1|234", ["1234", "1|2|34"], "binder").tolist()
        [3, 2]
    """
    first = partition(base, "base")
    return label_distances(first.labels, stacked(others, first, "others"), metric)


def distance_matrix(partitions: Sequence[Written] | NDArray[Any], metric: str = "vi") -> NDArray[Any]:
    """The distance between every two of `partitions`.

    Args:
        partitions: Of the same items, in a list or as a matrix with labels in each row.
        metric: `vi` (bits), `rank` (splits and merges) or `binder` (pairs).

    Raises:
        InputError: There is none, one is no partition, their items differ, or the metric is unknown.

    Example:
        >>> distance_matrix(["1|23", "123"], "binder").tolist()
        [[0, 2], [2, 0]]
    """
    if not len(partitions):
        raise InputError("partitions must hold at least one partition.", "partitions")
    labels = stacked(partitions, partition(partitions[0], "partitions[0]"), "partitions")
    later = [label_distances(row, labels[index + 1 :], metric) for index, row in enumerate(labels)]
    matrix = np.zeros((len(labels), len(labels)), later[0].dtype)
    matrix[np.triu_indices(len(labels), 1)] = np.concatenate(later)
    return matrix + matrix.T


def lattice_distance(
    a: Written,
    b: Written,
    function: Callable[[Partition], float],
    order: Literal["preserving", "reversing"],
    modularity: Literal["supermodular", "submodular"],
) -> float:
    """Proposition 1: the lightest path from `a` to `b`, where an edge weighs the change in `function`.

    `function` must be strictly monotone as `order` says, and have that `modularity`, on the whole lattice.
    Only the four partitions involved can be checked; where they contradict the claim, it is refused.

    Args:
        a, b: Partitions of the same items, as labels, as blocks or as text like `1|234`.
        function: Gives a number for a `Partition`.
        order: Whether it rises (`preserving`) or falls (`reversing`) as blocks merge.
        modularity: `supermodular` or `submodular`.

    Raises:
        InputError: The partitions do not match, or they contradict `order` or `modularity`.

    Example:
        >>> lattice_distance("12|34", "13|24", lambda c: len(c.blocks), "reversing", "supermodular")
        2
    """
    require_known(order, ("preserving", "reversing"), "order", "order")
    require_known(modularity, ("supermodular", "submodular"), "modularity", "modularity")
    ends = function(partition(a, "a")), function(partition(b, "b"))
    lower, upper = function(meet(a, b)), function(join(a, b))
    least, most = (lower, upper) if order == "preserving" else (upper, lower)
    slack = 1e-9 * max(abs(least), abs(most))
    if min(ends) < least - slack or max(ends) > most + slack:
        raise InputError(f"The function is not order-{order} on these partitions.", "order")
    down, up = sum(ends) - 2 * least, 2 * most - sum(ends)
    claimed, other = (down, up) if modularity == "supermodular" else (up, down)
    if claimed > other + slack:
        raise InputError(f"The function is not {modularity} on these partitions.", "modularity")
    return claimed


def label_distances(base: Labels, others: Labels, metric: str) -> NDArray[Any]:
    """The distance from `base` to each row of `others`: floats for VI, integers for the rest."""
    require_known(metric, METRICS, "metric", "metric")
    n, height, width = len(base), int(base.max()) + 1, int(others.max(initial=0)) + 1
    if metric == "rank":
        steps = np.empty(len(others), np.int64)
        roots, used = np.empty((2, height + width), np.int32)
        _rank_distances(base, others, height, roots, used, steps)
        return steps
    totals = np.zeros(len(others))
    if height * width <= 2 * n:
        _by_table(base, others, metric == "binder", np.empty((height, width), np.int32), totals)
    else:
        order = np.argsort(base, kind="stable")
        _by_block(
            order, np.bincount(base), others, metric == "binder", np.zeros((2, width), np.int32), totals
        )
    if metric == "binder":
        return totals.astype(np.int64)
    return np.where(totals < 1, 0, totals / n)  # the nearest two partitions total 2; less is rounding


def term_growth(n: int, metric: str) -> Floats:
    """How much the term of a block of 0 to `n` items grows when it gains one."""
    if metric == "binder":
        return np.arange(n + 1.0)
    sizes = np.arange(n + 2)
    return np.diff(sizes * np.log2(np.maximum(sizes, 1)))


@bare_kernel
def _block_term(size: int, binder: bool) -> float:
    """A block's term in Binder's distance or in N times VI.

    Each is the sum of the terms of both partitions, less twice those of their meet.
    """
    if size < 2:
        return 0.0
    return size * (size - 1) / 2 if binder else size * math.log2(size)


@bare_kernel
def _by_table(base: Labels, others: Labels, binder: bool, table: Labels, totals: Floats) -> None:
    """Few blocks: count the contingency table."""
    height, width = table.shape
    for row in range(len(others)):
        table[:] = 0
        for item in range(len(base)):
            table[np.uint32(base[item]), np.uint32(others[row, item])] += 1
        for i in range(height):
            size = 0
            for j in range(width):
                size += table[i, j]
                totals[row] -= 2 * _block_term(as_int(table[i, j]), binder)
            totals[row] += _block_term(size, binder)
        for j in range(width):
            size = 0
            for i in range(height):
                size += table[i, j]
            totals[row] += _block_term(size, binder)


@bare_kernel
def _by_block(
    order: Integers,
    sizes: Integers,
    others: Labels,
    binder: bool,
    counts: Labels,
    totals: Floats,
) -> None:
    """Many blocks: count one row of the table at a time, so that time and memory stay linear."""
    own = 0.0
    for size in sizes:
        own += _block_term(size, binder)
    for row in range(len(others)):
        total, start = own, 0
        for size in sizes:
            for place in range(start, start + size):
                counts[0, others[row, order[place]]] += 1
            for place in range(start, start + size):
                label = others[row, order[place]]
                total -= 2 * _block_term(as_int(counts[0, label]), binder)
                counts[1, label] += counts[0, label]
                counts[0, label] = 0
            start += size
        for label in range(counts.shape[1]):
            total += _block_term(as_int(counts[1, label]), binder)
            counts[1, label] = 0
        totals[row] = total


@bare_kernel
def _rank_distances(
    base: Labels, others: Labels, height: int, roots: Labels, used: Labels, steps: Integers
) -> None:
    """The blocks of both partitions, less twice those of their join."""
    for row in range(len(others)):
        used[:] = 0
        for item in range(len(base)):
            used[base[item]] = used[height + others[row, item]] = 1
        steps[row] = 2 * link_blocks(base, others[row], height, roots)
        for flag in used:
            steps[row] -= flag
