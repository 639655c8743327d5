"""Finds the order in which a category's states act on other categories, where the table gives none.

It is the first axis of a correspondence analysis of the category against all that it is clearly associated
with. A family may then spend one slope on the category, where a table would spend one for each state.
"""

import math

import numpy as np

from orienteer.arrays import Floats, Nodes
from orienteer.compiled import Record, bare_kernel
from orienteer.statistics.bitsets import count_common
from orienteer.statistics.counting import Categories
from orienteer.statistics.elementary import add_times, dot, fill_order
from orienteer.statistics.normal import COUNT, KNOT, MEAN, fill_intervals

RARE = 3.0
"""In rows. Added to each state's count, so that two rare states that meet once are no association."""
LABELS_SUFFICE = 0.9
"""The labels' own order stands if it accounts for this share of what the found one does."""
MOST_ITERATIONS = 200


class Room(Record):
    """Scratch space for one category at a time."""

    intervals: Floats
    square: Floats
    lines: Floats
    orders: Nodes


def new_room(states: int) -> Room:
    square, lines = np.empty((2, states + 1, states))
    return Room(np.empty((KNOT + 1, states)), square, lines, np.empty((2, states), np.int64))


@bare_kernel
def fill_pair_counts(categories: Categories, counts: Floats) -> None:
    """How many rows have each two states."""
    bits = categories.bits
    for a in range(len(counts)):
        for b in range(a + 1):
            counts[a, b] = counts[b, a] = count_common(bits[a], bits[b])


@bare_kernel
def find_order(categories: Categories, pairs: Floats, variable: int, room: Room, order: Nodes) -> bool:
    """Whether the variable has a clear association. If so, `order` gets its states from one end to the other.

    It comes in as the labels' own.
    """
    start, size = categories.first[variable], categories.states[variable]
    if not _fill_spread(categories, pairs, variable, room):
        return False
    axis, turned, widest = room.lines[0, :size], room.lines[1, :size], 0
    for state in range(size):
        widest = state if room.square[state, state] > room.square[widest, widest] else widest
        axis[state] = 0
    axis[widest] = 1
    for _ in range(MOST_ITERATIONS):  # the power method
        for state in range(size):
            turned[state] = dot(room.square[state], axis, size)
        length = math.sqrt(dot(turned, turned, size))
        settled = dot(turned, axis, size) > (1 - 1e-12) * length
        for state in range(size):
            axis[state] = turned[state] / length
        if settled:
            break
    for state in range(size):
        axis[state] /= math.sqrt(pairs[start + state, start + state] + RARE)
    found = room.orders[1, :size]
    fill_order(axis, found)
    if _merit(order, pairs, start, room) < LABELS_SUFFICE * _merit(found, pairs, start, room):
        for place in range(size):
            order[place] = found[place]
    return True


@bare_kernel
def _fill_spread(categories: Categories, pairs: Floats, variable: int, room: Room) -> bool:
    """Into `square`: the products of the states' residuals, in the tables that are far from independent."""
    first, size, rows = categories.first, categories.states[variable], categories.codes.shape[1]
    residuals, weights, found = room.lines[1:], room.lines[0], False
    for state in range(size):
        weights[state] = 1 / math.sqrt(pairs[first[variable] + state, first[variable] + state] + RARE)
        room.square[state, :size] = 0
    for other in range(len(first) - 1):
        count, squares = categories.states[other], 0.0
        for at in range(count):
            slot = first[other] + at
            share, weight = pairs[slot, slot] / rows, 1 / math.sqrt(pairs[slot, slot] + RARE)
            for state in range(size):
                own = first[variable] + state
                residuals[at, state] = (pairs[own, slot] - pairs[own, own] * share) * weight * weights[state]
                squares += residuals[at, state] * residuals[at, state]
        degrees = (size - 1) * (count - 1)
        if count > 1 and other != variable and rows * squares > degrees + 6 * math.sqrt(2 * degrees) + 15:
            found = True
            for at in range(count):
                for state in range(size):
                    add_times(residuals[at], residuals[at, state], room.square[state, :size])
    return found


@bare_kernel
def _merit(order: Nodes, pairs: Floats, start: int, room: Room) -> float:
    """How much of the spread lies along the normal scores that the states have in this order."""
    table, axis, size, total = room.intervals, room.lines[0], len(order), 0.0
    for place, state in enumerate(order):
        table[COUNT, place] = pairs[start + state, start + state]
    fill_intervals(table, size)
    for place, state in enumerate(order):
        axis[state] = table[MEAN, place] * math.sqrt(table[COUNT, place])
    for state in range(size):
        total += axis[state] * dot(room.square[state], axis, size)
    return total / max(dot(axis, axis, size), 1e-12)
