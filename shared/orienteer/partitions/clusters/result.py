"""A finished clustering, and what can be done with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from orienteer.arrays import Floats
from orienteer.partitions.clusters.guesses import read_guess
from orienteer.partitions.groups.encoding import in_batches
from orienteer.partitions.notation import Labels
from orienteer.spreadsheets import csv_bytes, inert
from orienteer.tables import MISSING, Recipe, Table, Tabular, as_table, key_of, prepare
from orienteer.threads import serial_blas

if TYPE_CHECKING:
    from orienteer.partitions.groups.classifier import Classifier

_FAR_OUT = 1.0
"""A number is unfamiliar if it lies outside the clustered rows' range by this many times its width."""


@dataclass(frozen=True, eq=False)
class Clustering:
    labels: Labels
    """Each row's cluster. They are numbered from 1 by falling size."""
    certainty: Floats
    summary: dict[str, Any]
    table: Table = field(repr=False)
    options: Mapping[str, Any] = field(repr=False)
    """Those that `cluster` was given, with the guess."""

    @classmethod
    def from_dict(cls, result: Mapping[str, Any], data: Tabular, **options: Any) -> Self:
        """A stored result, with the table and the options (`guess` and `kinds`) that made it."""
        summary = {key: value for key, value in result.items() if key not in ("labels", "certainty")}
        labels, certainty = np.array(result["labels"], np.int32), np.array(result["certainty"])
        return cls(labels, certainty, summary, as_table(data), options)

    def to_dict(self) -> dict[str, Any]:
        """The result as JSON."""
        return {**self.summary, "labels": self.labels.tolist(), "certainty": self.certainty.tolist()}

    @property
    def names(self) -> list[str]:
        """Of the clusters, in the order of their labels."""
        return [name_of(cluster) for cluster in self.summary["clusters"]]

    def to_frame(self) -> pd.DataFrame:
        """A line for each row: `row`, `cluster`, `certainty`, `moved`, `cluster_name`, `guess`, the key."""
        frame = self._lines(self.labels, self.certainty)
        if comparison := self.summary["guess"]:
            frame.insert(3, "moved", frame["row"].isin([moved["row"] for moved in comparison["moved"]]))
            guess = read_guess(self.options["guess"], self.table)
            frame["guess"] = np.array([*guess.blocks, None], object)[guess.labels]
        return _with_key(frame, self.table)

    def assign(self, data: Tabular) -> pd.DataFrame:
        """Place new rows in these clusters, which stay as they are.

        Args:
            data: A table with the columns that were clustered by. It needs no guess.

        Returns:
            A line for each row: `row`, `cluster`, `certainty`, `cluster_name`, `unfamiliar` and the key.
            `unfamiliar` marks a row with a state that no clustered row has, or a number far outside theirs.

        Raises:
            InputError: A column is missing, or holds words where the clustered table has numbers.

        Example:
            >>> from orienteer.partitions import cluster
            >>> shops = pd.DataFrame({"sales": [11, 12.5, 9, 10.5, 9.5, 52, 48.5, 50, 55]})
            >>> found = cluster(shops, "12345|6789")
            >>> found.assign(pd.DataFrame({"sales": [10.2, 51.0]}))["cluster"].tolist()
            [1, 2]
        """
        table = as_table(data)
        columns = Recipe.of(self._prepared).apply(table).columns
        labels, certainty = np.ones(table.rows, np.int32), np.ones(table.rows)
        if len(self.names) > 1:
            with serial_blas():
                classifier = self._classifier
                for rows, chances in in_batches(
                    lambda rows: classifier.chances(columns, rows), np.arange(table.rows)
                ):
                    labels[rows], certainty[rows] = chances.argmax(axis=1) + 1, chances.max(axis=1)
        unfamiliar = np.zeros(table.rows, bool)
        given = {column.name: column for column in table.columns}
        for old, new in zip(self._prepared.columns, columns, strict=True):
            if old.kind == "numeric":
                low, high = np.nanmin(old.values), np.nanmax(old.values)
                unfamiliar |= np.abs(new.values - (low + high) / 2) > (0.5 + _FAR_OUT) * (high - low)
            elif new.notes:
                unfamiliar |= _absent(new.values) & ~_absent(given[new.name].values)
        return _with_key(self._lines(labels, certainty.round(3)).assign(unfamiliar=unfamiliar), table)

    @cached_property
    def _prepared(self) -> Table:
        names = self.summary["columns"]
        return prepare(self.table, names, self.options.get("kinds"), keep=names)

    @cached_property
    def _classifier(self) -> "Classifier":
        from orienteer.partitions.groups.classifier import Classifier  # slow to import

        return Classifier(self._prepared.columns, self.labels - 1, len(self.names), seed=0)

    def _lines(self, labels: Labels, certainty: Floats) -> pd.DataFrame:
        rows, names = np.arange(1, len(labels) + 1), np.array(self.names, object)[labels - 1]
        return pd.DataFrame({"row": rows, "cluster": labels, "certainty": certainty, "cluster_name": names})


def name_of(cluster: Mapping[str, Any]) -> str:
    """The clusters that release 0.1 stored have no name."""
    return cluster.get("name") or cluster["guess"] or f"Cluster {cluster['label']}"


def keys_of(table: Table) -> tuple[str | None, Sequence[str] | None]:
    """The name of the column that identifies the rows, and its cells."""
    return key_of(table) or (None, None)


def as_csv(lines: pd.DataFrame) -> bytes:
    texts = lines.select_dtypes(exclude=["number", "bool"])
    safe = lines.assign(**{name: texts[name].map(inert, na_action="ignore") for name in texts})
    return csv_bytes(safe.rename(columns=inert).to_csv(index=False))


def _with_key(lines: pd.DataFrame, table: Table) -> pd.DataFrame:
    name, keys = keys_of(table)
    if name is not None:
        lines[f"table_{name}" if name in lines else name] = np.array(keys, object)
    return lines


def _absent(values: np.ndarray) -> np.ndarray:
    return values == MISSING if values.dtype == np.uint8 else np.isnan(values)
