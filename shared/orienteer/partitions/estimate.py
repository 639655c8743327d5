"""One partition to stand for many draws: the one with the least mean distance to them.

The search reallocates rows greedily from several starts, then tries to dissolve each cluster, after Dahl,
Johnson and Müller's SALSO. It keeps the contingency table against each draw, never a rows-by-rows matrix.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orienteer.compiled import kernel
from orienteer.errors import InputError
from orienteer.partitions.metrics import INCREMENTAL_METRICS, Floats, term_growth
from orienteer.partitions.notation import Labels, Partition, Written, canonical, partition, stacked
from orienteer.progress import Progress, unwatched
from orienteer.tables.names import require_known
from orienteer.threads import parallel_map

MAX_TABLE_CELLS = 50_000_000
_OUT, _BEST = -1, -2
_MOST_PASSES = 30
_FIXED_POINT = 2**20
"""Costs are integers: their sums vectorise, and rounding cannot make the search cycle."""


def point_estimate(draws: Sequence[Written] | NDArray[Any], metric: str = "vi", seed: int = 0) -> Partition:
    """The partition that is nearest to `draws` on average, with no more blocks than the finest of them."""
    require_known(metric, INCREMENTAL_METRICS, "metric", "metric for a point estimate")
    if not len(draws):
        raise InputError("draws must hold at least one partition.", "draws")
    first = partition(draws[0], "draws[0]")
    return Partition(first.items, least_loss(stacked(draws, first, "draws"), metric, seed))


def least_loss(draws: Labels, metric: str, seed: int, progress: Progress = unwatched) -> Labels:
    count, n = draws.shape
    ends = np.cumsum(draws.max(axis=1) + 1)
    cells = np.empty((n, count), np.uint32)  # each row's block in each draw, numbered across the draws
    np.add(draws.T, np.append(0, ends[:-1]).astype(np.int32), out=cells, casting="unsafe")
    shape = int(draws.max()) + 1, int(ends[-1])
    if shape[0] * shape[1] > MAX_TABLE_CELLS:
        message = f"Draws times blocks squared must stay under {MAX_TABLE_CELLS:,}. Use fewer draws."
        raise InputError(message, "draws")
    growth = np.rint(term_growth(n, metric) * (_FIXED_POINT if metric == "vi" else 1)).astype(np.int64)
    starts = int(np.clip(4_000_000 // draws.size, 4, 16))

    def search(start: int) -> tuple[int, Labels]:
        attempt = _Search(cells, growth, shape, np.random.default_rng([seed, start]))
        if start % 4 == 3:
            attempt.move(attempt.order, _BEST)
        else:
            attempt.move(np.arange(n), draws[(2 * start + 1) * count // (2 * starts)])
        for _ in range(_MOST_PASSES):
            if attempt.move(attempt.order, _BEST) == 0 and not attempt.dissolve_clusters():
                break
        return attempt.loss, attempt.labels

    found = []
    for first in range(0, starts, 4):
        progress(first / starts)
        found += parallel_map(search, range(first, min(first + 4, starts)))
    return canonical(min(found, key=lambda outcome: outcome[0])[1])


def certainties(estimate: Labels, draws: Labels) -> Floats:
    """For each row, the share of draws that put it in a block drawn mostly from its own cluster."""
    clusters, agreed = int(estimate.max()) + 1, np.zeros(len(estimate))
    for draw in draws:
        table = np.bincount(draw * clusters + estimate, minlength=(draw.max() + 1) * clusters)
        agreed += table.reshape(-1, clusters).argmax(axis=1)[draw] == estimate
    return agreed / len(draws)


class _Search:
    def __init__(
        self,
        cells: NDArray[np.uint32],
        growth: NDArray[np.int64],
        shape: tuple[int, int],
        random: np.random.Generator,
    ) -> None:
        self.cells, self.growth = cells, growth
        self.counts, self.sizes = np.zeros(shape, np.uint32), np.zeros(shape[0], np.int64)
        self.labels = np.full(len(cells), _OUT, np.int32)
        self.order = random.permutation(len(cells))
        self.loss = 0

    def move(self, rows: NDArray[np.int64], to: int | Labels) -> int:
        """Move rows in turn to a cluster, _OUT or their _BEST one. Returns the change in loss."""
        targets = np.full(len(rows), to, np.int32)
        change = _move(self.cells, self.growth, self.counts, self.sizes, self.labels, rows, targets)
        self.loss += change
        return change

    def dissolve_clusters(self) -> bool:
        """Place each cluster's rows anew, which can merge or split where no single row would move."""
        before = self.loss
        for cluster in np.flatnonzero(self.sizes):
            rows = self.order[self.labels[self.order] == cluster]
            if self.move(rows, _OUT) + self.move(rows, _BEST) > 0:
                self.move(rows, cluster)
        return self.loss < before


@kernel
def _move(
    cells: NDArray[np.uint32],
    growth: NDArray[np.int64],
    counts: NDArray[np.uint32],
    sizes: NDArray[np.int64],
    labels: Labels,
    rows: NDArray[np.int64],
    targets: Labels,
) -> int:
    draws, change = cells.shape[1], 0
    for place in range(len(rows)):
        row, target = rows[place], targets[place]
        old, new, least = labels[row], _OUT, 0
        if old != _OUT:
            shared = 0
            for draw in range(draws):
                shared += growth[np.uint32(counts[old, cells[row, draw]] - 1)]
            new, least = old, draws * growth[sizes[old] - 1] - 2 * shared
            change -= least
        if target != _BEST:
            new, least = _OUT, 0
        for cluster in range(len(sizes)):
            if cluster == target or (target == _BEST and cluster != old):
                shared = 0
                for draw in range(draws if sizes[cluster] else 0):
                    shared += growth[counts[cluster, cells[row, draw]]]
                cost = draws * growth[sizes[cluster]] - 2 * shared
                if new == _OUT or cost < least:
                    new, least = cluster, cost
        change += least
        if new != old:
            labels[row] = new
            for cluster, step in ((np.int64(old), -1), (new, 1)):
                if cluster != _OUT:
                    sizes[cluster] += step
                    for draw in range(draws):
                        counts[cluster, cells[row, draw]] += step
    return change
