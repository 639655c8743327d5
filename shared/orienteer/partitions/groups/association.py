"""Whether a table says anything of some labels, and which of its columns do."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from orienteer.arrays import Floats, Integers
from orienteer.partitions.groups.encoding import Rows
from orienteer.partitions.notation import Labels
from orienteer.tables.table import Column

_SHUFFLES = 500
_SURE_SCORE = 3.2


def coarse_codes(columns: Sequence[Column], rows: Rows) -> list[Integers]:
    """Each column's states, or its quarters. A missing cell is one more state."""
    coded = []
    for column in columns:
        cells = column.values[rows]
        if column.kind == "numeric":
            cells = np.ceil(4 * pd.Series(cells).rank(pct=True).to_numpy())
        coded.append(np.unique(cells, return_inverse=True)[1])
    return coded


def associations(codes: Sequence[Integers], labels: Labels) -> Floats:
    """Each column's chi-square against the labels, as a normal score (Wilson and Hilferty)."""
    labels = np.unique(labels, return_inverse=True)[1].astype(np.int32)
    groups, scores = int(labels.max()) + 1, np.zeros(len(codes))
    for at, column in enumerate(codes):
        table = np.bincount(column * groups + labels, minlength=(column.max() + 1) * groups).reshape(
            -1, groups
        )
        expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / len(labels)
        if freedom := (len(table) - 1) * (groups - 1):
            ratio, variance = ((table - expected) ** 2 / expected).sum() / freedom, 2 / (9 * freedom)
            scores[at] = (np.cbrt(ratio) - 1 + variance) / np.sqrt(variance)
    return scores


def beats_shuffles(codes: Sequence[Integers], labels: Labels, random: np.random.Generator) -> bool:
    """Whether the columns go with the labels better than with each of many shuffles of them."""

    def strength(some: Labels) -> float:
        return float((associations(codes, some).clip(min=0) ** 3).sum())  # one strong column, or several fair

    found = strength(labels)
    return all(strength(random.permutation(labels)) < found for _ in range(_SHUFFLES))


def foretold(scores: Floats, labels: Labels) -> float:
    """How well held-out [row, group] scores agree with the labels, as a normal score."""
    centred = scores - scores.mean(axis=0)
    shares = np.bincount(labels, minlength=scores.shape[1]) / len(labels)
    centred -= (centred @ shares)[:, None]
    # Each row helps to score the others, so a pair of rows counts twice.
    variance = 2 * (centred**2 @ shares).sum()
    return float(centred[np.arange(len(labels)), labels].sum() / np.sqrt(variance or 1))


def is_foretold(scores: Floats, labels: Labels) -> bool:
    return foretold(scores, labels) > _SURE_SCORE
