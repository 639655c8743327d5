"""The outcome's mean if causes were set, adjusted for some columns (the g-formula), with its uncertainty.

The causes are regressed on the adjusting columns first, and every term that predicts a cause stays in the
outcome's regression. A confounding term is then missed only if both searches miss it (the double selection
of Belloni, Chernozhukov and Hansen 2014). The fitted cause, or propensity score, is a column too.

The error has two parts. Sampling noise comes from each row's influence. The other is `doubt` about the
terms that were left out, which grows as the rows overlap less.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats, Mask
from orienteer.effects.design import Design, Sampling, Term, products, term
from orienteer.effects.doubt import LeftOut, doubt_about
from orienteer.effects.regression import Fit, refitted, weighted_gram
from orienteer.effects.selection import search
from orienteer.tables.table import Column

Setting = Sequence[float]
"""For each cause, a number or the index of a state."""

_DOUBT = 0.15
"""The prior spread of a term that was left out, in standard deviations of the residuals or in logits."""
_BAR = 7.0
_MOST_DOUBTED = 24
_UNSEEN_EVENTS = 3


@dataclass(frozen=True)
class Means:
    values: Floats
    covariance: Floats
    freedom: float
    """The degrees of freedom of the covariance."""
    modelled: Floats
    """The covariance if the model were right, and the rows independent."""

    def difference(self, first: int, second: int) -> tuple[float, float]:
        """The second mean less the first, and its standard error."""
        return float(self.values[second] - self.values[first]), _error(self.covariance, first, second)

    def model_error(self, first: int, second: int) -> float:
        return _error(self.modelled, first, second)


def _error(covariance: Floats, first: int, second: int) -> float:
    variance = covariance[first, first] + covariance[second, second] - 2 * covariance[first, second]
    return float(np.sqrt(max(variance, 0)))


class Adjustment:
    """Causes and adjusting columns, ready for any outcome. The causes have no missing cells."""

    def __init__(
        self, causes: Sequence[Column], others: Sequence[Column], sampling: Sampling, asked: Sequence[Setting]
    ) -> None:
        self.sampling, self._causes, self._asked = sampling, causes, asked
        self.design = design = Design(len(sampling.weights))
        self._others = design.add(others)
        self._kept = design.plain_terms(self._others)
        self.expected: list[Floats] = []
        """Given the other columns: a numeric cause's mean, and the chance of each asked state."""
        lines = list(self._kept)
        for at, cause in enumerate(causes if others else ()):
            for target in _targets(cause, [setting[at] for setting in asked]):
                binary = cause.kind != "numeric"
                middle, spread = (0, 1) if binary else (target.mean(), target.std() or 1)
                fit = search(design, (target - middle) / spread, sampling, binary, lines, self._others)
                self._kept += fit.terms
                self.expected.append(middle + spread * fit.predict(design))
        self._scores = design.add([Column("", "numeric", score) for score in self.expected])
        self._set = design.add(causes)

    def means(
        self,
        outcome: Floats,
        binary: bool,
        settings: Sequence[Setting],
        among: Mask | None = None,
    ) -> Means:
        """The outcome's mean under each setting, over all rows or those `among`."""
        design, weights = self.design, self.sampling.weights
        middle, spread = (0.0, 1.0) if binary else (outcome.mean(), outcome.std() or 1.0)
        outcome = (outcome - middle) / spread
        start = [*self._kept, *design.plain_terms(self._set)]
        doubted = self._doubted()
        # A wrong term in the causes adds noise to the effect itself, so these need more evidence.
        likely = dict.fromkeys(doubted, _BAR)
        likely |= {
            term(bend): _BAR + 1 + rank for at in self._set for rank, bend in enumerate(design.bends(at))
        }
        fit = search(design, outcome, self.sampling, binary, start, self._others, self._set, likely)
        for _ in range((3 if binary else 1) if design.is_sampled else 0):
            fit = refitted(fit, design, outcome, weights)
        left_out = {one: doubt for one, doubt in doubted.items() if one not in fit.terms}
        shares = weights if among is None else weights * among
        found = self._averaged(fit, left_out, outcome, settings, shares / shares.sum())
        return Means(
            middle + spread * found.values,
            spread**2 * found.covariance,
            found.freedom,
            spread**2 * found.modelled,
        )

    def _doubted(self) -> dict[Term, float]:
        """The terms whose absence would bias an effect most, each with the spread of its prior."""
        design, doubted = self.design, dict[Term, float]()
        lines = [line for at in self._others for line in design.lines(at)]
        scores = [design.lines(at)[0] for at in self._scores]
        for at in (*self._set, *self._scores):
            doubted |= {
                term(bend): _DOUBT / (1 + rank) ** 1.5 for rank, bend in enumerate(design.bends(at)[:4])
            }
        doubted |= {term(score): _DOUBT for score in scores}
        for index, at in enumerate(self._set):
            functions = design.bases[at](self._values(index, self._asked))[: design.bases[at].lines]
            moved = [
                line
                for line, row in zip(design.lines(at), functions, strict=True)
                if np.ptp(row) or row[0] > 0
            ]
            for line in moved[:4] or design.lines(at)[:4]:
                doubted |= {term(line, score): _DOUBT for score in scores}
                few = lines if len(lines) <= _MOST_DOUBTED else []
                doubted |= {term(line, other): _DOUBT / np.sqrt(len(few)) for other in few}
                doubted |= {
                    term(line, other): _DOUBT
                    for earlier in self._set[:index]
                    for other in design.lines(earlier)[:4]
                }
        return doubted

    def _values(self, cause: int, settings: Sequence[Setting]) -> NDArray[np.generic]:
        return np.array([setting[cause] for setting in settings], self._causes[cause].values.dtype)

    def _averaged(
        self,
        fit: Fit,
        left_out: dict[Term, float],
        outcome: Floats,
        settings: Sequence[Setting],
        shares: Floats,
    ) -> Means:
        design, sampling, weights = self.design, self.sampling, self.sampling.weights
        terms, size = [*fit.terms, *left_out], len(fit.terms)
        # Each term is a factor from the causes, which a setting fixes, times a factor from the other columns.
        causal = range(design.spans[self._set[0]].start, design.spans[self._set[-1]].stop)
        functions = np.ones((len(design.owner), len(settings)))
        parts = [design.bases[at](self._values(index, settings)) for index, at in enumerate(self._set)]
        functions[causal] = np.concatenate(parts)
        fixed = products(functions, terms).T
        rest = [term(*(function for function in one if function not in causal)) for one in terms]
        slopes = fixed[:, :size] * fit.coefficients

        gram, pull = np.zeros((len(terms),) * 2), np.zeros(len(terms))
        values, gradients = np.zeros(len(settings)), np.zeros_like(fixed)
        for part, functions in design.chunks():
            rows, others = products(functions, terms), products(functions, rest)
            mean = fit.mean_of(fit.coefficients @ rows[:size])
            pull += rows @ (weights[part] * (outcome[part] - mean))
            gram += weighted_gram(rows, weights[part] * fit.slope_at(mean))
            predicted = fit.mean_of(slopes @ others[:size])
            values += predicted @ shares[part]
            gradients += fixed * ((fit.slope_at(predicted) * shares[part]) @ others.T)

        ridge = fit.noise * fit.precision
        gram[:size, :size] += ridge * np.eye(size)
        pull[:size] -= ridge * fit.coefficients
        inverse = np.linalg.inv(gram[:size, :size])
        reach = gradients[:, :size] @ inverse
        modelled = fit.noise * reach @ gradients[:, :size].T
        explained = gram[size:, :size] @ inverse
        bends = {term(bend) for at in self._set for bend in design.bends(at)}
        untaken = LeftOut(
            gram=gram[size:, size:] - explained @ gram[:size, size:],
            pull=pull[size:] - explained @ pull[:size],
            gradients=gradients[:, size:] - gradients[:, :size] @ explained.T,
            spreads=np.array(list(left_out.values())),
            is_bend=np.array([one in bends for one in left_out], bool),
        )
        has_product = any(one[1] and set(one).intersection(causal) for one in fit.terms)
        doubt = doubt_about(untaken, fit.noise, not bends.isdisjoint(fit.terms), has_product)
        unseen = fit.noise * ridge * reach @ reach.T  # what only the prior holds in place

        groups = 0 if sampling.groups is None else int(sampling.groups.max()) + 1
        noise, totals = np.zeros_like(doubt), np.zeros((len(settings), groups))
        one_event, total_heft = np.zeros_like(doubt), 1e-300
        for part, functions in design.chunks():
            rows = products(functions, fit.terms)
            mean = fit.mean_of(fit.coefficients @ rows)
            residuals = outcome[part] - mean
            if not design.is_sampled:  # a row pulls the fit towards itself, which hides some of its noise
                leverage = ((inverse @ rows) * rows).sum(axis=0) * fit.slope_at(mean) * weights[part]
                residuals /= np.maximum(1 - leverage, 0.1) ** 0.75
            predicted = fit.mean_of(slopes @ products(functions, rest[:size]))
            sway = (reach @ rows) * weights[part]
            influence = sway * residuals + (predicted - values[:, None]) * shares[part]
            if fit.binary:
                heft = np.square(sway).sum(axis=0)
                one_event, total_heft = one_event + (sway * heft) @ sway.T, total_heft + heft.sum()
            if sampling.groups is None:
                noise += influence @ influence.T
            else:
                totals += [np.bincount(sampling.groups[part], row, groups) for row in influence]
        if groups:
            noise = totals @ totals.T * groups / max(groups - 1, 1)
        # An event that was never seen leaves no residuals, yet could happen. Allow for a few more or fewer.
        unseen += _UNSEEN_EVENTS * one_event / total_heft
        freedom = groups - 1 if groups else design.rows - size
        return Means(values, noise + doubt + unseen, max(float(freedom), 1.0), modelled)


def _targets(cause: Column, asked: Sequence[float]) -> list[Floats]:
    """What to predict of a cause: itself, or whether it is in each state that is asked about."""
    if cause.kind == "numeric":
        return [cause.values]
    states = [1] if len(cause.states) == 2 else list(dict.fromkeys(asked))[:4]
    return [(cause.values == state).astype(np.float64) for state in states]
