"""One partition to stand for many draws: the one with the least mean distance to them.

The search reallocates rows greedily from several starts, then tries to dissolve each cluster, after Dahl,
Johnson and Müller's SALSO. It keeps the contingency table against each draw, never a rows-by-rows matrix.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats, Integers
from orienteer.compiled import as_int, bare_kernel
from orienteer.errors import InputError
from orienteer.partitions.lattice import block_count
from orienteer.partitions.metrics import INCREMENTAL_METRICS, label_distances, term_growth
from orienteer.partitions.notation import Labels, Partition, Written, canonical, partition, stacked
from orienteer.progress import Progress, unwatched
from orienteer.tables.names import require_known
from orienteer.threads import parallel_map

MAX_TABLE_CELLS = 50_000_000
_OUT, _BEST = -1, -2
_MOST_PASSES = 30
_LEAST_SAMPLE, _SAMPLE_LABELS = 32, 64_000
_THOROUGH_LABELS = 2_000_000
_CLOSE_CALLS = 200
_FIXED_POINT = 2**20
"""Costs are whole numbers, so that their sums are exact and rounding cannot make the search cycle."""


def point_estimate(draws: Sequence[Written] | NDArray[Any], metric: str = "vi", seed: int = 0) -> Partition:
    """The partition that is nearest to `draws` on average, with no more blocks than the finest of them.

    Args:
        draws: Partitions of the same items, in a list or as a matrix with labels in each row.
        metric: `vi` or `binder`.
        seed: Of the search's random starts.

    Raises:
        InputError: There are no draws or too many, their items differ, or the metric is unknown.

    Example:
        >>> point_estimate(["12|34", "12|34", "1|234"])
        Partition('12|34')
    """
    require_known(metric, INCREMENTAL_METRICS, "metric", "metric for a point estimate")
    if not len(draws):
        raise InputError("draws must hold at least one partition.", "draws")
    first = partition(draws[0], "draws[0]")
    return Partition(first.items, least_loss(stacked(draws, first, "draws"), metric, seed))


def least_loss(draws: Labels, metric: str, seed: int, progress: Progress = unwatched) -> Labels:
    """Samples of the draws are enough to find candidates. All the draws then polish the best, and choose."""
    count, n = draws.shape
    sampled = min(count, max(_LEAST_SAMPLE, _SAMPLE_LABELS // n))
    starts = int(np.clip(8 * _SAMPLE_LABELS // (sampled * n), 4, 16))
    thorough = draws.size <= _THOROUGH_LABELS
    whole = _Draws(draws, metric)

    def scored(search: _Search) -> tuple[float, Labels]:
        labels = canonical(search.labels)
        return label_distances(labels, draws, metric).sum(), labels

    def candidate(index: int) -> tuple[float, Labels]:
        random = np.random.default_rng([seed, index])
        sample = draws[random.permutation(count)[:sampled]]
        start = _BEST if index % 4 == 3 else canonical(sample[0])
        search = _Search(_Draws(sample, metric), random.permutation(n), start)
        search.descend(dissolving=True)
        return scored(search)

    def polished(start: Labels) -> tuple[float, Labels]:
        search = _Search(whole, np.arange(n), start)
        search.descend(dissolving=False)
        if thorough:
            search.tip_close_calls()
        return scored(search)

    found = []
    for first in range(0, starts, 4):
        progress(0.7 * first / starts)
        found += parallel_map(candidate, range(first, min(first + 4, starts)))
    progress(0.7)
    best = [labels for _, labels in sorted(dict(found).items())][: 4 if thorough else 1]
    return min(parallel_map(polished, best), key=lambda outcome: outcome[0])[1]


class _Draws:
    def __init__(self, draws: Labels, metric: str) -> None:
        count, n = draws.shape
        widths = draws.max(axis=1) + 1
        self.most_clusters = max(map(block_count, draws))
        self.shape = int(widths.sum()), -(-self.most_clusters // 4) * 4
        if self.shape[0] * self.shape[1] > MAX_TABLE_CELLS:
            message = f"Draws times blocks squared must stay under {MAX_TABLE_CELLS:,}. Use fewer draws."
            raise InputError(message, "draws")
        # Each row's block in each draw, numbered across the draws.
        self.cells = np.empty((n, count), np.uint32)
        np.add(draws.T, np.cumsum(widths, dtype=np.int32) - widths, out=self.cells, casting="unsafe")
        self.growth = np.rint(term_growth(n, metric) * (_FIXED_POINT if metric == "vi" else 1))


class _Search:
    def __init__(self, draws: _Draws, order: Integers, start: int | Labels) -> None:
        self.draws, self.order = draws, order
        self.counts, self.sizes = np.zeros(draws.shape, np.uint32), np.zeros(draws.most_clusters, np.int64)
        self.labels = np.full(len(order), _OUT, np.int32)
        # How much worse each row's next best cluster is, and which that is.
        self.runners_up = np.zeros((len(order), 2))
        self.shared = np.zeros(draws.shape[1])
        self._move(order if isinstance(start, int) else np.arange(len(order)), start)

    def descend(self, dissolving: bool) -> None:
        for _ in range(_MOST_PASSES):
            if self._move(self.order, _BEST) == 0 and not (dissolving and self._dissolve_clusters()):
                return

    def tip_close_calls(self) -> None:
        """Rows that nearly prefer one other cluster may gain by going together, though none does alone."""
        for _ in range(_MOST_PASSES):
            margins, rivals = self.runners_up.T.copy()
            closest = np.argsort(margins, kind="stable")[: min(_CLOSE_CALLS, np.isfinite(margins).sum())]
            groups = defaultdict(list)
            for row in closest:
                groups[self.labels[row], int(rivals[row])].append(row)
            gains = [self._tip(np.array(rows), rival) for (_, rival), rows in groups.items()]
            if not any(gains):
                return
            self.descend(dissolving=False)

    def _tip(self, rows: Integers, rival: int) -> bool:
        """Move as many of the first rows to `rival` as lowers the loss most."""
        before = self.labels[rows]
        changes = np.cumsum([0, *(self._move(row, rival) for row in rows[:, None])])
        moved = changes.argmin()
        self._move(rows[moved:], before[moved:])
        return bool(moved)

    def _dissolve_clusters(self) -> bool:
        """Place each cluster's rows anew, which can merge or split where no single row would move."""
        improved = False
        for cluster in np.flatnonzero(self.sizes).tolist():
            rows = self.order[self.labels[self.order] == cluster]
            change = self._move(rows, _OUT) + self._move(rows, _BEST)
            improved |= change < 0
            if change > 0:
                self._move(rows, cluster)
        return improved

    def _move(self, rows: Integers, to: int | Labels) -> float:
        """Move rows in turn to a cluster, _OUT or their _BEST one. Returns the change in loss."""
        targets, draws = np.full(len(rows), to, np.int32), self.draws
        return _move(
            draws.cells,
            draws.growth,
            self.counts,
            self.sizes,
            self.labels,
            self.runners_up,
            rows,
            targets,
            self.shared,
        )


