"""What sets each cluster apart, in the units of the table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from orienteer.partitions.notation import Labels
from orienteer.tables.table import MISSING, Column

MOST_STATES = 12
"""A profile lists this many of a cluster's commonest states."""


def profiles(columns: Sequence[Column], labels: Labels) -> list[list[dict[str, Any]]]:
    """For each cluster, an entry for each column, the most telling first.

    `contrast` is how far the cluster's mean, or its most telling state's share, lies from the whole table's,
    in the table's standard deviations.
    """
    sizes = np.bincount(labels).tolist()
    by_column = [
        (_numeric if column.kind == "numeric" else _categorical)(column, labels) for column in columns
    ]
    result = []
    for size, figures in zip(sizes, zip(*by_column, strict=True), strict=True):
        entries = []
        for column, (seen, entry) in zip(columns, figures, strict=True):
            entry = entry if seen else {"contrast": 0.0, "summary": "always missing"}
            entries.append({"column": column.name, "kind": column.kind, "missing": size - seen, **entry})
        result.append(sorted(entries, key=lambda entry: -entry["contrast"]))
    return result


def _numeric(column: Column, labels: Labels) -> list[tuple[int, dict[str, Any]]]:
    unit = 2.0 ** (np.frexp(np.nanmax(np.abs(column.values)))[1] - 1)  # keeps the squares finite
    cells = pd.Series(column.values / unit)
    overall, spread = cells.mean(), cells.std(ddof=0) or 1
    groups = cells.groupby(labels)
    return [
        (
            seen,
            {
                "contrast": round(float(abs(mean - overall) / spread), 3),
                "summary": f"mean {figure(mean * unit)}, against {figure(overall * unit)} overall",
                "mean": float(mean * unit),
                "sd": float(sd * unit),
                "overall_mean": float(overall * unit),
            },
        )
        for seen, mean, sd in zip(groups.count(), groups.mean(), groups.std(ddof=0), strict=True)
    ]


def figure(number: float) -> str:
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e15 else f"{number:.4g}"


def _categorical(column: Column, labels: Labels) -> list[tuple[int, dict[str, Any]]]:
    table = np.bincount(labels * 256 + column.values, minlength=(labels.max() + 1) * 256)
    table = table.reshape(-1, MISSING + 1)[:, : len(column.states)]
    overall = table.sum(axis=0) / table.sum()
    entries = []
    for counts in table:
        shares = counts / max(1, counts.sum())
        telling = int(np.argmax(shares - overall))
        share, usual = shares[telling], overall[telling]
        commonest = np.argsort(-counts, kind="stable")[: min(MOST_STATES, np.count_nonzero(counts))]
        entry = {
            "contrast": round(float((share - usual) / np.sqrt(usual * (1 - usual) or 1)), 3),
            "summary": f"{column.states[telling]} in {share:.0%}, against {usual:.0%} overall",
            "states": [
                {
                    "state": column.states[i],
                    "share": round(shares.item(i), 4),
                    "overall_share": round(overall.item(i), 4),
                }
                for i in commonest
            ],
        }
        entries.append((int(counts.sum()), entry))
    return entries
