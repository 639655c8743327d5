"""The centered prior (equation 1 of the paper): p(c) is proportional to p0(c) exp(-psi d(c, base)).

All that it says follows from the baseline's probability of each distance, which is found once: exactly by
enumeration where that is possible, and by sampling beyond.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np

from orienteer.arrays import Floats
from orienteer.errors import InputError
from orienteer.partitions.baselines import Baseline
from orienteer.partitions.counting import MAX_ENUMERATED, require_enumerable
from orienteer.partitions.metrics import INCREMENTAL_METRICS, METRICS, label_distances
from orienteer.partitions.neighbourhoods import TOLERANCE, Neighbourhoods, for_every_partition
from orienteer.partitions.notation import Labels, Partition, Written, aligned, canonical, partition
from orienteer.partitions.tempering import CHAINS, overlap, prior_chain, proposals_for, sampled_masses
from orienteer.tables.names import require_known
from orienteer.threads import parallel_map

METHODS = ("auto", "exact", "sampled")
MAX_SAMPLED = 500
MAX_DRAWS = 1000
MAX_PSI = 1e9
_SAMPLED_SHELLS = 100


class CenteredPrior:
    """The priors around `base`, for every psi. Each answer has `exact` and its `standard_error`.

    Args:
        base: The partition to centre on, of at most 500 items.
        metric: `vi` (bits), `rank` (splits and merges) or `binder` (pairs).
        baseline: The prior at psi 0. A Dirichlet process by default.
        method: `exact` (up to 12 items), `sampled` (not under `rank`), or `auto` to choose by size.
        seed: For the sampling and the draws.

    Raises:
        InputError: The base is too large for the method, or the baseline rules it out.

    Example:
        >>> CenteredPrior("1|234").exact
        True
    """

    def __init__(
        self,
        base: Written,
        metric: str = "vi",
        baseline: Baseline | None = None,
        method: str = "auto",
        seed: int = 0,
    ) -> None:
        require_known(metric, METRICS, "metric", "metric")
        require_known(method, METHODS, "method", "method")
        self.base, self.metric, self.seed = partition(base, "base"), metric, seed
        self.baseline = baseline or Baseline()
        self._labels = canonical(self.base.labels)
        n, blocks = len(self._labels), self._labels.max() + 1
        self.exact = method == "exact" or (method == "auto" and n <= MAX_ENUMERATED)
        if blocks > (self.baseline.parts or blocks):
            message = (
                f"The base has {blocks} blocks, which a baseline of {self.baseline.parts} parts rules out."
            )
            raise InputError(message, "baseline.parts")
        if self.exact:
            require_enumerable(n, "base", f"method 'sampled' takes up to {MAX_SAMPLED} items")
        elif metric not in INCREMENTAL_METRICS:
            raise InputError(
                f"The prior under rank is only enumerated, for up to {MAX_ENUMERATED} items. "
                f"Under vi or binder it can be sampled, for up to {MAX_SAMPLED}.",
                "metric",
            )
        elif n > MAX_SAMPLED:
            raise InputError(
                f"The base has {n:,} items, and the prior is sampled for at most {MAX_SAMPLED}. "
                "To cluster more rows, give trust, which scales psi to their number.",
                "base",
            )

    def probability(self, written: Written, psi: float) -> dict[str, Any]:
        """One partition's probability. Its logarithm is None only where the baseline rules it out.

        Args:
            written: A partition of the base's items.
            psi: The penalty for each unit of distance, from 0.

        Raises:
            InputError: Its items are not the base's, or psi is out of range.

        Example:
            >>> round(CenteredPrior("1|234").probability("1|234", psi=1)["probability"], 3)
            0.211
        """
        labels = canonical(aligned(written, self.base, "partition"))[None]
        away = label_distances(self._labels, labels, self.metric).item()
        log_baseline = self.baseline.log_probabilities(labels).item()
        log_normaliser, error = self._mean_and_error(np.logaddexp.reduce(self._tilted(psi), axis=1))
        log_probability = min(0.0, log_baseline - psi * away - float(log_normaliser))
        return {
            "exact": self.exact,
            "distance": away,
            "probability": math.exp(log_probability),
            "standard_error": math.exp(log_probability) * float(error),
            "log_probability": log_probability if log_baseline > -math.inf else None,
            "log_standard_error": float(error),
            "baseline_probability": min(1.0, math.exp(log_baseline)),
        }

    def distribution(self, psi: float) -> dict[str, Any]:
        """The distribution of the distance from the base; if sampled, in about 100 steps.

        Args:
            psi: The penalty for each unit of distance, from 0.

        Returns:
            The `mean`, and `items` with each `distance`, its `probability` and the `cumulative` one.

        Raises:
            InputError: Psi is out of range.

        Example:
            >>> round(CenteredPrior("1|234").distribution(psi=1)["mean"], 3)
            0.811
        """
        radii, shares = self._masses[0], self._shares(psi)
        cumulative, errors = self._mean_and_error(np.cumsum(shares, axis=1))
        kept = np.arange(len(radii))
        if not self.exact and len(radii) > _SAMPLED_SHELLS:
            levels = np.linspace(0, 1 - 1e-6, _SAMPLED_SHELLS + 1)
            kept = np.unique(np.searchsorted(cumulative, levels))
        cumulative = np.append(np.minimum(cumulative[kept[:-1]], 1), 1)
        probabilities = np.diff(cumulative, prepend=0) if len(kept) < len(radii) else shares.mean(axis=0)
        mean, error = self._mean_and_error(shares @ radii)
        columns = (column.tolist() for column in (radii[kept], probabilities, cumulative, errors[kept]))
        keys = ("distance", "probability", "cumulative", "standard_error")
        return {
            "exact": self.exact,
            "mean": float(mean),
            "standard_error": float(error),
            "items": [dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True)],
        }

    def solve_psi(self, within: float, probability: float) -> dict[str, Any]:
        """The least psi that puts `probability` on the truth being `within` this distance of the base.

        Args:
            within: A distance in the prior's metric.
            probability: Strictly between 0 and 1.

        Raises:
            InputError: Either is out of range.

        Example:
            >>> round(CenteredPrior("1|234").solve_psi(within=0, probability=0.638)["psi"], 1)
            3.0
        """
        if not 0 <= within < math.inf:
            raise InputError("within must be a distance, so finite and not negative.", "within")
        if not 0 < probability < 1:
            raise InputError("probability must lie strictly between 0 and 1.", "probability")
        inside = self._masses[0] <= within + TOLERANCE

        def reached(psi: float, climbs: slice) -> float:
            return float(self._shares(psi, climbs)[:, inside].sum(axis=1).mean())

        def solved(climbs: slice) -> float:
            if reached(0, climbs) >= probability:
                return 0.0
            low, high = math.log(1e-12), math.log(MAX_PSI)
            for _ in range(50):
                middle = (low + high) / 2
                low, high = (
                    (middle, high) if reached(math.exp(middle), climbs) < probability else (low, middle)
                )
            return math.exp(high)

        psi = solved(slice(None))
        each = np.array([solved(slice(index, index + 1)) for index in range(len(self._masses[1]))])
        return {
            "exact": self.exact,
            "psi": psi,
            "standard_error": float(self._mean_and_error(each)[1]),
            "probability": min(1.0, reached(psi, slice(None))),
        }

    def draws(self, psi: float, count: int) -> list[Partition]:
        """Independent draws if exact, and otherwise thinned ones from several Markov chains.

        Args:
            psi: The penalty for each unit of distance, from 0.
            count: From 1 to 1,000.

        Raises:
            InputError: Either is out of range.

        Example:
            >>> CenteredPrior("1|234").draws(psi=100, count=1)
            [Partition('1|234')]
        """
        _check_psi(psi)
        if not 1 <= count <= MAX_DRAWS:
            raise InputError(f"count must be between 1 and {MAX_DRAWS:,}.", "count")
        if self.exact:
            around, log_baselines = self._enumeration
            log_weights = log_baselines - psi * around.radii[around.shell_of].astype(float)
            weights = np.exp(log_weights - log_weights.max())
            return around.at(
                np.random.default_rng(self.seed).choice(len(weights), count, p=weights / weights.sum())
            )

        return [Partition(self.base.items, labels) for labels in self._sampled_draws(psi, count)]

    def _sampled_draws(self, psi: float, count: int) -> Labels:
        proposals, each = proposals_for(self._labels), max(20, -(-count // CHAINS))

        def run(index: int) -> Labels:
            chain = prior_chain(self._labels, self.baseline, self.metric, psi, self.seed, index)
            chain.run(1, sweeps=500, proposals=proposals)
            return chain.run(each, sweeps=10, proposals=proposals)

        runs = parallel_map(run, range(CHAINS))
        away = [label_distances(self._labels, labels, self.metric) for labels in runs]
        if not overlap(np.concatenate(away[0::2]), np.concatenate(away[1::2])):
            # One kind of start is stuck where the prior has little mass. The distribution says which.
            mean = self.distribution(psi)["mean"]
            side = min((0, 1), key=lambda side: abs(np.mean(away[side::2]) - mean))
            runs = runs[side::2] + parallel_map(run, range(CHAINS + side, 2 * CHAINS, 2))
        return np.stack(runs, axis=1).reshape(-1, len(self._labels))[:count]

    @cached_property
    def _enumeration(self) -> tuple[Neighbourhoods, Floats]:
        every = for_every_partition(len(self._labels), self.baseline.log_probabilities)
        return Neighbourhoods(self.base, self.metric), every

    @cached_property
    def _masses(self) -> tuple[Floats, Floats]:
        """The distances, and the baseline's log probability of each: one exact row, or several estimates."""
        if not self.exact:
            return sampled_masses(self._labels, self.baseline, self.metric, self.seed)
        around, log_baselines = self._enumeration
        masses = np.bincount(around.shell_of, np.exp(log_baselines))
        return around.radii[masses > 0], np.log(masses[masses > 0])[None]

    def _tilted(self, psi: float, climbs: slice = slice(None)) -> Floats:
        _check_psi(psi)
        radii, log_masses = self._masses
        return log_masses[climbs] - float(psi) * radii

    def _shares(self, psi: float, climbs: slice = slice(None)) -> Floats:
        tilted = self._tilted(psi, climbs)
        weights = np.exp(tilted - tilted.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    def _mean_and_error(self, estimates: Floats) -> tuple[Floats, Floats]:
        """Climbs up and down alternate, and may err in opposite ways that averaging does not shrink."""
        if self.exact:
            return estimates[0], np.zeros_like(estimates[0])
        scatter = estimates.std(axis=0, ddof=1) / math.sqrt(len(estimates))
        gap = np.abs(estimates[0::2].mean(axis=0) - estimates[1::2].mean(axis=0)) / 2
        return estimates.mean(axis=0), np.maximum(scatter, gap)


def _check_psi(psi: float) -> None:
    if not 0 <= psi <= MAX_PSI:
        raise InputError(f"psi must be between 0 and {MAX_PSI:,.0f}.", "psi")