@bare_kernel
def _move(
    cells: NDArray[np.uint32],
    growth: Floats,
    counts: NDArray[np.uint32],
    sizes: Integers,
    labels: Labels,
    runners_up: Floats,
    rows: Integers,
    targets: Labels,
    shared: Floats,
) -> float:
    draws, change = cells.shape[1], 0.0
    for place in range(len(rows)):
        row, target, old = rows[place], as_int(targets[place]), as_int(labels[rows[place]])
        new, least, rival, second = old, np.inf, old, np.inf
        if old != _OUT:
            total = 0.0
            for draw in range(draws):
                total += growth[np.uint32(counts[cells[row, draw], old] - 1)]
            least = draws * growth[sizes[old] - 1] - 2 * total
            change -= least
        if target != _BEST and target != old:
            new, least = target, 0.0 if target == _OUT else np.inf
        # Four sums at once share a look-up, and none waits for its own last addition.
        for first in range(0, len(sizes), 4):
            a = b = c = d = 0.0
            wanted = first <= target < first + 4
            for cluster in range(first, min(first + 4, len(sizes))):
                wanted |= target == _BEST and sizes[cluster] > 0
            for draw in range(draws if wanted else 0):
                cell = cells[row, draw]
                a += growth[counts[cell, first]]
                b += growth[counts[cell, first + 1]]
                c += growth[counts[cell, first + 2]]
                d += growth[counts[cell, first + 3]]
            shared[first], shared[first + 1], shared[first + 2], shared[first + 3] = a, b, c, d
        for cluster in range(len(sizes)):
            cost = draws * growth[sizes[cluster]] - 2 * shared[cluster]
            if cluster != old and target in (_BEST, cluster):
                if cost < least:
                    new, least, cluster, cost = cluster, cost, new, least
                if cost < second:
                    rival, second = cluster, cost
        runners_up[row, 0], runners_up[row, 1] = second - least, rival
        change += least
        if new != old:
            labels[row] = new
            for cluster, step in ((old, -1), (new, 1)):
                if cluster != _OUT:
                    sizes[cluster] += step
                    for draw in range(draws):
                        counts[cells[row, draw], cluster] += step
    return change
