"""A table's regression features: their Gram matrix, from which any least squares follows, and a sample of
rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from orienteer.compiled import Record, kernel
from orienteer.statistics.bitsets import count_rows
from orienteer.statistics.counting import Categories
from orienteer.statistics.elementary import Floats
from orienteer.statistics.expansions import Curves, state_features
from orienteer.statistics.normal import intervals, is_tied, rounding
from orienteer.statistics.state_orders import found_orders, pair_counts
from orienteer.tables import Column

__all__ = ["MAX_OUTCOMES", "SAMPLE_ROWS", "Features", "Floats", "features_of", "no_features", "sampled_rows"]

MAX_WIDTH, MAX_TOTAL_WIDTH = 30, 6000
"""Past these, a category's rarer states share the baseline, and a number loses its curves."""
MAX_PAIRED_STATES = 2000
"""The most states in all for which every two are counted. Past it no order is looked for."""
MAX_OUTCOMES = 10
"""As a target, a category has at most this many classes: its rarer states are pooled."""
SAMPLE_ROWS = 5000
BLOCK_CELLS = 1 << 19


class Features(Record):
    gram: Floats
    """Correlations between the features, over all rows. Further rows have those of the classes'
    indicators."""
    first: NDArray[np.int64]
    """Where each variable's features start."""
    plain: NDArray[np.int64]
    """How many of them describe the variable itself: one for a number, and all for a category."""
    first_class: NDArray[np.int64]
    """The row of `gram` at which each category's classes start, the commonest first."""
    class_shares: Floats
    """By that row."""
    owner: NDArray[np.int64]
    """Each feature's variable."""
    graded: NDArray[np.bool_]
    """Whether a variable takes a few ordered values often: a category with an order, or a tied number."""
    rounding: Floats
    """For such a variable, the share of a Gaussian's variance that lies within its values' intervals."""
    entropy: Floats
    """For such a variable, the most that can be learned of it, in nats a row."""
    of_state: Floats
    """A category's features, by state."""
    commonness: NDArray[np.uint8]
    """By variable and state: its place when the commonest comes first."""
    bounds: NDArray[np.float32]
    """By graded variable, lower or upper end, and state or sampled row: the interval of a Gaussian that it
    is."""
    sample: NDArray[np.float32]
    """The standardised features of some random rows. Empty in a table of categories alone."""
    sample_codes: NDArray[np.uint8]
    sample_gram: Floats
    steps: Floats
    """The usual gap between a rounded number's values, in standard deviations."""


def no_features(variables: int) -> Features:
    counts, square = np.zeros(variables + 1, np.int64), np.zeros((0, 0))
    return Features(
        gram=square,
        first=counts,
        plain=counts[1:],
        first_class=counts,
        class_shares=np.zeros(0),
        owner=counts,
        graded=np.zeros(variables, np.bool_),
        rounding=np.zeros(variables),
        entropy=np.zeros(variables),
        of_state=square,
        commonness=square.astype(np.uint8),
        bounds=np.zeros((0, 2, 0), np.float32),
        sample=square.astype(np.float32),
        sample_codes=square.astype(np.uint8),
        sample_gram=square,
        steps=np.zeros(0),
    )


def sampled_rows(rows: int, most: int) -> NDArray[np.intp] | slice:
    """Random rows, since a stride would meet any period in the table. They are the same for every seed."""
    return (
        slice(None) if rows <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
    )


