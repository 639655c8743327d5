"""Estimates how much of a baseline lies at each distance from a base partition, beyond enumeration.

Near the base lies far too little for plain draws to find. So a chain climbs a ladder of growing psi until it
sits at the base, and climbs down again. Each climb's draws are reweighted to the baseline (the weighted
histogram method), and the spread between the climbs gives the error.
"""

import numpy as np

from orienteer.arrays import Floats
from orienteer.partitions.baselines import Baseline
from orienteer.partitions.metrics import label_distances
from orienteer.partitions.neighbourhoods import TOLERANCE, grouped
from orienteer.partitions.notation import Labels
from orienteer.partitions.sampler.chain import Chain, centered_weights
from orienteer.partitions.sampler.likelihood import blank_rows
from orienteer.partitions.sampler.moves import UNPLACED
from orienteer.threads import parallel_map

CHAINS = 4
_PLACEMENTS_A_RUNG = 10_000
_MOST_TRIES = 5


def prior_chain(base: Labels, baseline: Baseline, metric: str, psi: float, seed: int, index: int) -> Chain:
    """Odd chains start at the base, and even ones from nothing."""
    start = base if index % 2 else np.full(len(base), UNPLACED, np.int32)
    weights = centered_weights(baseline, base, psi, metric, len(base))
    return Chain(blank_rows(len(base)), weights, start, np.random.default_rng([seed, index]))


def proposals_for(base: Labels) -> int:
    """Splits and merges in a sweep. With many blocks, it takes more to find the one to split."""
    return 3 + int(base.max()) // 4


def overlap(some: Floats, others: Floats) -> bool:
    """Whether two runs' distances have any of their range in common."""
    return bool(max(some.min(), others.min()) <= min(some.max(), others.max()) + TOLERANCE)


def sampled_masses(base: Labels, baseline: Baseline, metric: str, seed: int) -> tuple[Floats, Floats]:
    """The distances met, and each climb's estimate of the baseline's log probability of each."""
    sweeps = int(np.clip(_PLACEMENTS_A_RUNG // len(base), 30, 500))
    farthest = np.log2(len(base) + 1) if metric == "vi" else len(base) ** 2 / 2
    log_base = baseline.log_probabilities(base[None])[0]
    certain = (10 - log_base) * (len(base) / 2 if metric == "vi" else 1)  # from here, only the base has mass

    def climb(index: int) -> list[tuple[Floats, Floats]]:
        chain = prior_chain(base, baseline, metric, 0, seed, 2 * index)

        def rung(psi: float) -> Floats:
            chain.weights = centered_weights(baseline, base, psi, metric, len(base))
            for _ in range(_MOST_TRIES):  # draws made during a jump belong to neither side
                met = label_distances(
                    base, chain.run(sweeps + 10, proposals=proposals_for(base))[10:], metric
                )
                if overlap(met[:1], met[sweeps // 3 :]):
                    break
            return met

        ladder, up = [0.0], [rung(0)]
        while np.mean(up[-1] == 0) < 0.8:
            if ladder[-1] > 2 * certain:
                chain = prior_chain(base, baseline, metric, 0, seed, 2 * index + 1)  # it is stuck elsewhere
            longest = max(ladder[-1] / 4, 1 / farthest)
            ladder.append(ladder[-1] + longest / max(1, longest * up[-1].std()))
            up.append(rung(ladder[-1]))
        down = [rung(psi) for psi in ladder[::-1]][::-1]
        return [_reweighted(np.array(ladder), np.array(draws, float), log_base) for draws in (up, down)]

    climbs = [each for pair in parallel_map(climb, range(CHAINS)) for each in pair]
    radii, shells = grouped(np.concatenate([[0], *(met for met, _ in climbs)]))
    log_masses = np.full((len(climbs), len(radii)), -np.inf)
    owners = np.repeat(np.arange(len(climbs)), [len(met) for met, _ in climbs])
    np.logaddexp.at(log_masses, (owners, shells[1:]), np.concatenate([weights for _, weights in climbs]))
    log_masses[:, 0] = log_base
    return radii, log_masses


def _reweighted(ladder: Floats, distances: Floats, log_base: float) -> tuple[Floats, Floats]:
    """The distinct values of [rung, draw] distances, and the baseline's log probability of each."""
    steps = np.diff(ladder)[:, None]
    rising, falling = (
        _log_sum(sign * steps * d / 2, 1) for sign, d in ((-1, distances[:-1]), (1, distances[1:]))
    )
    log_normalisers = np.append(0, np.cumsum(rising - falling))
    # The top's normaliser is known from the base's own probability. The error met on the way is
    # shared out among the steps, and mostly to those where the chain jumped.
    top = log_base - np.log((np.count_nonzero(distances[-1] == 0) or 1) / distances.shape[1])
    doubt = np.cumsum((steps[:, 0] * np.diff(distances.mean(axis=1))) ** 2 + 1)
    log_normalisers[1:] += (top - log_normalisers[-1]) * doubt / doubt[-1:]
    met, counts = np.unique(distances, return_counts=True)
    # A rung may have been stuck on one side of a jump, so it counts only near the distances that it met.
    low, high = distances.min(axis=1, keepdims=True), distances.max(axis=1, keepdims=True)
    near = (met >= low - 2 * (high - low) - TOLERANCE) & (met <= high + 2 * (high - low) + TOLERANCE)
    log_chances = _log_sum(np.where(near, -np.outer(ladder, met) - log_normalisers[:, None], -np.inf), 0)
    log_weights = np.log(counts) - log_chances
    return met, log_weights - _log_sum(log_weights, 0)


def _log_sum(logs: Floats, axis: int) -> Floats:
    return np.logaddexp.reduce(logs, axis)
