"""A category as regression features: uncorrelated, of variance 1, and the most useful first.

States with an order get their normal score and low powers of their rank. Indicators of the commonest states
follow, or are all that there is.
"""

import math

from orienteer.arrays import Floats, Mask, Nodes
from orienteer.compiled import bare_kernel
from orienteer.statistics.counting import Categories
from orienteer.statistics.elementary import add_times, dot, fill_order
from orienteer.statistics.features import Features
from orienteer.statistics.normal import COUNT, HIGH, KNOT, LOW, MEAN, fill_intervals
from orienteer.statistics.state_orders import Room, fill_pair_counts, find_order

POWERS = 3


@bare_kernel
def describe_categories(
    features: Features, categories: Categories, totals: Floats, ordered: Mask, pairs: Floats, room: Room
) -> None:
    """Fill in all that `features` holds about each category by itself, given the `totals` of the states.

    If `pairs` has room, it gets the counts of each two states, and an order is sought where none is given.
    """
    fill_pair_counts(categories, pairs)
    rows, table = categories.codes.shape[1], room.intervals
    for variable in range(len(ordered)):
        size, counts = categories.states[variable], totals[categories.first[variable] :]
        if size < 2:
            continue
        order, commonest, entropy = room.orders[0, :size], room.orders[1, :size], 1e-9
        for state in range(size):
            order[state] = state
        features.graded[variable] = size > 2 and (
            ordered[variable] or (len(pairs) > 0 and find_order(categories, pairs, variable, room, order))
        )
        for place, state in enumerate(order):
            table[COUNT, place], table[KNOT, state] = counts[state], -counts[state]
            entropy -= counts[state] / rows * math.log(max(counts[state], 1.0) / rows)
        features.entropy[variable], features.rounding[variable] = entropy, fill_intervals(table, size)
        fill_order(table[KNOT, :size], commonest)
        for place, state in enumerate(order):
            features.bounds[variable, 0, state] = table[LOW, place]
            features.bounds[variable, 1, state] = table[HIGH, place]
            features.commonness[variable, commonest[place]] = place
        _fill_of_state(features, variable, order, commonest, rows, room)


@bare_kernel
def _fill_of_state(
    features: Features, variable: int, order: Nodes, commonest: Nodes, rows: int, room: Room
) -> None:
    """By Gram and Schmidt's method, with each state weighed by the root of its share."""
    table, basis, roots, size = room.intervals, room.square, room.square[0], len(order)
    for place, state in enumerate(order):
        roots[state] = math.sqrt((table[COUNT, place] + 1e-6) / rows)
    first, kept = features.first[variable], 1
    for term in range(-POWERS * features.graded[variable], size):
        if first + kept > features.first[variable + 1]:
            break
        line, through = basis[kept, :size], 0.0
        for place, state in enumerate(order):
            value = 1.0 * (state == commonest[max(term, 0)])
            if term < 0:
                middle = 2 * (through + table[COUNT, place] / 2) / rows - 1
                value = table[MEAN, place] if term == -POWERS else middle ** (POWERS + 1.0 + term)
            line[state], through = value * roots[state], through + table[COUNT, place]
        before = dot(line, line, size)
        for earlier in range(2 * kept):  # twice over, since what is left may be tiny
            other = basis[earlier % kept]
            add_times(other, -dot(line, other, size) / dot(other, other, size), line)
        after = dot(line, line, size)
        if after > 1e-20 * before:
            for state in range(size):
                features.of_state[first + kept - 1, state] = line[state] / (roots[state] * math.sqrt(after))
            kept += 1
