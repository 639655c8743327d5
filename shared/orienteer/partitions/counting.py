"""Counts and lists the partitions of N items (section 2 of the paper)."""

from functools import cache, lru_cache

import numpy as np

from orienteer.arrays import Integers
from orienteer.compiled import bare_kernel
from orienteer.errors import InputError
from orienteer.partitions.notation import Labels, Partition, numbered

MAX_COUNTED = 1000
MAX_ENUMERATED = 12


def stirling_numbers(n: int) -> tuple[int, ...]:
    """How many partitions of `n` items have 0, 1, ..., n blocks: the Stirling numbers of the second kind.

    Args:
        n: The number of items, from 0 to 1,000.

    Raises:
        InputError: `n` is out of range.

    Example:
        >>> stirling_numbers(4)
        (0, 1, 7, 6, 1)
    """
    if not 0 <= n <= MAX_COUNTED:
        raise InputError(f"n must be between 0 and {MAX_COUNTED:,}.", "n")
    return _stirling_row(n)


@lru_cache(maxsize=16)
def _stirling_row(n: int) -> tuple[int, ...]:
    row = [1]
    for _ in range(n):  # the next item joins one of k blocks, or opens the k-th
        row = [k * same + fewer for k, (same, fewer) in enumerate(zip([*row, 0], [0, *row], strict=True))]
    return tuple(row)


def bell(n: int) -> int:
    """How many partitions `n` items have.

    Args:
        n: The number of items, from 0 to 1,000.

    Raises:
        InputError: `n` is out of range.

    Example:
        >>> bell(4)
        15
    """
    return sum(stirling_numbers(n))


def require_enumerable(n: int, field: str, instead: str) -> None:
    """Refuse too many items. `instead` says what sampling can give the caller."""
    if n > MAX_ENUMERATED:
        raise InputError(
            f"{n:,} items are too many to enumerate: the limit is {MAX_ENUMERATED} items "
            f"({bell(MAX_ENUMERATED):,} partitions). Sample instead: {instead}.",
            field,
        )


def enumerate_partitions(n: int, offset: int = 0, limit: int | None = None) -> list[Partition]:
    """The partitions of 1 to `n`, or a page of them, from the single block to all singletons.

    Args:
        n: The number of items, from 1 to 12.
        offset, limit: How many to skip, and the most to give.

    Raises:
        InputError: `n` is out of range, or `offset` or `limit` is negative.

    Example:
        >>> enumerate_partitions(3, limit=2)
        [Partition('123'), Partition('12|3')]
    """
    if n < 1:
        raise InputError("n must be at least 1.", "n")
    require_enumerable(n, "n", "ask for draws from the prior with a uniform baseline and psi 0")
    indices = np.array(page(range(bell(n)), offset, limit), np.int64)
    return [Partition(numbered(n), labels) for labels in labels_at(n, indices)]


def page(whole: range, offset: int, limit: int | None) -> range:
    for field, value in (("offset", offset), ("limit", limit or 0)):
        if value < 0:
            raise InputError(f"{field} must not be negative.", field)
    return whole[offset:][:limit]


def labels_at(n: int, indices: Integers) -> Labels:
    """The partitions at these places in the lexicographic order of their labels, one in each row."""
    labels = np.empty((len(indices), n), np.int32)
    _unrank(indices, _completions(), labels)
    return labels


@cache
def _completions() -> Integers:
    """[items left, blocks so far] -> the number of ways to finish."""
    ways = np.ones((MAX_ENUMERATED, MAX_ENUMERATED + 2), np.int64)
    for left in range(1, MAX_ENUMERATED):
        ways[left, :-1] = np.arange(MAX_ENUMERATED + 1) * ways[left - 1, :-1] + ways[left - 1, 1:]
    return ways


@bare_kernel
def _unrank(indices: Integers, completions: Integers, labels: Labels) -> None:
    n = labels.shape[1]
    for row in range(len(indices)):
        rest, blocks = indices[row], 0
        for item in range(n):
            each, label = completions[n - 1 - item, blocks], 0
            while label < blocks and rest >= each:
                rest -= each
                label += 1
            labels[row, item] = label
            blocks += label == blocks
