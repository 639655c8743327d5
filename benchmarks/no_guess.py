"""What a clustering finds with no guess, on real tables whose rows have known groups."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score

from benchmarks.guesses import rounded, sampled
from benchmarks.harness import markdown_table
from benchmarks.labelled import KEPT_ASIDE, TUNED_ON
from orienteer.partitions import cluster

HEADER = ["table, and what its known groups are", "known groups", "clusters", "rows in the smallest"]
HEADER += ["agreement with the known groups", "the same for k-means"]


def k_means(frame) -> np.ndarray:
    """On standardised numbers and indicators, with the number of clusters that has the best silhouette."""
    numbers = frame.select_dtypes("number")
    words = frame.drop(columns=numbers.columns)
    parts = [((numbers - numbers.mean()) / numbers.std()).fillna(0).to_numpy()]
    parts += [
        words[name].to_numpy()[:, None] == words[name].value_counts().index[:20].to_numpy() for name in words
    ]
    points = np.hstack(parts).astype(float)
    tried = [KMeans(count, n_init=3, random_state=0).fit_predict(points) for count in range(2, 13)]
    return max(tried, key=lambda labels: silhouette_score(points[::4], labels[::4]))


def on_tables(tables) -> str:
    lines, scores = [], []
    for name, load in tables.items():
        frame, truth = sampled(*load())
        found = cluster(frame)
        sizes = np.bincount(found.labels)[1:]
        scores.append([adjusted_rand_score(truth, labels) for labels in (found.labels, k_means(frame))])
        counts = [int(truth.max()) + 1, len(sizes), int(sizes.min())]
        lines.append([name, *counts, *rounded(*scores[-1])])
    return markdown_table(HEADER, [*lines, ["mean", "", "", "", *rounded(*np.mean(scores, axis=0))]])


def run(quick: bool) -> str:
    if quick:
        return on_tables(dict(list(TUNED_ON.items())[:2]))
    return "\n\n".join(
        [
            "The tables that the method was tuned on:",
            on_tables(TUNED_ON),
            "Tables that were kept aside from tuning:",
            on_tables(KEPT_ASIDE),
        ]
    )
