"""Runs several chains over a table's rows, in steps short enough to report on and cancel.

A large table warms up on its first rows and doubles them in stages, so that the many splits and merges that
find the clusters are made where they are cheap. The rows must therefore be in random order.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from orienteer.arrays import Floats
from orienteer.partitions.notation import Labels
from orienteer.partitions.sampler.chain import Chain
from orienteer.partitions.sampler.likelihood import Rows
from orienteer.partitions.sampler.moves import UNPLACED, Weights
from orienteer.progress import Progress, portion
from orienteer.threads import parallel_map

_FIRST_STAGE = 500
_SEED_CLUSTERS = 10
_CELLS_A_STEP = 500_000
_CELLS_A_CHAIN = 4_000_000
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
    rows: Rows,
    weights: Weights,
    chains: int,
    sweeps: int | None,
    seed: int,
    progress: Progress,
    start: Labels | None = None,
) -> Posterior:
    """`sweeps` counts each chain's sweeps after its warm-up; by default, fewer for a larger table."""
    n, width = _size(rows)
    cells = _CELLS_A_CHAIN if start is None else _CELLS_A_CHAIN // 2
    sweeps = sweeps or int(np.clip(cells // (n * width), 20, 500))
    kept = min(sweeps, max(8, min(_DRAWS, _STORED_LABELS // n) // chains))
    thinning = sweeps // kept
    running = warmed_chains(rows, weights, chains, seed, portion(progress, 0, 0.4), sweeps // 2, start)
    draws, log_posteriors = np.empty((chains, kept, n), np.int32), np.empty((chains, kept))

    def draw(places: range, index: int) -> None:
        for place in places:
            draws[index, place] = running[index].run(1, thinning, proposals=2 if start is None else 1)[0]
            log_posteriors[index, place] = running[index].log_posterior()

    batch = max(1, _CELLS_A_STEP // (n * width * thinning))
    for first in range(0, kept, batch):
        progress(0.4 + 0.6 * first / kept)
        parallel_map(partial(draw, range(kept)[first : first + batch]), range(chains))
    acceptance = sum(chain.accepted for chain in running) / sum(chain.proposed for chain in running)
    return Posterior(draws, log_posteriors, kept * thinning, acceptance)


def warmed_chains(
    rows: Rows,
    weights: Weights,
    chains: int,
    seed: int,
    progress: Progress,
    least_sweeps: int = 0,
    start: Labels | None = None,
) -> list[Chain]:
    """Chains that have found their clusters, or have gone on from those that `start` gives the first rows."""
    first_stage = _FIRST_STAGE if start is None else int(np.count_nonzero(start != UNPLACED))
    steps = _warm_up_steps(*_size(rows), first_stage, least_sweeps)

    def started(index: int) -> Chain:
        labels = _start(weights, index) if start is None else start
        return Chain(rows, weights, labels, np.random.default_rng([seed, index]))

    def warm(step: _Step, chain: Chain) -> None:
        chain.run(1, step.sweeps, proposals=6 if start is None else 0, active=step.active)
        chain.proposed = chain.accepted = 0

    running = parallel_map(started, range(chains))
    work = np.cumsum([0, *(step.active * step.sweeps for step in steps)])
    for step, done in zip(steps, work / work[-1], strict=False):
        progress(done)
        parallel_map(partial(warm, step), running)
    return running


def _size(rows: Rows) -> tuple[int, int]:
    """The number of rows, and the work for each, in columns."""
    return len(rows.numbers), max(10, rows.numbers.shape[1] + rows.codes.shape[1])


def _warm_up_steps(n: int, width: int, first_stage: int, least_sweeps: int) -> list[_Step]:
    halvings = max(0, int(np.log2(n / first_stage)))
    steps = []
    for halved in range(halvings, -1, -1):
        active = n >> halved
        affordable = int(np.clip(1_000_000 // (active * width), 4, 200))
        stage = affordable if halved else max(affordable, least_sweeps)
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
