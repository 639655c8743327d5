"""What became of a guess: which blocks were kept, split or joined, and which rows moved, and why."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from orienteer.arrays import Floats
from orienteer.partitions.clusters.guesses import Guess
from orienteer.partitions.clusters.profiles import figure
from orienteer.partitions.groups.encoding import Rows
from orienteer.partitions.metrics import label_distances
from orienteer.partitions.notation import Labels
from orienteer.partitions.sampler.moves import UNPLACED
from orienteer.tables.table import MISSING, Column

MOST_EXPLAINED = 1000
"""So many of the surest moves come with their reasons."""
_REASONS = 3
_LEAST_EVIDENCE = 0.3


class Fates:
    """A cluster continues the block that gave it most rows. Rows that follow their block have not moved."""

    def __init__(self, guess: Guess, labels: Labels, followed: bool) -> None:
        self.guess, self.labels, self.followed = guess, labels, followed
        self.assigned = np.flatnonzero(guess.labels != UNPLACED)
        self.table = np.zeros((len(guess.blocks), labels.max() + 1), np.int64)
        np.add.at(self.table, (guess.labels[self.assigned], labels[self.assigned]), 1)
        blocks = np.arange(len(self.table))[:, None]
        self.parents = np.where(self.table.any(axis=0) & followed, self.table.argmax(axis=0), -1)
        self.homes = blocks == self.parents
        """[block, cluster]"""
        # A block that no cluster continues was joined to the one that took nearly all of it.
        swallowed = self.table >= np.maximum(1, 0.7 * self.table.sum(axis=1, keepdims=True))
        self.homes |= swallowed & ~self.homes.any(axis=1, keepdims=True) & followed

    def continued(self, cluster: int) -> str | None:
        return self.guess.blocks[self.parents[cluster]] if self.parents[cluster] >= 0 else None

    def name(self, cluster: int) -> str | None:
        """Such as "north", "north + east" for joined blocks, or "north (2)" for a part of one."""
        parent = self.parents[cluster]
        if parent < 0:
            return None
        parts = np.flatnonzero(self.homes[parent]).tolist()
        own = self.guess.blocks[parent] + (f" ({parts.index(cluster) + 1})" if len(parts) > 1 else "")
        joined = [self.guess.blocks[b] for b in np.flatnonzero(self.homes[:, cluster]) if b != parent]
        return " + ".join([own, *joined])

    def describe(
        self, columns: Sequence[Column], certainty: Floats, keys: Sequence[str] | None, metric: str
    ) -> dict[str, Any]:
        guess, labels, assigned = self.guess, self.labels, self.assigned
        moved = assigned[~self.homes[guess.labels[assigned], labels[assigned]] & self.followed]
        moved = moved[np.argsort(-certainty[moved], kind="stable")]
        reasons = self._reasons(columns, moved[:MOST_EXPLAINED])
        return {
            "column": guess.column,
            "blocks": guess.blocks,
            "followed": self.followed,
            "unassigned": len(labels) - len(assigned),
            "distance": label_distances(guess.labels[assigned], labels[assigned][None], metric).item(),
            "table": self.table.tolist(),
            "splits": [
                {"block": block, "clusters": (np.flatnonzero(homes) + 1).tolist()}
                for block, homes in zip(guess.blocks, self.homes, strict=True)
                if homes.sum() > 1
            ],
            "joins": [
                {"blocks": [guess.blocks[block] for block in np.flatnonzero(homes)], "cluster": cluster}
                for cluster, homes in enumerate(self.homes.T, 1)
                if homes.sum() > 1
            ],
            "moved": [
                {
                    "row": row + 1,
                    "id": None if keys is None else keys[row],
                    "from": guess.blocks[guess.labels[row]],
                    "to": labels.item(row) + 1,
                    "certainty": certainty.item(row),
                    "because": reasons[place] if place < len(reasons) else [],
                }
                for place, row in enumerate(moved.tolist())
            ],
        }

    def _reasons(self, columns: Sequence[Column], rows: Rows) -> list[list[dict[str, Any]]]:
        """For each row, the cells that speak most for its cluster against the one that its block became."""
        if not len(rows):
            return []
        blocks = self.guess.labels[rows]
        origins = np.where(self.homes, self.table, -1).argmax(axis=1)[blocks]
        targets, clusters = self.labels[rows].astype(np.int64), self.table.shape[1]
        # A block that no cluster continues is described by its own rows, as one more group.
        lost = ~self.homes.any(axis=1)
        extra = self.assigned[lost[self.guess.labels[self.assigned]]]
        members = np.r_[np.arange(len(self.labels)), extra]
        groups = np.r_[self.labels, clusters + self.guess.labels[extra]]
        origins = np.where(lost[blocks], clusters + blocks, origins)
        habits = [
            (_Numbers if column.kind == "numeric" else _States)(column, members, groups) for column in columns
        ]
        evidence = np.nan_to_num([habit.fit(rows, targets) - habit.fit(rows, origins) for habit in habits]).T
        return [
            [
                {"column": columns[at].name, **habits[at].words(row, origin, target)}
                for at in np.argsort(-weights, kind="stable")[:_REASONS]
                if weights[at] >= min(_LEAST_EVIDENCE, weights.max()) and weights[at] > 0
            ]
            for row, origin, target, weights in zip(rows, origins, targets, evidence, strict=True)
        ]


class _Numbers:
    """How a numeric column is spread in each group."""

    def __init__(self, column: Column, members: Rows, groups: Rows) -> None:
        self.values, every = column.values, range(groups.max() + 1)
        self.medians = pd.Series(self.values[members]).groupby(groups).median().reindex(every).to_numpy()
        deviations = pd.Series(np.abs(self.values[members] - self.medians[groups]))
        usual = deviations.median() or deviations.mean() or 1
        self.scales = (deviations.groupby(groups).median().reindex(every).to_numpy() + usual) / 2

    def fit(self, rows: Rows, groups: Rows) -> Floats:
        away = np.abs(self.values[rows] - self.medians[groups]) / self.scales[groups]
        return -np.log(self.scales[groups]) - 3 * np.log1p(np.minimum(away, 1e6) ** 2 / 10)

    def words(self, row: int, origin: int, target: int) -> dict[str, str]:
        value, here, there = (
            figure(self.values[row]),
            figure(self.medians[target]),
            figure(self.medians[origin]),
        )
        return {"value": value, "summary": f"typically {here} here, and {there} where it was"}


class _States:
    """How common each state of a categorical column is in each group."""

    def __init__(self, column: Column, members: Rows, groups: Rows) -> None:
        self.column, width = column, MISSING + 1
        counts = np.bincount(groups * width + column.values[members], minlength=(groups.max() + 1) * width)
        self.counts = counts.reshape(-1, width)[:, :MISSING]
        self.totals = np.maximum(1, self.counts.sum(axis=1))

    def fit(self, rows: Rows, groups: Rows) -> Floats:
        codes = self.column.values[rows]
        shares = self.counts[groups, np.minimum(codes, MISSING - 1)] / self.totals[groups]
        return np.where(codes == MISSING, np.nan, np.log(shares + 0.01))

    def words(self, row: int, origin: int, target: int) -> dict[str, str]:
        code = self.column.values[row]
        here, there = (self.counts[group, code] / self.totals[group] for group in (target, origin))
        return {
            "value": self.column.states[code],
            "summary": f"as {here:.0%} of the rows here, and {there:.0%} where it was",
        }
