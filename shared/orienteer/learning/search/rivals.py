"""Searches a crowded graph again from other starts.

Where most links close triangles, many orders fit about as well, with different links. One search would find
one of them by luck and be sure of it. So the best of several stands, and the others lower the chance of what
they lack.
"""

from dataclasses import replace

import numpy as np

from orienteer.arrays import Floats
from orienteer.learning.search.climbing import Climb
from orienteer.learning.search.rounds import SearchSpaces
from orienteer.learning.search.state import State
from orienteer.learning.search.texture import crowding, is_smooth
from orienteer.learning.search.thickets import share_explained
from orienteer.learning.study import Study
from orienteer.progress import Progress, portion

CROWDED = 0.7
MOST_STARTS, MOST_WORK = 10, 130_000
"""A start costs about the square of the variables times that of a family's size."""
ALL_CANDIDATES = 24
"""Up to this many variables, no start is held to the candidates that suited the first DAG."""
SHAKES, SAMPLES, WIDER = 3, 3, 5
AGREEING = 2
"""No more starts are needed once this many from nowhere have all reached the best order."""
RIVALS_SAY = 0.45
"""Their share in each chance. It is under a half, so that the graph stays one that fits as a whole."""


def best_of_rivals(study: Study, state: State, progress: Progress) -> tuple[State, Floats | None]:
    """The best order that any start reaches, and each arc's mean chance over all of them if there were
    any."""
    size = len(state.dag)
    starts = min(MOST_STARTS, int(MOST_WORK / (size * size * (state.dag.sum() / size + 1) ** 2)))
    if starts < 2 or size < 6 or crowding(state.dag) < CROWDED or is_smooth(study):
        return state, None
    if share_explained(study, state.dag) >= CROWDED:  # a factor will stand in place of most links
        return state, None
    among, weights, _ = SearchSpaces(study, study.knowledge, state.spared).around(
        state, portion(progress, 0, 0.05)
    )
    among = study.possible(study.knowledge) if size <= ALL_CANDIDATES else among
    climb, random = (
        Climb(study, study.knowledge, state.association, state.positions),
        np.random.default_rng(study.options.seed),
    )
    climb.prune_nats *= min(WIDER, max(1, study.rows / 1500))  # strong links put deep dips between orders
    values, afresh = [-np.inf], []
    for start in range(starts):
        # Every other start goes on from the best so far, and the rest from nowhere.
        climb.positions = random.random(size) if start % 2 else state.positions
        watch = portion(progress, start / starts, (start + 1) / starts)
        sampled = climb.walk(among, weights, SHAKES * size, SAMPLES, watch)
        if climb.value > max(values) + 1e-6:
            state = replace(state, positions=climb.positions, dag=climb.dag)
        values.append(climb.value)
        afresh += [sampled] * (start % 2)
        if len(afresh) >= AGREEING and min(values[2::2]) > max(values) - 1e-6:
            break
    return state, np.mean(afresh, axis=0)


def with_rivals(state: State, rivals: Floats | None) -> State:
    if rivals is None:
        return state
    own, theirs = state.chances + state.chances.T, rivals + rivals.T
    mixed = (1 - RIVALS_SAY) * state.chances + RIVALS_SAY * rivals
    # They may doubt a link, but they neither remove nor add one, which would leave a graph that none of them
    # found.
    link = np.where(
        own > 0.5,
        np.maximum((1 - RIVALS_SAY) * own + RIVALS_SAY * theirs, 0.51),
        np.minimum(mixed + mixed.T, 0.49),
    )
    return replace(state, chances=mixed * link / np.maximum(mixed + mixed.T, 1e-12))
