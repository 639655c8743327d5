"""The scores that need no iteration. They propose parents, and are all that an inexact model has."""

import math

from orienteer.compiled import bare_kernel, borrowing_kernel
from orienteer.scores.bench import Bench, Nodes
from orienteer.scores.cases import all_categories
from orienteer.scores.least_squares import extend, regress
from orienteer.scores.table import table_gain
from orienteer.scores.tuning import MOST_LOGISTIC_CLASSES
from orienteer.statistics.counting import NO_VARIABLE, stratify
from orienteer.statistics.features import Floats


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
    """What each extra parent would add to a category's sum of effects, where a table might be too wide to
    show it."""
    graded = bench.data.features.graded[child]
    many = graded and bench.data.categories.states[child] > MOST_LOGISTIC_CLASSES
    gains[: len(extras)] = -math.inf
    for view in range(many, 1 + graded):
        size, before, _ = regress(bench, child, not view, parents)
        for at in range(len(extras)):
            _, gain, price = extend(bench, child, not view, size, before, extras[at], True, True)
            gains[at] = max(gains[at], gain - before - price)
    return 0.0
