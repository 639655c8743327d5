"""Sums up the draws around their point estimate: the clusters and the credible ball."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from orienteer.arrays import Floats
from orienteer.partitions.clusters.fates import Fates
from orienteer.partitions.clusters.profiles import profiles
from orienteer.partitions.metrics import label_distances
from orienteer.partitions.neighbourhoods import TOLERANCE
from orienteer.partitions.notation import Labels
from orienteer.partitions.sampler.convergence import AGREED_R_HAT, trace_figures
from orienteer.partitions.sampler.sampling import Posterior
from orienteer.tables.table import Column

_STRAY_SHARE = 0.01


def by_falling_size(labels: Labels) -> Labels:
    """Numbered from 0, with no gaps."""
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable")).astype(np.int32)[labels]


def describe_clusters(
    columns: Sequence[Column], labels: Labels, certainty: Floats, fates: Fates | None
) -> list[dict[str, Any]]:
    sizes, certain = np.bincount(labels).tolist(), np.bincount(labels, certainty).tolist()
    return [
        {
            "label": cluster + 1,
            "name": (fates and fates.name(cluster)) or f"Cluster {cluster + 1}",
            "size": sizes[cluster],
            "share": round(sizes[cluster] / len(labels), 6),
            "certainty": round(certain[cluster] / sizes[cluster], 3),
            "guess": fates and fates.continued(cluster),
            "profile": profile,
        }
        for cluster, profile in enumerate(profiles(columns, labels))
    ]


def describe_spread(posterior: Posterior, labels: Labels, metric: str, level: float) -> dict[str, Any]:
    """The credible ball (Wade and Ghahramani), and the figures that show whether the chains converged."""
    chains, kept, n = posterior.draws.shape
    draws = posterior.draws.reshape(-1, n)
    # A draw's stray rows are no clusters: the estimate leaves those out too.
    sizes = np.bincount(labels)
    least = max(1, min(sizes.min() // 2, round(_STRAY_SHARE * n)))
    clusters = np.array([np.count_nonzero(np.bincount(draw) >= least) for draw in draws])
    away = label_distances(labels, draws, metric)
    radius = np.quantile(away, level, method="inverted_cdf").item()
    inside = np.append(clusters[away <= radius + TOLERANCE], len(sizes))  # its centre is in the ball too
    figures = []
    if posterior.log_posteriors is not None:
        traces = {
            "log_posterior": posterior.log_posteriors,
            "clusters": clusters,
            "distance_to_estimate": away,
        }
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