def features_of(columns: Sequence[Column], categories: Categories) -> Features:
    size, rows = categories.codes.shape
    states, widest = categories.states[:-1], max(1, min(MAX_WIDTH, MAX_TOTAL_WIDTH // size))
    picked = sampled_rows(rows, SAMPLE_ROWS) if not states.all() else slice(0)
    sample_codes = np.ascontiguousarray(categories.codes[:, picked])
    numbers = {at: columns[at].values[picked] for at in np.flatnonzero(states == 0).tolist()}
    curves = {at: Curves(values, widest) for at, values in numbers.items()}
    widths = np.minimum(states - 1, widest)
    widths[list(curves)] = [curve.width for curve in curves.values()]
    first, most = np.concatenate([[0], widths.cumsum()]), int(states.max())
    first_class = first[-1] + np.concatenate([[0], np.minimum(states, MAX_OUTCOMES).cumsum()])
    features = replace(
        no_features(size),
        first=first,
        plain=np.where(states, widths, 1),
        first_class=first_class,
        class_shares=np.zeros(first_class[-1]),
        owner=np.repeat(np.arange(size), widths),
        of_state=np.zeros((first[-1], most)),
        commonness=np.zeros((size, most), np.uint8),
        bounds=np.zeros((size, 2, max(most, sample_codes.shape[1])), np.float32),
        sample_codes=sample_codes,
        steps=np.array([curves[at].step if at in curves else 0.0 for at in range(size)]),
    )
    pairs = pair_counts(categories) if states.sum() <= MAX_PAIRED_STATES else None
    _describe_categories(features, columns, categories, pairs, widest)
    for at, values in numbers.items():
        if is_tied(np.sort(values)):
            _, place, counts = np.unique(values, return_inverse=True, return_counts=True)
            features.graded[at], features.bounds[at, :, : len(values)] = (
                True,
                np.array(intervals(counts))[:, place],
            )
            features.rounding[at], features.entropy[at] = rounding(counts), np.inf
    if pairs is not None and not curves:
        features = replace(features, gram=_gram_of_pairs(pairs / rows, categories.first, features))
    else:
        features = _with_rows(features, columns, curves, picked)
    shares = count_rows(categories.bits) / rows
    gram = _with_classes(features.gram, shares, categories.first, features)
    apart = 0 < sample_codes.shape[1] < rows
    sample_gram = _with_classes(features.sample_gram, shares, categories.first, features) if apart else gram
    return replace(features, gram=gram, sample_gram=sample_gram)


@kernel
def _with_classes(gram: Floats, shares: Floats, first_state: NDArray[np.int64], features: Features) -> Floats:
    """The Gram matrix with the rows of the classes, whose indicators are sums of their category's
    features."""
    whole = np.zeros((features.first_class[-1], len(gram)))
    for row in range(len(gram)):
        for column in range(len(gram)):
            whole[row, column] = gram[row, column]
    for variable in range(len(features.graded)):
        own, commonness = (
            shares[first_state[variable] : first_state[variable + 1]],
            features.commonness[variable],
        )
        for place in range(min(len(own), MAX_OUTCOMES)):
            row, share = features.first_class[variable] + place, 1e-12
            for state in range(len(own)):
                share += own[state] * (min(commonness[state], MAX_OUTCOMES - 1) == place)
            features.class_shares[row] = share
            for feature in range(features.first[variable], features.first[variable + 1]):
                weight = 0.0
                for state in range(len(own)):
                    weight += (
                        own[state]
                        * features.of_state[feature, state]
                        * (min(commonness[state], MAX_OUTCOMES - 1) == place)
                    )
                weight /= np.sqrt(max(share * (1 - share), 1e-12))
                for column in range(len(gram)):
                    whole[row, column] += weight * gram[feature, column]
    return whole


def _describe_categories(
    features: Features, columns: Sequence[Column], categories: Categories, pairs: Floats | None, widest: int
) -> None:
    states = categories.states[:-1]
    orders = {
        at: np.arange(states[at]) for at, column in enumerate(columns) if column.states and column.ordered
    }
    unordered = [at for at in np.flatnonzero(states > 2).tolist() if at not in orders]
    if pairs is not None:
        orders |= found_orders(categories, pairs, unordered)
    totals, totals_of_rows = count_rows(categories.bits), categories.codes.shape[1]
    for size in np.unique(states[states > 1]).tolist():
        group = np.flatnonzero(states == size)
        counts = totals[categories.first[group, None] + np.arange(size)]
        order = np.array([orders.get(at, range(size)) for at in group.tolist()])
        ranks, ordered = order.argsort(), np.isin(group, list(orders)) & (size > 2)
        values = state_features(counts, ranks, ordered, widest)
        features.of_state[features.first[group, None] + np.arange(values.shape[1]), :size] = values
        features.entropy[group] = (
            -(counts * np.log(np.maximum(counts, 1) / totals_of_rows)).sum(1) / totals_of_rows + 1e-9
        )
        features.commonness[group, :size] = np.argsort(-counts, kind="stable").argsort()
        in_order = np.take_along_axis(counts, order, 1)
        ends, features.rounding[group] = np.stack(intervals(in_order), 1), rounding(in_order)
        features.graded[group], features.bounds[group, :, :size] = (
            ordered,
            np.take_along_axis(ends, ranks[:, None], 2),
        )


@kernel
def _gram_of_pairs(shares: Floats, first_state: NDArray[np.int64], features: Features) -> Floats:
    """The Gram matrix of categories, from the shares of their pairs of states and with no pass over the
    rows."""
    width = len(features.owner)
    gram, crossed = np.empty((width, width)), np.empty(len(shares))
    for a in range(width):
        crossed[:] = 0
        start = first_state[features.owner[a]]
        for state in range(first_state[features.owner[a] + 1] - start):
            value, line = features.of_state[a, state], shares[start + state]
            for slot in range(first_state[features.owner[a] + 1]):
                crossed[slot] += value * line[slot]
        for b in range(a):
            start, total = first_state[features.owner[b]], 0.0
            for state in range(first_state[features.owner[b] + 1] - start):
                total += features.of_state[b, state] * crossed[start + state]
            gram[a, b] = gram[b, a] = total
        gram[a, a] = 1
    return gram


def _with_rows(
    features: Features, columns: Sequence[Column], curves: dict[int, Curves], picked: NDArray[np.intp] | slice
) -> Features:
    first, rows = features.first, len(columns[0].values)

    def expand(span: NDArray[np.intp] | slice) -> Floats:
        cells = [column.values[span] for column in columns]
        block = np.empty((first[-1], len(cells[0])))
        for at, values in enumerate(cells):
            own = slice(first[at], first[at + 1])
            block[own] = curves[at](values) if at in curves else features.of_state[own].take(values, axis=1)
        return block

    sample = expand(picked)
    sample -= sample.mean(1, keepdims=True)
    sample /= np.sqrt(np.maximum(np.einsum("fr,fr->f", sample, sample) / sample.shape[1], 1e-12))[:, None]
    gram = sample_gram = sample @ sample.T / sample.shape[1]
    if sample.shape[1] < rows:
        products, sums, step = np.zeros(gram.shape), np.zeros(len(gram)), max(1000, BLOCK_CELLS // len(gram))
        for start in range(0, rows, step):
            block = expand(slice(start, start + step))
            products += block @ block.T
            sums += block.sum(1)
        gram = products / rows - np.outer(sums, sums) / rows**2
        scales = np.sqrt(np.maximum(gram.diagonal(), 1e-12))
        gram /= np.outer(scales, scales)
    return replace(features, gram=gram, sample=sample.astype(np.float32), sample_gram=sample_gram)
