"""The scores that need no iteration. They propose parents, and are all that an inexact model has."""

import math

from orienteer.arrays import Floats, Nodes
from orienteer.compiled import bare_kernel, borrowing_kernel
from orienteer.scores.bench import Bench
from orienteer.scores.cases import all_categories
from orienteer.scores.least_squares import extend, fill_slopes, gain_of, may_bend, regress, take_first
from orienteer.scores.table import table_gain
from orienteer.scores.tuning import MOST_LOGISTIC_CLASSES
from orienteer.statistics.counting import NO_VARIABLE, stratify


@bare_kernel
def number_score(bench: Bench, child: int, parents: Nodes) -> float:
    _, gain, price = regress(bench, child, False, parents)
    return gain - price


@bare_kernel
def category_score(
    bench: Bench, child: int, parents: Nodes, extra: int, shared: Nodes, counted: int
) -> float:
    """A table among categories alone. Beside numbers, the better of that and least squares."""
    data = bench.data
    if not counted:
        stratify(data.categories, bench.scratch.strata, shared, child)
    table = table_gain(data, bench.scratch, bench.priors, child, extra)
    if not data.features.sample.size:
        return table
    best = _beside_numbers(bench, child, True, parents, table)
    return (
        max(best, _beside_numbers(bench, child, False, parents, table))
        if data.features.graded[child]
        else best
    )


@borrowing_kernel
def _beside_numbers(bench: Bench, child: int, by_class: bool, parents: Nodes, table: float) -> float:
    """A sum of all effects, or the categories' table plus what the numbers add to the categories' sum."""
    _, gain, price = regress(bench, child, by_class, parents)
    without, paid = bench.partial[1], bench.partial[2]
    entropy = bench.data.rows * bench.data.features.entropy[child]
    # What the table has explained is no longer there for the numbers to explain.
    room = min(1.0, max(entropy - table - paid, 0.0) / max(entropy - without, 1e-9))
    return max(gain - price, table + room * (gain - without) - (price - paid))


@bare_kernel
def table_among_numbers(bench: Bench, child: int, parents: Nodes, to_beat: float) -> float:
    """The table alone, of a family that has no number."""
    if not all_categories(bench, child, parents):
        return -math.inf
    stratify(bench.data.categories, bench.scratch.strata, parents, child)
    return table_gain(bench.data, bench.scratch, bench.priors, child, NO_VARIABLE)


@bare_kernel
def fill_additive_gains(bench: Bench, child: int, parents: Nodes, extras: Nodes, gains: Floats) -> float:
    """What each extra parent would add to a sum of effects. That is quick for a number, and shows what a
    category's table might be too wide to show."""
    states = bench.data.categories.states
    by_class = states[child] > 0 and not (
        bench.data.features.graded[child] and states[child] > MOST_LOGISTIC_CLASSES
    )
    by_score = bench.data.features.graded[child] or not states[child]
    gains[: len(extras)] = -math.inf
    for view in range(not by_class, 1 + by_score):
        size, before, _ = regress(bench, child, not view, parents)
        if not states[child]:
            fill_slopes(bench, size)
        for at, extra in enumerate(extras):
            grown, price = take_first(bench, child, not view, size, extra)
            gain = gain_of(bench, child, not view, grown) if grown > size else before
            if states[child] or states[extra] or may_bend(bench, child, size, extra, grown):
                _, gain, further = extend(bench, child, not view, grown, gain, extra)
                price += further
            gains[at] = max(gains[at], gain - before - price)
    return 0.0
