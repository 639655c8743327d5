"""Runs several chains over a table's rows, in steps short enough to report on and cancel.

A large table warms up on its first rows and doubles them in stages, so that the many splits and merges that
find the clusters are made where they are cheap. The rows must therefore be in random order.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from orienteer.partitions.metrics import Floats
from orienteer.partitions.notation import Labels
from orienteer.partitions.sampler.chain import Chain
from orienteer.partitions.sampler.likelihood import Rows
from orienteer.partitions.sampler.moves import UNPLACED, Weights
from orienteer.progress import Progress
from orienteer.threads import parallel_map

_FIRST_STAGE = 500
_SEED_CLUSTERS = 10
_CELLS_A_STEP = 500_000
_DRAWS = 1000
_STORED_LABELS = 16_000_000


@dataclass(frozen=True)
class Posterior:
    draws: Labels
    """[chain, draw, row]"""
    log_posteriors: Floats | None
    """[chain, draw], or None where the draws are independent, and so have no convergence to check."""
    sweeps: int
    acceptance: float
    """The share of splits and merges that were accepted after the warm-up."""


class _Step(NamedTuple):
    active: int
    sweeps: int


def sample_posterior(
    rows: Rows, weights: Weights, chains: int, sweeps: int | None, seed: int, progress: Progress
) -> Posterior:
    """`sweeps` counts each chain's sweeps after its warm-up; by default, fewer for a larger table."""
    n, width = len(rows.numbers), max(10, rows.numbers.shape[1] + rows.codes.shape[1])
    sweeps = sweeps or int(np.clip(4_000_000 // (n * width), 20, 500))
    kept = min(sweeps, max(8, min(_DRAWS, _STORED_LABELS // n) // chains))
    thinning = sweeps // kept
    warm_up = _warm_up_steps(n, width, sweeps)
    work = sum(step.active * step.sweeps for step in warm_up) + n * kept * thinning
    done = 0

    def started(index: int) -> Chain:
        return Chain(rows, weights, _start(weights, index), np.random.default_rng([seed, index]))

    def warm(step: _Step, chain: Chain) -> None:
        chain.run(1, step.sweeps, proposals=6, active=step.active)
        chain.proposed = chain.accepted = 0

    def draw(places: range, index: int) -> None:
        for place in places:
            draws[index, place] = running[index].run(1, thinning, proposals=2)[0]
            log_posteriors[index, place] = running[index].log_posterior()

    running = parallel_map(started, range(chains))
    for step in warm_up:
        progress(done / work)
        parallel_map(partial(warm, step), running)
        done += step.active * step.sweeps
    draws, log_posteriors = np.empty((chains, kept, n), np.int32), np.empty((chains, kept))
    batch = max(1, _CELLS_A_STEP // (n * width * thinning))
    for first in range(0, kept, batch):
        progress((done + first * thinning * n) / work)
        parallel_map(partial(draw, range(kept)[first : first + batch]), range(chains))
    acceptance = sum(chain.accepted for chain in running) / sum(chain.proposed for chain in running)
    return Posterior(draws, log_posteriors, kept * thinning, acceptance)


def _warm_up_steps(n: int, width: int, sweeps: int) -> list[_Step]:
    halvings = max(0, int(np.log2(n / _FIRST_STAGE)))
    steps = []
    for halved in range(halvings, -1, -1):
        active = n >> halved
        affordable = int(np.clip(1_000_000 // (active * width), 4, 200))
        stage = affordable if halved else max(affordable, sweeps // 2)
        batch = max(1, _CELLS_A_STEP // (active * width))
        steps += [_Step(active, min(batch, stage - first)) for first in range(0, stage, batch)]
    return steps


def _start(weights: Weights, chain: int) -> Labels:
    """Even chains start at the guess. The others, or all if there is none, grow clusters from a few rows."""
    room = np.count_nonzero(weights.opened > -np.inf)
    start = np.full(len(weights.guess), UNPLACED, np.int32)
    early = min(len(start), _FIRST_STAGE)
    if chain % 2 == 0 and weights.penalties.any() and weights.guess.max() < room:
        start[:early] = weights.guess[:early]
    else:
        seeds = np.random.default_rng(chain).permutation(early)[: min(room, _SEED_CLUSTERS)]
        start[seeds] = np.arange(len(seeds))
    return start
