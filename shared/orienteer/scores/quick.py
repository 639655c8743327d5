"""The scores that need no iteration. They propose parents, and are all that an inexact model has."""

import math

from orienteer.compiled import borrowing_kernel
from orienteer.scores.bench import BenchPointer, Nodes
from orienteer.scores.grouped_lines import grouped_lines_gain
from orienteer.scores.least_squares import extend, regress
from orienteer.scores.table import table_gain
from orienteer.scores.tuning import MOST_LOGISTIC_CLASSES
from orienteer.statistics.counting import stratify
from orienteer.statistics.features import Floats


def quick_score(
    bench: BenchPointer, child: int, parents: Nodes, extra: int, shared: Nodes, counted: int
) -> float:
    """A table among categories alone, least squares for a number, and the better of the two for the rest.

    `parents` is sorted. `extra` is one of them or NO_VARIABLE. The others are `shared`, and need no counting
    if the last call has `counted` them.
    """
    data = bench[0].data
    if not data.categories.states[child]:
        _, gain, price = regress(bench, child, False, parents)
        # A parent may only change the others' slopes, and then no sum of effects would propose it.
        return max(
            gain - price, grouped_lines_gain(bench, child, parents, 0.0) if bench[0].exact else -math.inf
        )
    if not counted:
        stratify(data.categories, bench[0].scratch.strata, shared, child)
    table = table_gain(data, bench[0].scratch, bench[0].priors, child, extra)
    if not data.features.sample.size:
        return table
    best = _beside_numbers(bench, child, True, parents, table)
    return (
        max(best, _beside_numbers(bench, child, False, parents, table))
        if data.features.graded[child]
        else best
    )


@borrowing_kernel
def _beside_numbers(bench: BenchPointer, child: int, by_class: bool, parents: Nodes, table: float) -> float:
    """A sum of all effects, or the categories' table plus what the numbers add to the categories' sum."""
    _, gain, price = regress(bench, child, by_class, parents)
    without, paid = bench[0].partial[1], bench[0].partial[2]
    entropy = bench[0].data.rows * bench[0].data.features.entropy[child]
    # What the table has explained is no longer there for the numbers to explain.
    room = min(1.0, max(entropy - table - paid, 0.0) / max(entropy - without, 1e-9))
    return max(gain - price, table + room * (gain - without) - (price - paid))


def fill_additive_gains(
    bench: BenchPointer, child: int, parents: Nodes, extras: Nodes, gains: Floats
) -> float:
    """What each extra parent would add to a category's sum of effects, where a table might be too wide to
    show it."""
    graded = bench[0].data.features.graded[child]
    many = graded and bench[0].data.categories.states[child] > MOST_LOGISTIC_CLASSES
    gains[: len(extras)] = -math.inf
    for view in range(many, 1 + graded):
        size, before, _ = regress(bench, child, not view, parents)
        for at in range(len(extras)):
            _, gain, price = extend(bench, child, not view, size, before, extras[at], True, True)
            gains[at] = max(gains[at], gain - before - price)
    return 0.0
