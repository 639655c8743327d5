"""Fits given terms to a number by least squares, or to a yes or no through a logit."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from orienteer.arrays import Floats
from orienteer.effects.design import Design, Term, products

_PRIOR_SPREAD = 2.5
"""Of a coefficient, in the outcome's standard deviations or in logits. It only keeps a fit finite."""


@dataclass(frozen=True)
class Fit:
    terms: list[Term]
    coefficients: Floats
    binary: bool
    noise: float
    """The residuals' variance, or 1 for a yes or no."""
    precision: float
    """Of each coefficient's prior."""

    def mean_of(self, linear: Floats) -> Floats:
        return _chance(linear) if self.binary else linear

    def slope_at(self, mean: Floats) -> Floats:
        return mean * (1 - mean) if self.binary else np.ones_like(mean)

    def predict(self, design: Design) -> Floats:
        parts = [self.coefficients @ products(functions, self.terms) for _, functions in design.chunks()]
        return self.mean_of(np.concatenate(parts))


def _chance(logits: Floats) -> Floats:
    return expit(logits.clip(-30, 30))  # never quite 0 or 1, since chances are divided by


def weighted_gram(rows: Floats, weights: Floats) -> Floats:
    scaled = rows if (weights == 1).all() else rows * np.sqrt(weights)
    return scaled @ scaled.T


def fitted(
    terms: list[Term], rows: Floats, outcome: Floats, weights: Floats, binary: bool, start: Floats
) -> Fit:
    """`rows` has the terms' values. A logit's iterations begin at the coefficients in `start`."""
    # The more terms there are, the less each is likely to matter.
    precision = max(1.0, len(terms) / 10) / _PRIOR_SPREAD**2
    prior = np.eye(len(terms)) * precision
    if not binary:
        gram, moments, noise = weighted_gram(rows, weights), rows @ (weights * outcome), 1.0
        for _ in range(2):
            inverse = np.linalg.inv(gram + noise * prior)
            coefficients = inverse @ moments
            freedom = max(weights.sum() - (inverse * gram).sum(), 1.0)
            noise = max(float(weights @ (outcome - coefficients @ rows) ** 2 / freedom), 1e-8)
        return Fit(terms, coefficients, binary, noise, precision)

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        logits = coefficients @ rows
        misfit = np.log1p(np.exp(-np.abs(logits))) + np.maximum(logits, 0) - outcome * logits
        return weights @ misfit + precision * coefficients @ coefficients / 2, logits

    coefficients, (current, logits) = start, loss(start)
    for _ in range(30):
        chance = _chance(logits)
        gradient = rows @ (weights * (outcome - chance)) - precision * coefficients
        step = np.linalg.solve(weighted_gram(rows, weights * chance * (1 - chance)) + prior, gradient)
        if gradient @ step < 0.05:
            return Fit(terms, coefficients + step, binary, 1.0, precision)
        while (trial := loss(coefficients + step))[0] > current and np.abs(step).max() > 1e-9:
            step /= 2
        coefficients, (current, logits) = coefficients + step, trial
    return Fit(terms, coefficients, binary, 1.0, precision)


def refitted(fit: Fit, design: Design, outcome: Floats, weights: Floats) -> Fit:
    """One Newton step on all the rows."""
    ridge = fit.noise * fit.precision
    gram, pull = ridge * np.eye(len(fit.terms)), -ridge * fit.coefficients
    for part, functions in design.chunks():
        rows = products(functions, fit.terms)
        mean = fit.mean_of(fit.coefficients @ rows)
        pull += rows @ (weights[part] * (outcome[part] - mean))
        gram += weighted_gram(rows, weights[part] * fit.slope_at(mean))
    return replace(fit, coefficients=fit.coefficients + np.linalg.solve(gram, pull))
