"""How firmly the draws hold each row in its cluster.

A draw votes for a row to be in the cluster that supplies most of the row's block in that draw.
"""

import numpy as np

from orienteer.arrays import Floats
from orienteer.partitions.notation import Labels, canonical

_STRAY_SHARE = 0.02


def certainties(estimate: Labels, draws: Labels) -> Floats:
    """Each row's share of the votes for its own cluster."""
    votes = (_votes(estimate, draw)[draw] == estimate for draw in draws)
    return sum(votes, np.zeros(len(estimate))) / len(draws)


def without_strays(estimate: Labels, draws: Labels) -> Labels:
    """Dissolve the tiny clusters that most draws lack, and put their rows where the votes go.

    The least loss often leaves a row on its own when it is torn between clusters. A low certainty says more.
    """
    sizes = np.bincount(estimate)
    doubted = np.bincount(estimate, certainties(estimate, draws)) < sizes / 2
    stray = (doubted & (sizes <= max(1, _STRAY_SHARE * len(estimate))))[estimate]
    if stray.all() or not stray.any():
        return estimate
    tally = np.zeros((stray.sum(), len(sizes) + 1), np.int32)  # the last column takes the abstentions
    for draw in draws:
        tally[np.arange(len(tally)), _votes(estimate[~stray], draw[~stray], draw.max() + 1)[draw[stray]]] += 1
    labels = estimate.copy()
    labels[stray] = np.where(tally[:, :-1].any(axis=1), tally[:, :-1].argmax(axis=1), estimate[stray])
    return canonical(labels)


def _votes(estimate: Labels, draw: Labels, blocks: int = 0) -> Labels:
    """The cluster that each block of the draw votes for, or -1 if it has no rows."""
    clusters, blocks = int(estimate.max()) + 1, blocks or int(draw.max()) + 1
    table = np.bincount(draw * clusters + estimate, minlength=blocks * clusters).reshape(blocks, clusters)
    return np.where(table.any(axis=1), table.argmax(axis=1), -1).astype(np.int32)
