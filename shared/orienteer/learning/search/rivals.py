"""Searches a crowded graph again from other starts.

Where most links close triangles, many orders fit about as well, with different links. One search would find
one of them by luck and be sure of it. So the best of several stands, and the others lower the chance of what
they lack.
"""

from dataclasses import replace

import numpy as np

from orienteer.graphs.marks import Mask
from orienteer.learning.search.climbing import Climb
from orienteer.learning.search.rounds import search_space
from orienteer.learning.search.state import State
from orienteer.learning.study import Study
from orienteer.progress import Progress, portion
from orienteer.statistics.features import Floats

CROWDED = 0.7
MOST_STARTS, STARTS_TIMES_VARIABLES = 10, 240
SHAKES, SAMPLES = 3, 3
RIVALS_SAY = 0.45
"""Their share in each chance. It is under a half, so that the graph stays one that fits as a whole."""


def crowding(dag: Mask) -> float:
    """The share of the arcs that close a triangle."""
    links = (dag | dag.T).astype(np.float32)
    causes, effects = np.nonzero(dag)
    return float((links[causes] * links[effects]).any(1).mean()) if len(causes) else 0.0


def best_of_rivals(study: Study, state: State, progress: Progress) -> tuple[State, Floats | None]:
    """The best order that any start reaches, and each arc's mean chance over all of them if there were
    any."""
    size = len(state.dag)
    starts = min(MOST_STARTS, STARTS_TIMES_VARIABLES // size)
    if starts < 2 or size < 6 or crowding(state.dag) < CROWDED:
        return state, None
    among, weights, _ = search_space(study, state, study.knowledge, portion(progress, 0, 0.05))
    climb, random = (
        Climb(study, study.knowledge, state.association, state.positions),
        np.random.default_rng(study.options.seed),
    )
    best, chances = -np.inf, np.zeros((size, size))
    for start in range(starts):
        # Every other start goes on from the best so far, and the rest from nowhere.
        climb.positions = random.random(size) if start % 2 else state.positions
        watch = portion(progress, start / starts, (start + 1) / starts)
        sampled = climb.walk(among, weights, SHAKES * size, SAMPLES, watch)
        chances += sampled * (start % 2) / (starts // 2)
        if climb.value > best + 1e-6:
            best, state = climb.value, replace(state, positions=climb.positions, dag=climb.dag)
    return state, chances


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
