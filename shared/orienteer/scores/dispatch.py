"""The one place that chooses between the kinds of family.

A set of parents has a quick score, from counts and the Gram matrix, and a full one, which is the best of all
the kinds that apply. The search proposes parents by the first, and the second has the last word.

Each kind is compiled apart and called at its address, so a table costs only the kinds that it can use.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numba

from orienteer.arrays import Floats, Nodes
from orienteer.compiled import Job, as_int, bare_kernel, borrowing_kernel, call_at
from orienteer.scores.bench import Bench
from orienteer.scores.cases import all_categories
from orienteer.scores.curves import curves_gain
from orienteer.scores.grouped_lines import grouped_lines_gain
from orienteer.scores.logistic import logistic_gain
from orienteer.scores.noisy_or import noisy_or_gain
from orienteer.scores.ordinal import ordinal_gain
from orienteer.scores.quick import category_score, fill_additive_gains, number_score, table_among_numbers
from orienteer.scores.tilted_table import tilted_table_gain
from orienteer.statistics.observations import Observations


class Contents(NamedTuple):
    """Which kinds of variable a table has."""

    categories: bool
    binary: bool
    graded: bool
    numbers: bool
    smooth: bool
    """Numbers with few ties."""
    features: bool
    """Categories with very many states have none, and get tables alone."""


class Family(NamedTuple):
    gain: Callable[[Bench, int, Nodes, float], float]
    """Of a child with some parents: -inf where the kind does not apply, or cannot beat the last argument."""
    suits: Callable[[Contents], bool]


FAMILIES = {
    "table": Family(table_among_numbers, lambda has: has.categories and has.numbers),
    "ordinal": Family(ordinal_gain, lambda has: has.graded),
    "logistic": Family(logistic_gain, lambda has: has.categories),
    "noisy_or": Family(noisy_or_gain, lambda has: has.binary),
    "tilted_table": Family(tilted_table_gain, lambda has: has.categories and has.numbers),
    "curves": Family(curves_gain, lambda has: has.smooth),
    "grouped_lines": Family(grouped_lines_gain, lambda has: has.categories and has.smooth),
}
LEAST_SQUARES = "least_squares"
"""The name of the quick score, where no kind applies or the model is not the exact one."""

KINDS, GROUPED = len(FAMILIES), list(FAMILIES).index("grouped_lines")
CATEGORY, NUMBER, ADDITIVE = range(KINDS, KINDS + 3)
"""The places in `Bench.entries` after those of the FAMILIES."""

_NODES = numba.int64[::1]


def contents_of(data: Observations) -> Contents:
    states, features = data.categories.states[:-1], data.features
    marks = (states > 0, states == 2, features.graded, states == 0, (states == 0) & ~features.graded)
    return Contents._make([*(bool(mark.any()) for mark in marks), len(features.gram) > 0])


def kernels_for(bench: Bench, has: Contents) -> dict[int, Job]:
    """What such a table needs compiled, by the place in `entries` where its address belongs."""
    family: tuple[Any, ...] = (numba.typeof(bench), numba.int64, _NODES)
    jobs = {
        place: Job(kind.gain, (*family, numba.float64))
        for place, kind in enumerate(FAMILIES.values())
        if kind.suits(has) and has.features
    }
    if has.categories:
        jobs[CATEGORY] = Job(category_score, (*family, numba.int64, _NODES, numba.int64))
    if has.numbers:
        jobs[NUMBER] = Job(number_score, family)
    if has.features:
        jobs[ADDITIVE] = Job(fill_additive_gains, (*family, _NODES, numba.float64[::1]))
    return jobs


@borrowing_kernel
def quick_score(bench: Bench, child: int, parents: Nodes, extra: int, shared: Nodes, counted: bool) -> float:
    """`parents` is sorted. `extra` is one of them or NO_VARIABLE. The others are `shared`, and need no
    counting if the last call has `counted` them."""
    if bench.data.categories.states[child]:
        return call_at(bench.entries[CATEGORY], (bench, child, parents, extra, shared, as_int(counted)))
    gain = call_at(bench.entries[NUMBER], (bench, child, parents))
    if not is_summed(bench, child):
        # A parent may only change the others' slopes, and then no sum of effects would propose it.
        gain = max(gain, call_at(bench.entries[GROUPED], (bench, child, parents, 0.0)))
    return gain


@borrowing_kernel
def is_summed(bench: Bench, child: int) -> bool:
    """Whether its quick score is a sum of effects and nothing else, as a number's usually is."""
    return not bench.data.categories.states[child] and not (bench.exact and bench.entries[GROUPED])


@borrowing_kernel
def additive_scores(bench: Bench, child: int, parents: Nodes, extras: Nodes, gains: Floats) -> None:
    call_at(bench.entries[ADDITIVE], (bench, child, parents, extras, gains))


@bare_kernel
def full_score(bench: Bench, child: int, parents: Nodes, quick: float) -> float:
    """The best gain of any kind of family. Each kind's own is left in `gains`."""
    turned = -math.inf
    if bench.exact and len(parents) == 1 and all_categories(bench, child, parents):
        # One category explains another as well as the other explains it, or a tree's arcs would take sides.
        lone = bench.lists[0, :1]
        lone[0] = child
        turned = _best_family(bench, parents[0], lone, quick)
    return max(turned, _best_family(bench, child, parents, quick))


@bare_kernel
def _best_family(bench: Bench, child: int, parents: Nodes, quick: float) -> float:
    best, bench.cases.listed[0] = -math.inf, -1
    for kind in range(KINDS):
        gain = -math.inf
        if bench.exact and bench.entries[kind]:
            gain = call_at(bench.entries[kind], (bench, child, parents, best))
        elif not kind and not bench.entries[NUMBER]:  # among categories alone, the quick score is the table's
            gain = quick
        bench.gains[kind], best = gain, gain if gain > best else best
    return best if best > -math.inf else quick
