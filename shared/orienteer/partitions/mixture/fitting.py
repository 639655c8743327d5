"""Samples the mixture's partitions, and chooses one to stand for them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from orienteer.arrays import Floats
from orienteer.partitions.baselines import Baseline
from orienteer.partitions.estimate import least_loss
from orienteer.partitions.mixture.certainty import certainties, without_strays
from orienteer.partitions.mixture.coarsening import broad_clusters
from orienteer.partitions.mixture.features import model_rows
from orienteer.partitions.notation import Labels
from orienteer.partitions.sampler.chain import centered_weights
from orienteer.partitions.sampler.moves import UNPLACED
from orienteer.partitions.sampler.sampling import Posterior, sample_posterior
from orienteer.progress import Progress, portion
from orienteer.tables.table import Column

Grain = Literal["broad", "fine"] | None
"""With no guess, the best clusters of a sample start every chain: the few that are worth a price, or as many
as are allowed. With None, each chain finds its own."""


@dataclass(frozen=True)
class Prior:
    baseline: Baseline
    most_clusters: int
    guess: Labels
    """Each row's block, or UNPLACED."""
    psi: float
    metric: str
    grain: Grain = None


def psi_for(trust: float, guess: Labels, metric: str) -> float:
    """Trust is psi scaled so that it pulls on one row alike at any size of table.

    Under Binder's distance, a row's log odds for its own block against another come to about 4 * trust.
    Under VI, its weight for a cluster gains the factor (rows there from its block^2 / rows there)^trust.
    """
    sizes = np.bincount(guess[guess != UNPLACED])
    return trust * float(sizes.sum() * math.log(2) if metric == "vi" else 2 * sizes.sum() / (sizes**2).sum())


def fit_mixture(
    columns: Sequence[Column],
    prior: Prior,
    chains: int,
    sweeps: int | None,
    loss: str,
    seed: int,
    progress: Progress,
) -> tuple[Labels, Floats, Posterior]:
    """The point estimate, each [chain, row] certainty, and the draws."""
    random = np.random.default_rng(seed)
    order = random.permutation(len(prior.guess))
    rows = model_rows(columns, order, random)
    start, most, begun = None, prior.most_clusters, 0.3 if prior.grain else 0
    if prior.grain:
        start = broad_clusters(rows, most, prior.grain == "broad", chains, seed, portion(progress, 0, begun))
    if prior.grain == "broad" and start is not None:
        most = int(start.max()) + 1
    weights = centered_weights(prior.baseline, prior.guess[order], prior.psi, prior.metric, most)
    posterior = sample_posterior(rows, weights, chains, sweeps, seed, portion(progress, begun, 0.85), start)
    draws = posterior.draws.reshape(-1, len(order))
    for draw in draws:
        draw[order] = draw.copy()
    labels = without_strays(least_loss(draws, loss, seed, portion(progress, 0.85, 1)), draws)
    return labels, np.array([certainties(labels, own) for own in posterior.draws]), posterior
