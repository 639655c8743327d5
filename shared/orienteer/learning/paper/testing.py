"""Runs the independence tests of one step: at once if they are few, and otherwise on every core."""

from collections.abc import Callable

import numpy as np

from orienteer.learning.study import Study, once_per_study
from orienteer.progress import Progress
from orienteer.statistics.independence import criterion_for
from orienteer.statistics.sifting import Sieve, new_sieve
from orienteer.threads import Signal, run_watched, thread_count

USUAL_ALPHA, CHANCE_NEIGHBOURS = 0.05, 10
"""Unless `alpha` is given, it leaves a variable no more than this many neighbours by chance after the first
tests. Every subset of them must then be tried, so with hundreds the method would never finish."""
ALONE = 200_000
"""In nanoseconds: about what it costs to hand work to other threads."""

Tests = Callable[[Sieve, int, int, int, Signal], int]
"""A kernel that takes a sieve, the item to start from, its part, the number of parts and a signal. It gives
the item at which the sieve's allowance ran out, or else the number of items."""


def run_tests(study: Study, tests: Tests, items: int, progress: Progress, brief: bool = False) -> None:
    """`brief` says that they are sure to end within a moment."""
    sieve = sieve_for(study)
    sieve.allowance[0] = ALONE
    if (start := tests(sieve, 0, 0, 1, np.zeros(2))) == items:
        progress(1.0)
        return
    sieves = [sieve_for(study, part) for part in range(thread_count())]
    for sieve in sieves:
        sieve.allowance[0] = np.inf
    run_watched(
        lambda part, signal: tests(sieves[part], start, part, len(sieves), signal),
        len(sieves),
        progress,
        brief,
    )


def sieve_for(study: Study, thread: int = 0) -> Sieve:
    sieves, options = _sieves(study), study.options
    if thread not in sieves:
        alpha = options.alpha or min(USUAL_ALPHA, CHANCE_NEIGHBOURS / len(study.names))
        sieves[thread] = new_sieve(study.data, study.scratch(thread), criterion_for(options.test, alpha))
    return sieves[thread]


@once_per_study
def _sieves(study: Study) -> dict[int, Sieve]:
    return {}
