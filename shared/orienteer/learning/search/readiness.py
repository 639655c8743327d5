"""Gets the search's kernels compiled or loaded: those that a table needs, and all at once."""

import numba
import numpy as np

from orienteer.arrays import Nodes
from orienteer.compiled import Job, address_of, compile_together
from orienteer.learning.kernels import concluding_jobs
from orienteer.learning.search.families import Scorer, family_score, fill_gains, fill_gains_by_kind
from orienteer.learning.search.orders import Walker, walk
from orienteer.learning.search.steps import Candidates, new_steps
from orienteer.scores.dispatch import Contents, contents_of, kernels_for

_entries: dict[Contents, Nodes] = {}


def make_ready(scorer: Scorer) -> None:
    """Give the scorer's bench the addresses of its kernels."""
    bench, has = scorer.bench, contents_of(scorer.bench.data)
    if has not in _entries:
        jobs, (longest, *others) = kernels_for(bench, has), _callers(scorer)
        compile_together([longest, *jobs.values(), *concluding_jobs(has.numbers), *others])
        bench.entries[list(jobs)] = [address_of(*job) for job in jobs.values()]
        _entries[has] = bench.entries
    bench.entries[:] = _entries[has]


def _callers(scorer: Scorer) -> list[Job]:
    nodes, words, floats = np.zeros((0, 0), np.int64), np.zeros((0, 0), np.uint64), np.zeros((0, 0))
    steps = new_steps(scorer, Candidates(nodes, floats, words.ravel(), floats))
    lists = words.ravel(), nodes.ravel(), nodes.ravel(), nodes.ravel()
    specimen = Walker(floats, words, words, *lists, steps, nodes.ravel(), nodes, 0.0)
    own, whole, line = numba.typeof(scorer), numba.int64, numba.float64[::1]
    mask, matrix = numba.boolean[:, ::1], numba.float64[:, ::1]
    return [
        Job(walk, (numba.typeof(specimen), whole, whole, matrix, line)),
        Job(fill_gains, (own, mask, mask, numba.float32[:, ::1], matrix, numba.boolean, whole[::1], line)),
        Job(fill_gains_by_kind, (own, mask, matrix)),
        Job(family_score, (own, whole, whole[::1])),
    ]
