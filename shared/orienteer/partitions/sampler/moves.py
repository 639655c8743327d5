"""The sampler's two moves: collapsed Gibbs for one row, and splitting or merging whole clusters.

The split is Dahl's sequentially allocated one: two rows anchor the halves, and the rest choose in turn.
"""

import math

import numpy as np

from orienteer.arrays import Floats, Integers
from orienteer.compiled import Record, as_int, bare_kernel, borrowing_kernel
from orienteer.partitions.notation import Labels
from orienteer.partitions.sampler.likelihood import Clusters, Rows, absorb, clear, fill, log_predictive

UNPLACED = -1
SPARE_SLOTS = 3
"""A split or merge builds both halves and the whole beside the live clusters."""


class Weights(Record):
    """The centered prior, as tables that give a row's log weight for a cluster in constant time."""

    joining: Floats
    opened: Floats
    guess: Labels
    """Each row's block, or UNPLACED. The distance is measured on the rows that have one."""
    penalties: Floats
    """Psi times the growth of a block's term in the distance, when it has this many rows and gains one."""


class State(Record):
    labels: Labels
    """Each row's slot, or UNPLACED."""
    slots: Integers
    """The live slots first. The clusters in the others are always at the prior."""
    live: Integers
    """One number: how many slots are live."""
    overlaps: Integers
    """[slot, block of the guess] -> rows. The last column sums the others."""
    chances: Floats
    """The chance with which each row last drew its slot."""
    odds: Floats
    """Scratch space: a row's weight for each slot."""
    members: Labels
    """Scratch space: the rows of a split or merge, and the half of each."""


@borrowing_kernel
def _log_prior(weights: Weights, state: State, clusters: Clusters, row: int, slot: int) -> float:
    """The prior's log weight for a row to enter a slot. An empty one opens a cluster."""
    if clusters.sizes[slot] == 0:
        return weights.opened[state.live[0]]
    weight, block = weights.joining[clusters.sizes[slot]], weights.guess[row]
    if block != UNPLACED:
        weight += (
            2 * weights.penalties[state.overlaps[slot, block]] - weights.penalties[state.overlaps[slot, -1]]
        )
    return weight


@borrowing_kernel
def _count(
    rows: Rows, clusters: Clusters, weights: Weights, state: State, row: int, slot: int, sign: int
) -> None:
    absorb(rows, clusters, row, slot, sign)
    if weights.guess[row] != UNPLACED:
        state.overlaps[slot, weights.guess[row]] += sign
        state.overlaps[slot, -1] += sign


@bare_kernel
def _empty(rows: Rows, clusters: Clusters, state: State, slot: int) -> None:
    clear(rows, clusters, slot)
    for block in range(state.overlaps.shape[1]):
        state.overlaps[slot, block] = 0


@borrowing_kernel
def _swap_to_edge(state: State, slot: int) -> None:
    """Put a slot just past the live ones."""
    place = 0
    while state.slots[place] != slot:
        place += 1
    state.slots[place] = state.slots[state.live[0]]
    state.slots[state.live[0]] = slot


@bare_kernel
def recount(rows: Rows, clusters: Clusters, weights: Weights, state: State, active: int) -> float:
    """Build the clusters afresh from the labels, which sheds rounding errors. Returns the log posterior."""
    for place in range(min(len(state.slots), state.live[0] + SPARE_SLOTS)):
        _empty(rows, clusters, state, state.slots[place])
    state.live[0] = 0
    total = 0.0
    for row in range(active):
        slot = as_int(state.labels[row])
        if slot != UNPLACED:
            total += _log_prior(weights, state, clusters, row, slot)
            total += log_predictive(rows, clusters, row, slot, rows.incomplete[row])
            if clusters.sizes[slot] == 0:
                _swap_to_edge(state, slot)
                state.live[0] += 1
            _count(rows, clusters, weights, state, row, slot, 1)
    return total


