"""Moves variables within an order. Each has a position between 0 and 1, so a move disturbs no other."""

import math

import numpy as np

from orienteer.arrays import Floats, Nodes
from orienteer.compiled import Record, bare_kernel, borrowing_kernel, kernel
from orienteer.learning.search.memo import scramble, set_key
from orienteer.learning.search.parents import add_chances, best_parents
from orienteer.learning.search.steps import IDLE, ONE, TOLERANCE, Steps, row_for
from orienteer.statistics.bitsets import Words, lowest_bit
from orienteer.statistics.elementary import log
from orienteer.threads import DONE, STOP, Signal

OTHER, THEIR_BIT, MY_BIT, SIDE = range(4)
POSITION, VALUE = range(2)
AVAILABLE, CHOSEN = range(2)
GREEDY, SAMPLING, SHAKING = 0.0, 1.0, 1000.0
"""Temperatures."""


class Walker(Record):
    """One order with its best DAG, and one thread's scratch space for moving it."""

    numbers: Floats
    """Each variable's POSITION, and its family's VALUE."""
    sets: Words
    """Each variable's AVAILABLE candidates, and those CHOSEN as its parents."""
    memo: Words
    random: Words
    unsettled: Nodes
    """Whether each variable may have a better place now."""
    turns: Nodes
    """The variables, as it goes through them. Two walkers that go opposite ways score different families at
    first, and then find the rest in their shared memo."""
    ranked: Nodes
    """Each variable's links, counted from its first, as they were last sorted by position."""
    steps: Steps
    start: Nodes
    """Where each variable's `links` start."""
    links: Nodes
    """To the variables that it may be a parent or a child of, since only their order matters to it: the OTHER
    variable; THEIR_BIT among my candidates and MY_BIT among theirs, or 0; and the SIDE on which it must stay:
    -1 before me, 1 after me, or 0."""
    prune_nats: float
    """A variable is moved no further once it has lost this many nats. The families out there cost most."""


@bare_kernel
def uniform(random: Words) -> float:
    random[0] += np.uint64(0x9E3779B97F4A7C15)
    return ((scramble(random[0]) >> np.uint64(12)) + 0.5) / 2.0**52


@kernel
def walk(
    walker: Walker,
    shakes: int,
    samples: int,
    chances: Floats,
    signal: Signal,
) -> None:
    """Climb to a local best order; try `shakes` times to find a better one nearby; then sample around it.

    The walker ends at the best order. `chances` gains, for each of the `samples`, the probability of each
    candidate arc in one sampled order.
    """
    numbers, sets, size = walker.numbers, walker.sets, len(walker.numbers)
    kept_numbers, kept_sets, kept_total = np.empty_like(numbers), np.empty_like(sets), -math.inf
    for variable in walker.turns:
        available = np.uint64(0)
        for link in walker.links[walker.start[variable] : walker.start[variable + 1]]:
            if numbers[link[OTHER], POSITION] < numbers[variable, POSITION]:
                available |= np.uint64(link[THEIR_BIT])
        sets[variable, AVAILABLE], walker.unsettled[variable] = available, 1
        numbers[variable, VALUE], sets[variable, CHOSEN] = best_parents(walker.steps, variable, available)
    for shake in range(shakes + 1):
        if shake:
            _shake(walker)
        _climb(walker, signal)
        total = 0.0
        for variable in range(size):
            total += numbers[variable, VALUE]
        if total > kept_total - TOLERANCE:
            kept_total = total
            _copy(numbers, sets, kept_numbers, kept_sets)
        else:
            _copy(kept_numbers, kept_sets, numbers, sets)
        signal[DONE] = shake / (shakes + 1)
        if signal[STOP]:
            return
    for _ in range(samples):
        for variable in walker.turns[: 0 if signal[STOP] else size]:
            _move(walker, variable, SAMPLING)
        for variable in walker.turns[: 0 if signal[STOP] else size]:
            add_chances(
                walker.steps, variable, sets[variable, CHOSEN], sets[variable, AVAILABLE], chances[variable]
            )
    _copy(kept_numbers, kept_sets, numbers, sets)


@bare_kernel
def _copy(numbers: Floats, sets: Words, to_numbers: Floats, to_sets: Words) -> None:
    for variable in range(len(numbers)):
        for field in range(2):
            to_numbers[variable, field], to_sets[variable, field] = (
                numbers[variable, field],
                sets[variable, field],
            )


@borrowing_kernel
def _climb(walker: Walker, signal: Signal) -> None:
    size, moving = len(walker.numbers), True
    while moving and not signal[STOP]:
        moving, offset = False, int(uniform(walker.random) * size)
        for step in range(size):
            variable = offset + step - size * (offset + step >= size)
            if walker.unsettled[variable] and not signal[STOP]:
                moving |= _move(walker, variable, GREEDY) > TOLERANCE
                walker.unsettled[variable] = 0


