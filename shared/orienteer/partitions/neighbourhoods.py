"""Distance neighbourhoods (section 4 of the paper): the partitions, in shells around a base partition."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from orienteer.arrays import Integers
from orienteer.errors import InputError
from orienteer.partitions.counting import bell, labels_at, page, require_enumerable
from orienteer.partitions.metrics import label_distances
from orienteer.partitions.notation import Labels, Partition, Written, canonical, partition
from orienteer.threads import parallel_map

TOLERANCE = 1e-9
"""Distances that differ by less are one distance, reached by different sums."""

_CHUNK = 100_000


class Neighbourhoods:
    """Shell 0 is the base itself, shell 1 holds the nearest partitions, and so on outwards.

    Args:
        base: A partition of at most 12 items.
        metric: `vi` (bits), `rank` (splits and merges) or `binder` (pairs).

    Raises:
        InputError: The base is no partition or has too many items, or the metric is unknown.

    Example:
        >>> around = Neighbourhoods("1|234", "rank")
        >>> around.radii.tolist(), around.sizes.tolist()
        ([0, 1, 2, 3], [1, 4, 7, 3])
    """

    def __init__(self, base: Written, metric: str = "vi") -> None:
        self.base = partition(base, "base")
        labels = canonical(self.base.labels)
        require_enumerable(
            len(labels),
            "base",
            "the distance distribution of a uniform prior with psi 0 gives the shells' shares",
        )
        every = for_every_partition(len(labels), lambda others: label_distances(labels, others, metric))
        self.radii, self.shell_of = grouped(every)
        self.sizes = np.bincount(self.shell_of)

    def members(self, shell: int, offset: int = 0, limit: int | None = None) -> list[Partition]:
        """The partitions in a shell, or a page of them.

        Args:
            shell: Its place in `radii`.
            offset, limit: How many to skip, and the most to give.

        Raises:
            InputError: There is no such shell, or `offset` or `limit` is negative.

        Example:
            >>> Neighbourhoods("1|234").members(2)
            [Partition('1234')]
        """
        if not 0 <= shell < len(self.radii):
            raise InputError(f"There is no shell {shell}: they run from 0 to {len(self.radii) - 1}.", "shell")
        indices = np.flatnonzero(self.shell_of == shell)
        return self.at(indices[page(range(len(indices)), offset, limit)])

    def at(self, indices: Integers) -> list[Partition]:
        """The partitions at these places of `shell_of`."""
        return [Partition(self.base.items, labels) for labels in labels_at(len(self.base.items), indices)]


def for_every_partition(n: int, measure: Callable[[Labels], NDArray[Any]]) -> NDArray[Any]:
    """`measure` of each partition of `n` items, without ever holding them all."""
    total = bell(n)

    def chunk(start: int) -> NDArray[Any]:
        return measure(labels_at(n, np.arange(start, min(start + _CHUNK, total))))

    return np.concatenate(parallel_map(chunk, range(0, total, _CHUNK)))


def grouped(distances: NDArray[Any]) -> tuple[NDArray[Any], Labels]:
    """The distinct distances in rising order, and the place of each distance among them."""
    codes, distinct = pd.factorize(distances, sort=True, size_hint=1024)
    opens_shell = np.diff(distinct, prepend=-1) > TOLERANCE
    return distinct[opens_shell], (np.cumsum(opens_shell, dtype=np.int32) - 1)[codes]
