"""Works out a table's Features."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from orienteer.arrays import Integers
from orienteer.compiled import read_only
from orienteer.statistics.bitsets import count_rows
from orienteer.statistics.counting import Categories
from orienteer.statistics.expansions import Curves
from orienteer.statistics.features import MAX_OUTCOMES, SAMPLE_ROWS, Features, blank_features
from orienteer.statistics.grams import Expansion, fill_classes, fill_from_pairs
from orienteer.statistics.normal import fill_bounds, is_tied, room_for
from orienteer.statistics.sampling import sampled_rows
from orienteer.statistics.state_features import describe_categories
from orienteer.statistics.state_orders import new_room
from orienteer.tables import Column

MAX_WIDTH, MAX_TOTAL_WIDTH = 30, 6000
"""Past these, a category's rarer states share the baseline, and a number gets fewer curves."""
LEAST_WIDTH, MOST_GRAM_CELLS = 3, 15_000**2
"""With less than a line and two bends, an effect is patched with many false links. Memory may force it."""
MAX_PAIRED_STATES = 2000
"""The most states in all for which every two are counted. Past it no order is looked for."""


def features_of(columns: Sequence[Column], categories: Categories) -> Features:
    rows = categories.codes.shape[1]
    states, classes = categories.states[:-1], np.minimum(categories.states[:-1], MAX_OUTCOMES)
    widest = _widest(states, int(classes.sum()), rows)
    picked = sampled_rows(rows, SAMPLE_ROWS) if not states.all() else slice(0)
    numbers = {at: columns[at].values[picked] for at in np.flatnonzero(states == 0).tolist()}
    ordered = {at: np.sort(values) for at, values in numbers.items()}
    curves = {at: Curves(values, widest) for at, values in ordered.items()}
    widths = np.minimum(states - 1, widest)
    widths[list(curves)] = [curve.width for curve in curves.values()]
    features = blank_features(states, widths, classes, categories.codes[:, picked])
    for at, values in numbers.items():
        features.steps[at] = curves[at].step
        if is_tied(ordered[at]):
            room = room_for(values)
            features.rounding[at] = fill_bounds(read_only(values), ordered[at], *room, features.bounds[at])
            features.graded[at], features.entropy[at] = True, np.inf
    totals = count_rows(categories.bits)
    pairs = np.empty((len(totals) * (len(totals) <= MAX_PAIRED_STATES),) * 2)
    if states.any():
        in_order = np.array([column.ordered for column in columns], np.bool_)
        describe_categories(features, categories, totals, in_order, pairs, new_room(int(states.max())))
    if len(pairs) and not curves:
        fill_from_pairs(features, pairs, categories.first, rows, np.empty(len(pairs)))
    else:
        features = _with_rows(features, Expansion(features, columns, curves), picked)
    if states.any():
        fill_classes(features, features.gram, totals / rows, categories.first)
        if features.sample_gram is not features.gram:
            fill_classes(features, features.sample_gram, totals / rows, categories.first)
    return features


def _widest(states: Integers, classes: int, rows: int) -> int:
    """The most features that a variable gets. A long table has a second Gram matrix, for its sample."""
    usual = min(MAX_WIDTH, MAX_TOTAL_WIDTH // len(states))
    for widest in range(LEAST_WIDTH, usual, -1):
        width = np.where(states, np.minimum(states - 1, widest), widest).sum()
        if (1 + (rows > SAMPLE_ROWS)) * width * (width + classes) <= MOST_GRAM_CELLS:
            return widest
    return max(usual, 1)


def _with_rows(features: Features, expansion: Expansion, picked: Integers | slice) -> Features:
    if isinstance(picked, slice):
        return replace(features, sample=expansion.sample(picked, features.gram))
    sample_gram = np.zeros(features.gram.shape)
    expansion.correlate(features.gram)
    return replace(features, sample=expansion.sample(picked, sample_gram), sample_gram=sample_gram)
