"""Fits one factor to some columns' correlations, and finds the other columns that it drives."""

import math

import numpy as np

from orienteer.arrays import Floats, Mask, Nodes, Singles
from orienteer.compiled import bare_kernel

LEAST_LOADING = 0.3
SLACK = 0.12
"""How far a correlation may be from the product of its loadings, as a share of the loading."""
ROUNDS = 25
ALWAYS_REFITTED = 12
"""A factor with more members than this is fitted again only once it has grown by a quarter."""

LOADINGS, SPARE, ALONG, SQUARES = range(4)


def loadings_of(correlations: Singles, members: Nodes) -> Floats:
    room = np.empty((2, len(members)))
    fit_loadings(correlations, members, room[LOADINGS], room[SPARE])
    return room[LOADINGS]


@bare_kernel
def grow(
    correlations: Singles,
    closest: Nodes,
    apart: Mask,
    free: Mask,
    rows: int,
    members: Nodes,
    room: Floats,
    open_to: Mask,
) -> int:
    """To the first three `members` add, best first, each free column whose correlations with the members are
    in step with their loadings, and which has a member among its `closest`. Gives their number."""
    loadings, along, squares = room[LOADINGS], room[ALONG], room[SQUARES]
    count, fitted, summed, length = 3, 0, 0, 0.0
    while True:
        if count <= ALWAYS_REFITTED or 4 * count > 5 * fitted:
            fit_loadings(correlations, members[:count], loadings, room[SPARE])
            fitted, summed, length = count, 0, 0.0
            for other in range(len(free)):
                along[other], squares[other], open_to[other], room[SPARE, other] = 0.0, 0.0, free[other], 0.0
        for at in range(summed, count):
            member, length = members[at], length + loadings[at] ** 2
            for other in range(len(free)):
                along[other] += correlations[member, other] * loadings[at]
                squares[other] += correlations[member, other] ** 2
                open_to[other] &= not apart[member, other]
            open_to[member], room[SPARE, member] = False, 1.0
        best, merit, summed = -1, -np.inf, count
        for other in range(len(free)):
            size = abs(along[other]) / length
            if open_to[other] and size >= LEAST_LOADING:
                misfit, near = math.sqrt(abs(squares[other] - size * size * length) / count), 0.0
                for rank in range(closest.shape[1]):
                    near += room[SPARE, closest[other, rank]]
                if near and misfit <= SLACK * size + 1.5 / math.sqrt(rows) and size - 4 * misfit > merit:
                    best, merit = other, size - 4 * misfit
        if best < 0:
            return count
        members[count], loadings[count], count = best, along[best] / length, count + 1


@bare_kernel
def fit_loadings(correlations: Singles, members: Nodes, loadings: Floats, shared: Floats) -> None:
    """Maximum likelihood, by expectation-maximisation (Rubin and Thayer, 1982) from the first component."""
    count, value = len(members), 1.0
    for at in range(count):
        loadings[at] = correlations[members[0], members[at]]
    for step in range(2 * ROUNDS):
        first_component, known, along, length = step < ROUNDS, 1.0, 0.0, 0.0
        for at in range(count):
            shared[at] = 0.0
        for at in range(count):
            unique = 1 - loadings[at] ** 2
            weight = loadings[at] / (1.0 if first_component else unique if unique > 0.005 else 0.005)
            known, loadings[at] = known + weight * loadings[at], weight
            for other in range(count):
                shared[other] += weight * correlations[members[at], members[other]]
        for at in range(count):
            along, length = along + loadings[at] * shared[at], length + shared[at] ** 2
        scale = 1 / (1 + along / known)
        if first_component:
            value, scale = length / along - 1, 1 / math.sqrt(length)
            if step == ROUNDS - 1:
                scale *= math.sqrt((value if value > 1e-6 else 1e-6) * count / (count - 1))
        for at in range(count):
            loading = shared[at] * scale
            bounded = 0.999 if loading > 0.999 else -0.999 if loading < -0.999 else loading
            loadings[at] = loading if first_component else bounded
