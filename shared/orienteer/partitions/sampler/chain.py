"""One Markov chain over the partitions of some rows, under the centered prior."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from orienteer.compiled import bare_kernel
from orienteer.partitions.baselines import Baseline
from orienteer.partitions.metrics import term_growth
from orienteer.partitions.notation import Labels
from orienteer.partitions.sampler.likelihood import Clusters, Rows, learn_spreads, make_clusters
from orienteer.partitions.sampler.moves import (
    SPARE_SLOTS,
    UNPLACED,
    State,
    Weights,
    gibbs,
    recount,
    split_or_merge,
)


def centered_weights(baseline: Baseline, guess: Labels, psi: float, metric: str, most_blocks: int) -> Weights:
    """The prior over partitions with at most `most_blocks` blocks. Rank has no such tables."""
    growth = term_growth(len(guess), metric)
    if metric == "vi":
        growth /= np.count_nonzero(guess != UNPLACED) or 1
    return Weights(*baseline.log_weights(len(guess), most_blocks), guess, psi * growth)


class Chain:
    """It starts from the `start` labels; the rows that are UNPLACED there enter at the first sweep."""

    def __init__(self, rows: Rows, weights: Weights, start: Labels, random: np.random.Generator) -> None:
        slots = len(weights.opened) - 1 + SPARE_SLOTS
        self.rows = replace(rows, numbers=rows.numbers.copy()) if rows.incomplete.any() else rows
        self.weights, self.random = weights, random
        self.clusters = make_clusters(rows, slots)
        self.state = State(
            labels=start.copy(),
            slots=np.arange(slots),
            live=np.array([slots]),  # so that the first count clears them all
            overlaps=np.zeros((slots, weights.guess.max() + 2), np.int64),
            chances=np.ones(len(start)),
            odds=np.zeros(slots),
            members=np.zeros((len(start), 2), np.int32),
        )
        self.proposed = self.accepted = 0
        self.log_posterior()

    def run(self, draws: int, sweeps: int = 1, proposals: int = 1, active: int | None = None) -> Labels:
        """The labels after each of `draws` rounds of `sweeps` sweeps, with `proposals` splits or merges each.

        Only the first `active` rows take part.
        """
        labels = np.empty((draws, active or len(self.state.labels)), np.int32)
        self.accepted += _run(
            self.rows, self.clusters, self.weights, self.state, sweeps, proposals, labels, self.random
        )
        self.proposed += draws * sweeps * proposals
        return labels

    def move_to(self, labels: NDArray[np.integer]) -> float:
        """Go on from these labels. Returns their log posterior."""
        self.state.labels[:] = labels
        return self.log_posterior()

    def limit_to(self, clusters: int) -> None:
        """Open no cluster beyond this many."""
        opened = self.weights.opened
        self.weights = replace(
            self.weights, opened=np.where(np.arange(len(opened)) < clusters, opened, -np.inf)
        )

    def log_posterior(self) -> float:
        """Up to a constant, given the current spreads and filled cells."""
        return recount(self.rows, self.clusters, self.weights, self.state, len(self.state.labels))


@bare_kernel
def _run(
    rows: Rows,
    clusters: Clusters,
    weights: Weights,
    state: State,
    sweeps: int,
    proposals: int,
    draws: Labels,
    random: np.random.Generator,
) -> int:
    active, accepted = draws.shape[1], 0
    for draw in range(len(draws)):
        for _ in range(sweeps):
            gibbs(rows, clusters, weights, state, active, random)
            for _ in range(proposals):
                accepted += split_or_merge(rows, clusters, weights, state, active, random)
            learn_spreads(rows, clusters, random)
        for row in range(active):
            draws[draw, row] = state.labels[row]
    return accepted