@bare_kernel
def gibbs(
    rows: Rows, clusters: Clusters, weights: Weights, state: State, active: int, random: np.random.Generator
) -> None:
    """Draw the cluster of each of the first `active` rows in turn, given all the other rows."""
    odds = state.odds
    for row in range(active):
        slot = as_int(state.labels[row])
        if slot != UNPLACED:
            _count(rows, clusters, weights, state, row, slot, -1)
            if clusters.sizes[slot] == 0:
                clear(rows, clusters, slot)
                state.live[0] -= 1
                _swap_to_edge(state, slot)
        live, best = state.live[0], -np.inf
        for place in range(live + 1):
            slot = state.slots[place]
            odds[place] = _log_prior(weights, state, clusters, row, slot)
            odds[place] += log_predictive(rows, clusters, row, slot, rows.incomplete[row])
            best = max(best, odds[place])
        total = 0.0
        for place in range(live + 1):
            behind = best - odds[place]
            total += 1.0 if behind == 0 else math.exp(-behind) if behind < 40 else 0.0
            odds[place] = total
        target, place = random.random() * total, 0
        while place < live and odds[place] <= target:
            place += 1
        slot = state.slots[place]
        state.chances[row] = (odds[place] - odds[place - 1] if place else odds[0]) / total
        state.live[0] += place == live
        state.labels[row] = slot
        if rows.incomplete[row]:
            fill(rows, clusters, row, slot, random)
        _count(rows, clusters, weights, state, row, slot, 1)


@bare_kernel
def split_or_merge(
    rows: Rows, clusters: Clusters, weights: Weights, state: State, active: int, random: np.random.Generator
) -> bool:
    """Propose to split a random row's cluster between it and a fellow row, or to merge it with another."""
    labels, members, odds, live = state.labels, state.members, state.odds, state.live[0]
    first, splitting = int(random.random() * active), random.random() < 0.5
    size = clusters.sizes[labels[first]]
    candidates = size - 1 if splitting else active - size
    opening = weights.opened[live if splitting else live - 1]
    if candidates == 0 or opening == -np.inf:
        return False
    second, passed = -1, int(random.random() * candidates)
    while passed >= 0:
        second += 1
        passed -= second != first and (labels[second] == labels[first]) == splitting
    members[0, 0], members[1, 0], count = first, second, 2
    for row in range(active):
        if (labels[row] == labels[first] or labels[row] == labels[second]) and row != first and row != second:
            place = 2 + int(random.random() * (count - 1))  # shuffles as it goes
            members[count, 0] = members[place, 0]
            members[place, 0] = row
            count += 1

    # The posterior is a product of each row's weight as it enters, so the odds of the halves against the
    # whole, over the chance of proposing those halves, come to a product as well.
    left, right, whole, log_ratio = state.slots[live], state.slots[live + 1], state.slots[live + 2], 0.0
    for place in range(count):
        row, goes_left = as_int(members[place, 0]), place == 0
        for side in range(SPARE_SLOTS if place else 0):
            slot = state.slots[live + side]
            odds[side] = _log_prior(weights, state, clusters, row, slot) if clusters.sizes[slot] else opening
            odds[side] += log_predictive(rows, clusters, row, slot, False)
        if place == 1:
            log_ratio += odds[1] - odds[2]
        elif place > 1:
            lesser = math.exp(-abs(odds[0] - odds[1]))
            log_ratio += max(odds[0], odds[1]) + math.log(1 + lesser) - odds[2]
            if splitting:
                goes_left = random.random() * (1 + lesser) < (1 if odds[0] > odds[1] else lesser)
            else:
                goes_left = labels[row] == labels[first]
        members[place, 1] = goes_left
        for slot in (left if goes_left else right, whole):
            _count(rows, clusters, weights, state, row, slot, 1)
    # The chance of picking `second` to merge the halves, against that of picking it to split the whole.
    log_ratio += math.log((count - 1) / (active - clusters.sizes[left]))

    if math.log(random.random()) >= (log_ratio if splitting else -log_ratio):
        for place in range(live, live + SPARE_SLOTS):
            _empty(rows, clusters, state, state.slots[place])
        return False
    labels[second] = right if splitting else labels[first]
    for place in range(count):
        labels[members[place, 0]] = labels[first] if members[place, 1] else labels[second]
    recount(rows, clusters, weights, state, active)
    return True
