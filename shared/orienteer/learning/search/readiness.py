"""Gets the search's kernels compiled or loaded: those that a table needs, and all at once."""

import numba
import numpy as np

from orienteer.compiled import Job, address_of, compile_together
from orienteer.learning.kernels import concluding_jobs
from orienteer.learning.search.families import Scorer, family_score, fill_gains, fill_gains_by_kind
from orienteer.learning.search.orders import Walker, walk
from orienteer.learning.search.steps import Candidates, new_steps
from orienteer.scores.dispatch import kernels_for

_addresses: dict[tuple[Job, ...], list[int]] = {}


def make_ready(scorer: Scorer) -> None:
    """Give the scorer's bench the addresses of its kernels."""
    jobs = kernels_for(scorer.bench)
    entries = tuple(jobs.values())
    if entries not in _addresses:
        longest, *others = _callers(scorer)
        numbers = bool(scorer.bench.data.features.sample.size)
        compile_together([longest, *entries, *concluding_jobs(numbers), *others])
        _addresses[entries] = [address_of(*entry) for entry in entries]
    scorer.bench.entries[list(jobs)] = _addresses[entries]


def _callers(scorer: Scorer) -> list[Job]:
    nodes, words, floats = np.zeros((0, 0), np.int64), np.zeros((0, 0), np.uint64), np.zeros((0, 0))
    steps = new_steps(scorer, Candidates(nodes, floats, words.ravel(), floats))
    lists = words.ravel(), nodes.ravel(), nodes.ravel()
    specimen = Walker(floats, words, words, *lists, steps, nodes.ravel(), nodes, 0.0)
    own, whole, line = numba.typeof(scorer), numba.int64, numba.float64[::1]
    mask, matrix = numba.boolean[:, ::1], numba.float64[:, ::1]
    return [
        Job(walk, (numba.typeof(specimen), whole, whole, matrix, line)),
        Job(fill_gains, (own, mask, mask, numba.float32[:, ::1], matrix, numba.boolean, whole[::1], line)),
        Job(fill_gains_by_kind, (own, mask, matrix)),
        Job(family_score, (own, whole, whole[::1])),
    ]
