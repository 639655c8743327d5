"""A table's regression features: their Gram matrix, from which any least squares follows, and a sample of
rows."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats, Integers
from orienteer.compiled import Record

MAX_OUTCOMES = 10
"""As a target, a category has at most this many classes: its rarer states are pooled."""
SAMPLE_ROWS = 5000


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


def blank_features(
    states: Integers, widths: Integers, classes: Integers, codes: NDArray[np.uint8]
) -> Features:
    """With room for so many features and classes of each variable. `codes` are those of the sampled rows."""
    size, most = len(states), int(states.max())
    first, first_class = np.zeros((2, size + 1), np.int64)
    first[1:], first_class[1:] = widths.cumsum(), classes.cumsum()
    first_class += first[-1]
    gram, (rounding, entropy, steps) = np.zeros((first_class[-1], first[-1])), np.zeros((3, size))
    return Features(
        gram=gram,
        first=first,
        plain=np.where(states, widths, 1),
        first_class=first_class,
        class_shares=np.zeros(first_class[-1]),
        owner=np.arange(size).repeat(widths),
        graded=np.zeros(size, np.bool_),
        rounding=rounding,
        entropy=entropy,
        of_state=np.zeros((first[-1], most)),
        commonness=np.zeros((size, most), np.uint8),
        bounds=np.zeros((size, 2, max(most, codes.shape[1])), np.float32),
        sample=np.zeros((0, 0), np.float32),
        sample_codes=np.ascontiguousarray(codes),
        sample_gram=gram,
        steps=steps,
    )


@lru_cache(maxsize=4)
def no_features(variables: int) -> Features:
    none = np.zeros(variables, np.int64)
    return blank_features(none + 1, none, none, np.zeros((0, 0), np.uint8))
