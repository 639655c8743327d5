"""A column as regression features: uncorrelated, of variance 1, and the most useful first.

A regression takes a parent's first feature, and as many of the next ones as pay their price.
"""

import numpy as np
from numpy.typing import NDArray

from orienteer.compiled import bare_kernel
from orienteer.statistics.elementary import Floats
from orienteer.statistics.normal import state_scores

KNOT_QUANTILES = np.array([0.01, 0.99, 0.5, 0.1, 0.9, 0.3, 0.7])
"""The two ends, and then the inner knots in the order in which they are tried."""
HEAP_SHARE, HEAP_HEIGHT = 0.05, 3.0
"""A heap is a value with this share of the rows, and this many times as common as those beside it."""
POWERS = 3


class Curves:
    """A number's features: itself, whether it is on its heap, and a natural cubic spline."""

    def __init__(self, sample: Floats, widest: int) -> None:
        distinct, counts = np.unique(sample, return_counts=True)
        top = int(counts.argmax())
        beside = np.delete(counts[max(top - 1, 0) : top + 2], min(top, 1)).max(initial=0)
        heaped = counts[top] >= max(HEAP_SHARE * len(sample), HEAP_HEIGHT * beside, 5) and len(distinct) > 2
        self._heap = distinct[top] if heaped else np.nan
        rest = np.repeat(distinct, np.where(distinct == self._heap, 0, counts))
        knots = dict.fromkeys(rest[(KNOT_QUANTILES * len(rest)).astype(int)].tolist())
        self._centre, self._scale = sample.mean(), sample.std() or 1.0
        self._knots = (np.array(list(knots)) - self._centre) / self._scale
        raw = self._raw(sample, min(widest, 1 + heaped + max(len(knots) - 2, 0)))
        raw -= raw.mean(1, keepdims=True)
        products = raw @ raw.T / len(sample)
        factor = np.linalg.cholesky(products + np.diag(1e-12 + 1e-10 * products.diagonal()))
        self._mix = np.linalg.inv(factor)[factor.diagonal() ** 2 >= 1e-8 * products.diagonal()]
        self.width = len(self._mix)
        gaps = np.diff(distinct)
        self.step = np.median(gaps) / self._scale if 0 < len(gaps) < len(sample) / 2 else 0.0
        """The usual gap between a rounded number's values, in standard deviations."""

    def __call__(self, values: Floats) -> Floats:
        return self._mix @ self._raw(values, self._mix.shape[1])

    def _raw(self, values: Floats, width: int) -> Floats:
        lines, splines = np.empty((width, len(values))), 1
        lines[0] = (values - self._centre) / self._scale
        if width > 1 and not np.isnan(self._heap):
            lines[1], splines = values == self._heap, 2
        _fill_splines(lines[0], self._knots, lines[splines:])
        return lines


@bare_kernel
def _fill_splines(values: Floats, knots: Floats, lines: Floats) -> None:
    for at in range(len(lines)):
        low, high, knot, line = knots[0], knots[1], knots[at + 2], lines[at]
        whole, part = 1 / (high - low), 1 / (high - knot)
        for row in range(len(values)):
            a, b, c = max(values[row] - low, 0.0), max(values[row] - knot, 0.0), max(values[row] - high, 0.0)
            line[row] = (a * a * a - c * c * c) * whole - (b * b * b - c * c * c) * part


def state_features(
    counts: Floats, ranks: NDArray[np.intp], ordered: NDArray[np.bool_], widest: int
) -> Floats:
    """The features, by variable, feature and state, of categories that have equally many states.

    States with an order get their normal score and low powers of their rank. Indicators of the commonest
    states follow, or are all that there is.
    """
    size, shares = counts.shape[1], (counts + 1e-6) / counts.sum(1, keepdims=True)
    width = min(size - 1, widest)
    indicators = np.argsort(-counts, kind="stable")[:, :width, None] == np.arange(size)
    in_order = np.take_along_axis(counts, ranks.argsort(), 1)
    middles = 2 * (in_order.cumsum(1) - in_order / 2) / counts.sum(1, keepdims=True) - 1
    smooth = np.stack([state_scores(in_order), *(middles**power for power in range(2, POWERS + 1))], 1)
    graded = np.concatenate([np.take_along_axis(smooth, ranks[:, None], 2), indicators], 1)[:, :width]
    basis = np.where(ordered[:, None, None], graded, indicators)
    basis = np.concatenate([np.ones((len(counts), 1, size)), basis], 1) * np.sqrt(shares)[:, None]
    axes, triangle = np.linalg.qr(basis.transpose(0, 2, 1))
    axes *= np.where(np.diagonal(triangle, axis1=1, axis2=2) < 0, -1, 1)[:, None]
    return axes.transpose(0, 2, 1)[:, 1:] / np.sqrt(shares)[:, None]
