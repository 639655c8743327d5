"""Finds the few broad clusters of a table, where no guess says what they are.

No real group is exactly normal, so the more rows a mixture sees, the more clusters it spends on the groups'
shapes, and each chain spends them differently. Here the chains first find such fine clusters on a sample of
the rows, and then merge them two at a time. Of all the partitions met on the way, the best is the one that
explains the rows best once each cluster has paid a price.
"""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from orienteer.arrays import Floats
from orienteer.partitions.baselines import Baseline
from orienteer.partitions.notation import Labels, canonical
from orienteer.partitions.sampler.chain import Chain, centered_weights
from orienteer.partitions.sampler.likelihood import LEAST_SPREAD, Rows, first_rows
from orienteer.partitions.sampler.moves import UNPLACED
from orienteer.partitions.sampler.sampling import warmed_chains
from orienteer.progress import Progress, portion
from orienteer.threads import parallel_map

SAMPLE_ROWS = 2000
_NATS_A_ROW = 0.05
"""About the most that a cluster earns by following a bend in a group's shape."""
_FEW_ROWS = 200
"""With so many rows the price is halved, since a cluster's parameters then cost about as much again."""
_MOST_SHARE = 0.15
"""Of all that clusters explain. Where that is little, faint groups are the best that the table has."""
_LEAST_EXPLAINED = 100
"""In nats. Below this, the noise in a level's evidence would make the choice."""
_APART = 4.5
"""In standard deviations."""
_SWEEPS_AFTER_A_MERGE = 3


class _Level(NamedTuple):
    clusters: int
    evidence: float
    labels: Labels
    gaps: int = 0
    """How many of the merges that lead from here to one cluster join two that a gap parts. Those are free."""


def broad_clusters(
    rows: Rows, most: int, priced: bool, chains: int, seed: int, progress: Progress
) -> Labels | None:
    """The clusters of the first rows, with the others UNPLACED. Without a price, up to `most` are used.

    None for a small table whose groups are so faint that the chains must settle their number.
    """
    sample = first_rows(rows, SAMPLE_ROWS)
    n = len(sample.numbers)
    weights = centered_weights(Baseline(), np.full(n, UNPLACED, np.int32), 0, "binder", most)
    fine = warmed_chains(sample, weights, chains, seed, portion(progress, 0, 0.7))
    levels = [level for found in parallel_map(_merged_in_turn, fine) for level in found]
    unclustered = max(level.evidence for level in levels if level.clusters == 1)
    explained = max(level.evidence for level in levels) - unclustered
    if explained < _LEAST_EXPLAINED and n == len(rows.numbers):
        return None
    price = min(_price(sample), _MOST_SHARE * explained) if priced else 0
    best = max(levels, key=lambda level: level.evidence - price * (level.clusters - level.gaps))
    return np.pad(best.labels, (0, len(rows.numbers) - n), constant_values=UNPLACED)


def _price(rows: Rows) -> float:
    """It is higher where the model takes more parts of a row as independent, since real ones seldom are."""
    n, parts = len(rows.numbers), len(rows.groups) - 1 + rows.codes.shape[1]
    return _NATS_A_ROW * math.sqrt(parts) * n * n / (n + _FEW_ROWS)


def _merged_in_turn(chain: Chain) -> list[_Level]:
    """The chain's partition, and then each coarser one. The rows find their places again after a merge."""
    levels: list[_Level] = []
    across_gap: list[bool] = []
    numbers = np.where(chain.rows.absent, 0, chain.rows.numbers)
    while True:
        labels = canonical(chain.run(1, _SWEEPS_AFTER_A_MERGE, proposals=0)[0])
        count = int(labels.max()) + 1
        # Where clusters overlap, these labels are one choice among many that are as good. Credit them all.
        levels.append(_Level(count, chain.move_to(labels) - np.log(chain.state.chances).sum(), labels))
        if count == 1:
            return [level._replace(gaps=sum(across_gap[at:])) for at, level in enumerate(levels)]
        kept, merged = _cheapest_merge(chain, labels, count)
        across_gap.append(_stand_apart(numbers[labels == kept], numbers[labels == merged]))
        chain.limit_to(count - 1)
        chain.move_to(np.where(labels == merged, kept, labels))


def _cheapest_merge(chain: Chain, labels: Labels, count: int) -> tuple[int, int]:
    members = labels == np.arange(count)[:, None]

    def as_one(first: int, second: int) -> float:
        return chain.move_to(np.where(members[first] | members[second], 0, UNPLACED))

    alone = [as_one(cluster, cluster) for cluster in range(count)]
    return max(
        combinations(range(count), 2), key=lambda pair: as_one(*pair) - alone[pair[0]] - alone[pair[1]]
    )


def _stand_apart(first: Floats, second: Floats) -> bool:
    """Whether two sizeable clusters' numbers lie far apart along the line that best tells them apart."""
    width = first.shape[1]
    if not width or min(len(first), len(second)) < 20 + 3 * width:
        return False
    deviations = np.vstack([first - first.mean(axis=0), second - second.mean(axis=0)])
    covariance = deviations.T @ deviations / len(deviations) + LEAST_SPREAD * np.eye(width)
    contrast = second.mean(axis=0) - first.mean(axis=0)
    line = np.linalg.solve(covariance, contrast)
    return bool(contrast @ line > _APART * max((first @ line).std(), (second @ line).std()))
