"""The lattice of set partitions (section 2.1 of Paganin, "Domain knowledge based priors for clustering").

One partition lies below another if each of its blocks is inside a block of the other. All singletons are the
bottom, and the single block is the top.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from orienteer.compiled import as_int, bare_kernel
from orienteer.partitions.notation import Labels, Partition, Written, aligned, canonical, partition


def meet(a: Written, b: Written) -> Partition:
    """The coarsest partition below both: items are together where both have them together.

    Args:
        a, b: Partitions of the same items, as labels, as blocks or as text like `1|234`.

    Raises:
        InputError: One is no partition, or their items differ.

    Example:
        >>> meet("12|34", "1|234")
        Partition('1|2|34')
    """
    first = partition(a, "a")
    pairs = first.labels.astype(np.int64) << 32 | aligned(b, first, "b")
    return Partition(first.items, canonical(pairs))


def join(a: Written, b: Written) -> Partition:
    """The finest partition above both: items are together where a chain of shared blocks links them.

    Args:
        a, b: Partitions of the same items, as labels, as blocks or as text like `1|234`.

    Raises:
        InputError: One is no partition, or their items differ.

    Example:
        >>> join("12|3|4", "1|23|4")
        Partition('123|4')
    """
    first = partition(a, "a")
    second = aligned(b, first, "b")
    width = int(first.labels.max()) + 1
    roots = np.empty(width + int(second.max()) + 1, np.int32)
    link_blocks(first.labels, second, width, roots)
    return Partition(first.items, canonical(roots[first.labels]))


def refines(a: Written, b: Written) -> bool:
    """Whether a <= b.

    Args:
        a, b: Partitions of the same items, as labels, as blocks or as text like `1|234`.

    Raises:
        InputError: One is no partition, or their items differ.

    Example:
        >>> refines("1|2|34", "12|34")
        True
    """
    return block_count(meet(a, b).labels) == block_count(partition(a, "a").labels)


def covers(a: Written, b: Written) -> bool:
    """Whether a is b with exactly two blocks merged, so that the Hasse diagram links them.

    Args:
        a, b: Partitions of the same items, as labels, as blocks or as text like `1|234`.

    Raises:
        InputError: One is no partition, or their items differ.

    Example:
        >>> covers("12|34", "1|2|34"), covers("1234", "1|2|34")
        (True, False)
    """
    upper, lower = partition(a, "a"), partition(b, "b")
    return (
        block_count(meet(upper, lower).labels) == block_count(lower.labels) == block_count(upper.labels) + 1
    )


def upper_covers(lower: Partition) -> Iterator[Partition]:
    """Each way to merge two blocks."""
    for kept, merged in combinations(np.unique(lower.labels), 2):
        yield Partition(lower.items, np.where(lower.labels == merged, kept, lower.labels))


def block_count(labels: Labels) -> int:
    return int(np.count_nonzero(np.bincount(labels)))


@bare_kernel
def link_blocks(first: Labels, second: Labels, width: int, roots: Labels) -> int:
    """Union-find over the blocks of both partitions; those of `second` are numbered from `width`.

    Leaves each block's root in `roots`, and returns how many unions there were.
    """
    for block in range(len(roots)):
        roots[block] = block
    unions = 0
    for item in range(len(first)):
        one, other = _root(roots, as_int(first[item])), _root(roots, width + second[item])
        roots[max(one, other)] = min(one, other)
        unions += one != other
    for block in range(len(roots)):
        roots[block] = roots[roots[block]]  # a parent has the lower number, so it is settled already
    return unions


@bare_kernel
def _root(roots: Labels, block: int) -> int:
    while roots[block] != block:
        roots[block] = roots[roots[block]]
        block = roots[block]
    return block