@borrowing_kernel
def _shake(walker: Walker) -> None:
    """Put one variable, and some of its parents and children, in random places."""
    centre = int(uniform(walker.random) * len(walker.numbers))
    for link in walker.links[walker.start[centre] : walker.start[centre + 1]]:
        parent = walker.sets[centre, CHOSEN] & np.uint64(link[THEIR_BIT])
        child = walker.sets[link[OTHER], CHOSEN] & np.uint64(link[MY_BIT])
        if (parent or child) and uniform(walker.random) < 0.5:
            _move(walker, link[OTHER], SHAKING)
    _move(walker, centre, SHAKING)


@bare_kernel
def _move(
    walker: Walker,
    variable: int,
    temperature: float,
) -> float:
    """Put the variable in a gap between its neighbours, drawn by its score at this temperature. Gives the
    gain."""
    first, end, numbers, sets = (
        walker.start[variable],
        walker.start[variable + 1],
        walker.numbers,
        walker.sets,
    )
    links, ranked, count, now = walker.links[first:end], walker.ranked[first:end], end - first, 0
    for place in range(count):
        at = ranked[place]
        position = numbers[links[at, OTHER], POSITION]
        while place and numbers[links[ranked[place - 1], OTHER], POSITION] > position:
            ranked[place], place = ranked[place - 1], place - 1
        ranked[place] = at
        now += position < numbers[variable, POSITION]

    gap, gain, best = now, 0.0, _noise(walker.random, temperature)
    for step in (-1, 1):
        place, available, theirs = now, sets[variable, AVAILABLE], 0.0
        mine, chosen = numbers[variable, VALUE], sets[variable, CHOSEN]
        while 0 <= place + step <= count:
            link = links[ranked[min(place, place + step)]]
            if link[SIDE]:
                break
            other, their_bit, my_bit = link[OTHER], np.uint64(link[THEIR_BIT]), np.uint64(link[MY_BIT])
            place, available = place + step, available ^ their_bit
            their_set, value = sets[other, AVAILABLE] ^ my_bit, numbers[other, VALUE]
            theirs += _after_flip(walker, other, their_set, my_bit, value, sets[other, CHOSEN])[0] - value
            mine, chosen = _after_flip(walker, variable, available, their_bit, mine, chosen)
            total = theirs + mine - numbers[variable, VALUE]
            merit = total + _noise(walker.random, temperature)
            if merit > best:
                gap, gain, best = place, total, merit
            if total < -walker.prune_nats:
                break

    low = numbers[links[ranked[gap - 1], OTHER], POSITION] if gap else 0.0
    high = numbers[links[ranked[gap], OTHER], POSITION] if gap < count else 1.0
    position = low + (high - low) * (0.05 + 0.9 * uniform(walker.random))
    if not low < position < high:  # no number is left in the gap
        return 0.0
    numbers[variable, POSITION] = position
    for step in range(abs(gap - now)):
        link = links[ranked[now + step if gap > now else now - 1 - step]]
        for child, bit in ((link[OTHER], np.uint64(link[MY_BIT])), (variable, np.uint64(link[THEIR_BIT]))):
            sets[child, AVAILABLE] ^= bit
            _choose_again(walker, child, bit)
    return gain


@bare_kernel
def _noise(random: Words, temperature: float) -> float:
    """Gumbel noise, so that the best noisy score is a fair draw. When greedy, just enough to break ties."""
    return (
        -temperature * log(-log(uniform(random)) + 1e-30) if temperature else uniform(random) * TOLERANCE / 2
    )


@borrowing_kernel
def _choose_again(walker: Walker, child: int, bit: np.uint64) -> None:
    available, value, chosen = (
        walker.sets[child, AVAILABLE],
        walker.numbers[child, VALUE],
        walker.sets[child, CHOSEN],
    )
    walker.numbers[child, VALUE], chosen = _after_flip(walker, child, available, bit, value, chosen)
    touched = chosen ^ walker.sets[child, CHOSEN]
    walker.sets[child, CHOSEN] = chosen
    if touched:
        walker.unsettled[child], touched = 1, touched | chosen
    while touched:
        walker.unsettled[walker.steps.candidates.members[child, lowest_bit(touched)]] = 1
        touched &= touched - ONE


@borrowing_kernel
def _after_flip(
    walker: Walker, child: int, available: np.uint64, bit: np.uint64, value: float, chosen: np.uint64
) -> tuple[float, np.uint64]:
    """A family's value and parents, now that one candidate has joined or left those `available`.

    Losing one that it does not use changes nothing. Nor does gaining one that left these parents alone
    before.
    """
    if bit & (chosen | walker.steps.candidates.required[child]):
        return _look_up(walker, child, available)
    if not bit & available or bit & walker.steps.sets[row_for(walker.steps, child, chosen), IDLE]:
        return value, chosen
    value, found = _look_up(walker, child, available)
    if found == chosen:
        walker.steps.sets[row_for(walker.steps, child, chosen), IDLE] |= bit
    return value, found


@bare_kernel
def _look_up(walker: Walker, child: int, available: np.uint64) -> tuple[float, np.uint64]:
    key = set_key(child, available)
    entry = walker.memo[key & np.uint64(len(walker.memo) - 1)]
    if entry[0] != key:
        value, chosen = best_parents(walker.steps, child, available)
        entry[0], entry[1], entry[2] = key, np.float64(value).view(np.uint64), chosen
    return np.uint64(entry[1]).view(np.float64), entry[2]
