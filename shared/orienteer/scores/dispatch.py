"""The one place that chooses between the kinds of family.

A set of parents has a quick score, from counts and the Gram matrix, and a full one, which is the best of all
the kinds that apply. The search proposes parents by the first, and the second has the last word.
"""

import math
from typing import NamedTuple

import numba

from orienteer.compiled import bare_kernel, borrowing_kernel, entry_point
from orienteer.scores.bench import Bench, BenchPointer, Nodes
from orienteer.scores.cases import all_categories
from orienteer.scores.curves import curves_gain
from orienteer.scores.grouped_lines import grouped_lines_gain
from orienteer.scores.logistic import logistic_gain
from orienteer.scores.noisy_or import noisy_or_gain
from orienteer.scores.ordinal import ordinal_gain
from orienteer.scores.quick import fill_additive_gains, quick_score
from orienteer.scores.table import table_gain
from orienteer.scores.tilted_table import tilted_table_gain
from orienteer.statistics.counting import NO_VARIABLE, stratify

FAMILIES = (
    "table",
    "ordinal",
    "logistic",
    "noisy_or",
    "tilted_table",
    "curves",
    "grouped_lines",
    "least_squares",
)
"""The last is the quick score, where nothing else applies or the model is not the exact one."""


@bare_kernel
def _best_family(bench: BenchPointer, child: int, parents: Nodes, quick: float) -> float:
    """Each kind gives -inf where it does not apply, or cannot beat the best so far. They are in FAMILIES'
    order."""
    bench[0].cases.listed[0] = -1
    best = _note(bench, 0, -math.inf, _table(bench, child, parents, quick))
    best = _note(bench, 1, best, ordinal_gain(bench, child, parents, best))
    best = _note(bench, 2, best, logistic_gain(bench, child, parents, best))
    best = _note(bench, 3, best, noisy_or_gain(bench, child, parents, best))
    best = _note(bench, 4, best, tilted_table_gain(bench, child, parents, best))
    best = _note(bench, 5, best, curves_gain(bench, child, parents, best))
    best = _note(bench, 6, best, grouped_lines_gain(bench, child, parents, best))
    return best if best > -math.inf else quick


def full_score(bench: BenchPointer, child: int, parents: Nodes, quick: float) -> float:
    """The best gain of any kind of family. Each kind's own is left in `gains`."""
    bench[0].gains[:] = -math.inf
    if not bench[0].exact:
        return quick
    turned = -math.inf
    if len(parents) == 1 and all_categories(bench, child, parents):
        # One category explains another as well as the other explains it, or a tree's arcs would take sides.
        lone = bench[0].lists[0, :1]
        lone[0] = child
        turned = _best_family(bench, parents[0], lone, quick)
    return max(turned, _best_family(bench, child, parents, quick))


@borrowing_kernel
def _note(bench: BenchPointer, family: int, best: float, gain: float) -> float:
    bench[0].gains[family] = gain
    return gain if gain > best else best


@bare_kernel
def _table(bench: BenchPointer, child: int, parents: Nodes, quick: float) -> float:
    data, scratch = bench[0].data, bench[0].scratch
    if not all_categories(bench, child, parents):
        return -math.inf
    if not data.features.sample.size:
        return quick
    stratify(data.categories, scratch.strata, parents, child)
    return table_gain(data, scratch, bench[0].priors, child, NO_VARIABLE)


class Entries(NamedTuple):
    """The addresses of `quick_score`, `full_score` and `fill_additive_gains`, for `call_at`."""

    quick: int
    full: int
    additive: int


_entries: list[Entries] = []


def entries_for(bench: Bench) -> Entries:
    """Every bench has the same type, which is slow to work out, so the first one serves for all."""
    if not _entries:
        whole, nodes = numba.int64, numba.int64[::1]
        family = (numba.types.CPointer(numba.typeof(bench)), whole, nodes)
        quick = entry_point(quick_score, *family, whole, nodes, whole)
        full = entry_point(full_score, *family, numba.float64)
        additive = entry_point(fill_additive_gains, *family, nodes, numba.float64[::1])
        _entries.append(Entries(quick.address, full.address, additive.address))
    return _entries[0]
