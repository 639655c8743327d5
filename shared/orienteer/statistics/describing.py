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
FEWEST_CURVES = 3
"""Its line and two bends. With fewer, a curved effect would be patched with many false links."""
MOST_GRAM_CELLS = 15_000**2
MAX_PAIRED_STATES = 2000
"""The most states in all for which every two are counted. Past it no order is looked for."""


def features_of(columns: Sequence[Column], categories: Categories) -> Features:
    size, rows = categories.codes.shape
    states, widest = categories.states[:-1], max(1, min(MAX_WIDTH, MAX_TOTAL_WIDTH // size))
    picked = sampled_rows(rows, SAMPLE_ROWS) if not states.all() else slice(0)
    numbers = {at: columns[at].values[picked] for at in np.flatnonzero(states == 0).tolist()}
    ordered = {at: np.sort(values) for at, values in numbers.items()}
    widths, classes = np.minimum(states - 1, widest), np.minimum(states, MAX_OUTCOMES)
    most_curves = max(widest, _affordable_curves(widths[states > 0].sum(), classes.sum(), len(numbers), rows))
    curves = {at: Curves(values, most_curves) for at, values in ordered.items()}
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


def _affordable_curves(others: int, classes: int, numbers: int, rows: int) -> int:
    """Up to the FEWEST_CURVES, as far as memory allows. A long table has a second matrix, for its sample."""
    widths = others + numbers * np.arange(1, FEWEST_CURVES + 1)
    cells = (1 + (rows > SAMPLE_ROWS)) * widths * (widths + classes)
    return int(np.count_nonzero(cells <= MOST_GRAM_CELLS))


def _with_rows(features: Features, expansion: Expansion, picked: Integers | slice) -> Features:
    if isinstance(picked, slice):
        return replace(features, sample=expansion.sample(picked, features.gram))
    sample_gram = np.zeros(features.gram.shape)
    expansion.correlate(features.gram)
    return replace(features, sample=expansion.sample(picked, sample_gram), sample_gram=sample_gram)
