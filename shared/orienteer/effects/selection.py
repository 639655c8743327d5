"""Finds a regression's curves, thresholds and interactions.

It starts from a line in every column, and adds products of up to three basis functions for as long as the
rows call for them, as MARS does (Friedman 1991). All of it is linear algebra on a few dozen terms.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from orienteer.arrays import Floats
from orienteer.effects.bases import Step
from orienteer.effects.design import Design, Sampling, Term, products, term
from orienteer.effects.regression import Fit, fitted, weighted_gram
from orienteer.tables.table import Column

_ROUNDS = 4
_MOST_TRIED = 45
_MOST_FACTORS = 80
_MOST_STEPS = 5
_STEP_BAR = 14.0
_LEAST_PROMISE = 0.2
"""A term is tried if its rough score reaches this share of its bar."""


def search(
    design: Design,
    outcome: Floats,
    sampling: Sampling,
    binary: bool,
    start: Sequence[Term],
    columns: Sequence[int],
    smooth: Sequence[int] = (),
    favoured: Mapping[Term, float] | None = None,
) -> Fit:
    """The fit with the terms in `start` and those, made of `columns` and `smooth`, that earn a place too.

    A numeric outcome must be standardised. Any of `columns` may get a step, which is added to the design.
    `favoured` terms are always tried, each against its own bar.
    """
    outcome, sampling = outcome[design.searched], sampling.of(design.searched)
    terms, weights = list(dict.fromkeys(start)), sampling.weights
    room = np.empty((len(terms) + _ROUNDS * (_MOST_TRIED + _MOST_STEPS), len(outcome)))
    rows = products(design.sample, terms, room[: len(terms)])
    fit = fitted(terms, rows, outcome, weights, binary, np.zeros(len(terms)))
    # The chi-square that a term needs: a smooth bend is likelier than a fine one, and either than a product.
    bars = {
        term(function): 3.5 + min(at, 4) / 2
        for column in (*columns, *smooth)
        for at, function in enumerate(design.spans[column][design.bases[column].lines :])
    } | dict(favoured or {})
    partners = [one for at in (*columns, *smooth) for one in (*design.lines(at)[:12], *design.bends(at)[:1])]
    for _ in range(_ROUNDS):
        mean = fit.mean_of(fit.coefficients @ rows)
        residuals = weights * (outcome - mean)
        curvature = weights * fit.slope_at(mean)
        candidates = _promising(design, terms, bars, partners, residuals, curvature * fit.noise)
        steps = _likeliest_steps(design, columns, residuals)
        if not candidates and not steps:
            break
        tried, size = list(candidates), len(terms)
        extra = room[size : size + len(tried) + len(steps)]
        products(design.sample, tried, extra[: len(tried)])
        for row, (column, step) in zip(extra[len(tried) :], steps, strict=True):
            row[:] = step(column.values[design.searched])
        needed = np.array([*candidates.values(), *[_STEP_BAR] * len(steps)])
        if not (chosen := _forward(room[: size + len(extra)], residuals, curvature, needed, fit, sampling)):
            break
        for at in chosen:
            if at < len(tried):
                terms = [*terms, tried[at]]
            else:
                column, step = steps[at - len(tried)]
                terms = [*terms, term(*design.lines(*design.add([column], [step])))]
        extra[: len(chosen)] = extra[chosen]
        rows = room[: len(terms)]
        fit = fitted(terms, rows, outcome, weights, binary, np.pad(fit.coefficients, (0, len(chosen))))
    return fit


def _likeliest_steps(design: Design, columns: Sequence[int], residuals: Floats) -> list[tuple[Column, Step]]:
    """A jump that the fit has missed is where the residuals, summed along a column, turn round."""
    found = []
    for at in columns:
        if design.bends(at):
            order, values = design.ordered(at)
            sums = np.abs(residuals[order].cumsum()[:-1]) * (values[:-1] < values[1:])
            found.append((sums.max(), at, float(values[sums.argmax() + 1])))
    return [(design.columns[at], Step(threshold)) for _, at, threshold in sorted(found)[-_MOST_STEPS:]]


def _promising(
    design: Design,
    terms: list[Term],
    bars: dict[Term, float],
    partners: list[int],
    residuals: Floats,
    variances: Floats,
) -> dict[Term, float]:
    """The terms that go most with the residuals, each with its bar."""
    functions, squares, owner, taken = design.sample, design.squares, design.owner, set(terms)
    spreads = variances.astype(np.float32)
    alone = ((functions @ residuals) ** 2 / (squares @ spreads + 1e-12)).tolist()
    ranked = [(alone[one[0]] / bar, one, bar) for one, bar in bars.items() if not one[1] and one not in taken]

    # A favoured product may be nearly in the model already, which hides it from this rough score.
    favoured = [one for one in bars if one[1] and one not in taken]
    rows = products(functions, favoured)
    scores = (rows @ residuals) ** 2 / ((rows * rows) @ variances + 1e-12)
    ranked += [(score / bars[one] + 0.3, one, bars[one]) for score, one in zip(scores, favoured, strict=True)]

    factors = [one for one in terms if one[0] and not one[2]][-_MOST_FACTORS:]
    if factors and partners:
        left = products(functions, factors)
        sizes = (np.square(left, dtype=np.float32) * spreads) @ squares[partners].T
        scores = (left @ (functions[partners] * residuals).T) ** 2 / (sizes + 1e-12)
        scores[(owner[np.array(factors)][:, :, None] == owner[partners]).any(axis=1)] = 0
        bar = 2 * np.log(scores.size) + 3
        for at in np.argsort(-scores, axis=None)[: 2 * _MOST_TRIED].tolist():
            factor, partner = divmod(at, len(partners))
            if (promise := scores[factor, partner] / bar) <= _LEAST_PROMISE:
                break
            if (one := term(*factors[factor], partners[partner])) not in taken and one not in bars:
                ranked.append((promise, one, bar))
    best = sorted(ranked, reverse=True)[:_MOST_TRIED]
    return {one: bar for promise, one, bar in best if promise > _LEAST_PROMISE}


def _forward(
    rows: Floats, residuals: Floats, curvature: Floats, bars: Floats, fit: Fit, sampling: Sampling
) -> list[int]:
    """Which of the `rows` after the fit's own pass their bars, taking the best one at a time."""
    size, ridge = len(fit.terms), fit.noise * fit.precision
    gram = weighted_gram(rows, curvature) + ridge * np.eye(len(rows))
    explained = np.linalg.solve(gram[:size, :size], gram[:size, size:]).T
    left, pull = gram[size:, size:] - explained @ gram[:size, size:], rows[size:] @ residuals

    def caution(at: int) -> float:
        """A term needs more if it lives where the noise is large, on a few odd rows, or on a few groups."""
        apart = rows[size + at] - explained[at] @ rows[:size]
        seen = sampling.summed(apart * residuals)
        return max(1.0, float(seen @ seen / (fit.noise * (apart * apart) @ curvature + 1e-12))) ** 0.8

    chosen: list[int] = []
    examined: set[int] = set()
    cases, noise = curvature.sum(), fit.noise
    while len(chosen) < min(len(residuals) // 8 - size, len(bars)):
        gains = pull**2 / np.maximum(left.diagonal(), ridge)
        gains[chosen] = 0
        best = int((gains / bars).argmax())
        if gains[best] < bars[best] * noise:
            break
        if best not in examined:  # caution only raises a bar, so the terms that never lead need none
            examined.add(best)
            bars[best] *= caution(best)
            continue
        chosen.append(best)
        along = left[best] / max(left[best, best], ridge)
        pull, left = pull - along * pull[best], left - np.outer(along, left[best])
        noise = noise if fit.binary else max(noise - gains[best] / cases, fit.noise / 10)
    return chosen
