"""Gets the search's kernels compiled or loaded: those that a table needs, and all at once."""

from functools import cache

import numba
import numpy as np

from orienteer.compiled import Job, address_of, compile_together
from orienteer.learning.search.families import Scorer, family_score, fill_gains, fill_gains_by_kind
from orienteer.learning.search.orders import Neighbours, Walker, walk
from orienteer.learning.search.parents import Candidates, new_lists
from orienteer.scores.dispatch import kernels_for


def make_ready(scorer: Scorer) -> None:
    """Give the scorer's bench the addresses of its kernels."""
    jobs = kernels_for(scorer.bench)
    scorer.bench.entries[list(jobs)] = _addresses(numba.typeof(scorer), tuple(jobs.values()))


@cache
def _addresses(scorer: object, entries: tuple[Job, ...]) -> list[int]:
    whole, mask, line, matrix = numba.int64, numba.boolean[:, ::1], numba.float64[::1], numba.float64[:, ::1]
    callers = [
        Job(walk, (scorer, *_walk_records(), whole, whole, matrix, line)),
        Job(fill_gains, (scorer, mask, mask, matrix, numba.float64, whole, whole, line)),
        Job(fill_gains_by_kind, (scorer, mask, matrix)),
        Job(family_score, (scorer, whole, whole[::1])),
    ]
    compile_together([callers[0], *entries, *callers[1:]])
    return [address_of(*entry) for entry in entries]


def _walk_records() -> list[object]:
    """Their types, from empty specimens."""
    nodes, words, floats = np.zeros((0, 0), np.int64), np.zeros((0, 0), np.uint64), np.zeros((0, 0))
    specimens = (
        Candidates(nodes, floats, words.ravel(), floats),
        Neighbours(nodes.ravel(), nodes),
        Walker(floats, words, words, words.ravel(), nodes.ravel(), nodes.ravel(), new_lists(), 0.0),
    )
    return [numba.typeof(specimen) for specimen in specimens]
