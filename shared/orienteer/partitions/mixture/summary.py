"""Sums up the draws around their point estimate: the clusters, the credible ball and the guess's fate."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from orienteer.partitions.lattice import block_count
from orienteer.partitions.metrics import Floats, label_distances
from orienteer.partitions.mixture.guesses import Guess
from orienteer.partitions.mixture.profiles import profiles
from orienteer.partitions.neighbourhoods import TOLERANCE
from orienteer.partitions.notation import Labels
from orienteer.partitions.sampler.convergence import AGREED_R_HAT, trace_figures
from orienteer.partitions.sampler.moves import UNPLACED
from orienteer.partitions.sampler.sampling import Posterior
from orienteer.tables.table import Column


def by_falling_size(labels: Labels) -> Labels:
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable")).astype(np.int32)[labels]


def describe_clusters(
    columns: Sequence[Column], labels: Labels, certainty: Floats, continued: dict[int, str]
) -> list[dict[str, Any]]:
    sizes, certain = np.bincount(labels).tolist(), np.bincount(labels, certainty).tolist()
    return [
        {
            "label": cluster + 1,
            "size": sizes[cluster],
            "share": round(sizes[cluster] / len(labels), 6),
            "certainty": round(certain[cluster] / sizes[cluster], 3),
            "guess": continued.get(cluster),
            "profile": profile,
        }
        for cluster, profile in enumerate(profiles(columns, labels))
    ]


def compare_with_guess(
    guess: Guess, labels: Labels, certainty: Floats, metric: str
) -> tuple[dict[str, Any], dict[int, str]]:
    """The comparison, and the block that each cluster continues.

    Blocks and clusters are paired off so that the most rows stay in place. The other rows have moved.
    """
    from scipy.optimize import linear_sum_assignment

    assigned = np.flatnonzero(guess.labels != UNPLACED)
    table = np.zeros((len(guess.blocks), labels.max() + 1), np.int64)
    np.add.at(table, (guess.labels[assigned], labels[assigned]), 1)
    home = np.full(len(table), -1)
    blocks, clusters = linear_sum_assignment(table, maximize=True)
    home[blocks] = np.where(table[blocks, clusters] > 0, clusters, -1)
    moved = assigned[home[guess.labels[assigned]] != labels[assigned]]
    moved = moved[np.argsort(-certainty[moved], kind="stable")]
    comparison = {
        "column": guess.column,
        "blocks": guess.blocks,
        "unassigned": len(labels) - len(assigned),
        "distance": label_distances(guess.labels[assigned], labels[assigned][None], metric).item(),
        "table": table.tolist(),
        "moved": [
            {
                "row": row + 1,
                "from": guess.blocks[guess.labels[row]],
                "to": labels.item(row) + 1,
                "certainty": certainty.item(row),
            }
            for row in moved.tolist()
        ],
    }
    return comparison, {
        int(cluster): name for cluster, name in zip(home, guess.blocks, strict=True) if cluster >= 0
    }


def describe_spread(posterior: Posterior, labels: Labels, metric: str, level: float) -> dict[str, Any]:
    """The credible ball (Wade and Ghahramani), and the figures that show whether the chains converged."""
    chains, kept, n = posterior.draws.shape
    draws = posterior.draws.reshape(-1, n)
    away, clusters = label_distances(labels, draws, metric), np.array(list(map(block_count, draws)))
    radius = np.quantile(away, level, method="inverted_cdf").item()
    inside = clusters[away <= radius + TOLERANCE]
    traces = {"log_posterior": posterior.log_posteriors, "clusters": clusters, "distance_to_estimate": away}
    figures = [trace_figures(name, trace.reshape(chains, kept)) for name, trace in traces.items()]
    return {
        "credible_ball": {
            "level": level,
            "metric": metric,
            "radius": radius,
            "fewest_clusters": int(inside.min()),
            "most_clusters": int(inside.max()),
        },
        "convergence": {
            "chains": chains,
            "sweeps": posterior.sweeps,
            "draws": len(draws),
            "converged": all((figure["r_hat"] or np.inf) < AGREED_R_HAT for figure in figures),
            "split_merge_acceptance": round(posterior.acceptance, 4),
            "traces": figures,
        },
    }
