"""A regression that finds its own curves and interactions, for a number or (through a logit) a yes or no.

It starts from a line in every column, and adds products of up to three basis functions for as long as the
rows call for them, as MARS does (Friedman 1991). All of it is linear algebra on a few dozen terms.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from orienteer.effects.bases import Basis, Floats, Step, basis_of
from orienteer.tables.table import Column

Term = tuple[int, int, int]
"""A product of three of a design's functions, in falling order. Function 0 is the constant."""

SEARCH_ROWS = 30_000
"""Terms are chosen on at most this many rows. Their coefficients come from all."""
CHUNK_ROWS = 30_000
_ROUNDS = 4
_MOST_TRIED = 45
_MOST_FACTORS = 80
_MOST_STEPS = 5
_STEP_BAR = 14.0
_PRIOR_SPREAD = 2.5
"""Of a coefficient, in the outcome's standard deviations or in logits. It only keeps a fit finite."""


def term(*functions: int) -> Term:
    first, second, third = sorted((*functions, 0, 0), reverse=True)[:3]
    return first, second, third


def products(functions: Floats, terms: Sequence[Term]) -> Floats:
    rows = np.empty((len(terms), functions.shape[1]))
    for row, (first, second, third) in zip(rows, terms, strict=True):
        np.multiply(functions[first], functions[second], out=row)
        if third:
            row *= functions[third]
    return rows


def logistic(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-logits.clip(-30, 30)))


@dataclass(frozen=True)
class Sampling:
    """How the rows came to be in the table."""

    weights: Floats
    """More than 1 for a row that also stands in for rows with missing cells."""
    groups: NDArray[np.intp] | None = None
    """Rows of one group (a unit, or a block of time) may depend on each other. Numbered from 0."""

    def of(self, rows: slice | NDArray[np.bool_] | NDArray[np.intp]) -> "Sampling":
        groups = None if self.groups is None else np.unique(self.groups[rows], return_inverse=True)[1]
        return Sampling(self.weights[rows], groups)

    def summed(self, rows: Floats) -> Floats:
        """Figures for each row, made independent by summing them in each group."""
        if self.groups is None:
            return rows
        return np.array([np.bincount(self.groups, row) for row in rows])


class Design:
    """The basis functions of some columns, numbered from 1."""

    def __init__(self, rows: int) -> None:
        self.rows = rows
        self.bases: list[Basis] = []
        self.spans: list[range] = []
        self.owner = np.array([-1])
        """For each function, its column."""
        self.columns: list[Column] = []
        self._orders: dict[int, tuple[NDArray[np.intp], Floats]] = {}
        self.searched: slice | NDArray[np.intp] = slice(None)
        if rows > SEARCH_ROWS:
            self.searched = np.sort(np.random.default_rng(0).choice(rows, SEARCH_ROWS, replace=False))
        self.sample = np.ones((1, min(rows, SEARCH_ROWS)))
        """The functions on the rows that are searched."""

    def add(self, columns: Sequence[Column], bases: Sequence[Basis] = ()) -> range:
        """The positions that the columns get. By default, each has the usual basis of its kind."""
        first, parts = len(self.bases), [self.sample]
        for column, basis in zip(columns, bases or map(basis_of, columns), strict=True):
            self.spans.append(range(len(self.owner), len(self.owner) + basis.width))
            self.owner = np.append(self.owner, np.full(basis.width, len(self.bases)))
            self.bases.append(basis)
            self.columns.append(column)
            parts.append(basis(column.values[self.searched]))
        self.sample = np.concatenate(parts)
        return range(first, len(self.bases))

    def chunks(self) -> Iterator[tuple[slice, Floats]]:
        """All rows, a part at a time, so that memory does not grow with them."""
        if self.rows <= SEARCH_ROWS:
            yield slice(None), self.sample
            return
        for start in range(0, self.rows, CHUNK_ROWS):
            rows = slice(start, min(start + CHUNK_ROWS, self.rows))
            parts = [basis(one.values[rows]) for basis, one in zip(self.bases, self.columns, strict=True)]
            yield rows, np.vstack([np.ones(rows.stop - start), *parts])

    def ordered(self, column: int) -> tuple[NDArray[np.intp], Floats]:
        """The searched rows in the order of a numeric column, and its values in that order."""
        if column not in self._orders:
            values = self.columns[column].values[self.searched]
            self._orders[column] = (order := np.argsort(values)), values[order]
        return self._orders[column]

    def lines(self, column: int) -> range:
        return self.spans[column][: self.bases[column].lines]

    def bends(self, column: int) -> range:
        return self.spans[column][self.bases[column].lines :][: self.bases[column].bends]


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
        return logistic(linear) if self.binary else linear

    def slope_at(self, mean: Floats) -> Floats:
        return mean * (1 - mean) if self.binary else np.ones_like(mean)

    def predict(self, design: Design) -> Floats:
        parts = [self.coefficients @ products(functions, self.terms) for _, functions in design.chunks()]
        return self.mean_of(np.concatenate(parts))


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
    rows = products(design.sample, terms)
    fit = _fitted(terms, rows, outcome, weights, binary, np.zeros(len(terms)))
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
        candidates = _promising(design, terms, rows, bars, partners, residuals, curvature * fit.noise)
        steps = _likeliest_steps(design, columns, residuals)
        if not candidates and not steps:
            break
        jumps = [step(column.values[design.searched]) for column, step in steps]
        extra = np.concatenate([products(design.sample, tried := list(candidates)), *jumps])
        needed = np.array([*candidates.values(), *[_STEP_BAR] * len(steps)])
        if not (chosen := _forward(rows, extra, residuals, curvature, needed, fit, sampling)):
            break
        for at in chosen:
            if at < len(tried):
                terms = [*terms, tried[at]]
            else:
                column, step = steps[at - len(tried)]
                terms = [*terms, term(*design.lines(*design.add([column], [step])))]
        rows = np.concatenate([rows, extra[chosen]])
        fit = _fitted(terms, rows, outcome, weights, binary, np.pad(fit.coefficients, (0, len(chosen))))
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


def _fitted(
    terms: list[Term], rows: Floats, outcome: Floats, weights: Floats, binary: bool, start: Floats
) -> Fit:
    # The more terms there are, the less each is likely to matter.
    precision = max(1.0, len(terms) / 10) / _PRIOR_SPREAD**2
    prior = np.eye(len(terms)) * precision
    if not binary:
        weighted = rows * weights
        gram, moments, noise = weighted @ rows.T, weighted @ outcome, 1.0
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
        chance = logistic(logits)
        gradient = rows @ (weights * (outcome - chance)) - precision * coefficients
        scaled = rows * np.sqrt(weights * chance * (1 - chance))
        step = np.linalg.solve(scaled @ scaled.T + prior, gradient)
        if gradient @ step < 0.05:
            return Fit(terms, coefficients + step, binary, 1.0, precision)
        while (trial := loss(coefficients + step))[0] > current and np.abs(step).max() > 1e-9:
            step /= 2
        coefficients, (current, logits) = coefficients + step, trial
    return Fit(terms, coefficients, binary, 1.0, precision)


def _promising(
    design: Design,
    terms: list[Term],
    rows: Floats,
    bars: dict[Term, float],
    partners: list[int],
    residuals: Floats,
    variances: Floats,
) -> dict[Term, float]:
    """The terms that go most with the residuals, each with its bar."""
    functions, owner, taken = design.sample, design.owner, set(terms)
    singles = [one for one in bars if one not in taken]
    candidates = products(functions, singles)
    scores = (candidates @ residuals) ** 2 / ((candidates * candidates) @ variances + 1e-12)
    # A favoured product may be nearly in the model already, which hides it from this rough score.
    ranked = [
        (score / bars[one] + 0.3 * bool(one[1]), one, bars[one])
        for score, one in zip(scores.tolist(), singles, strict=True)
    ]

    factors = [at for at, one in enumerate(terms) if one[0] and not one[2]][-_MOST_FACTORS:]
    if factors and partners:
        left, right = rows[factors], functions[partners]
        scores = ((left * residuals) @ right.T) ** 2 / ((left * left * variances) @ (right * right).T + 1e-12)
        owners = owner[np.array([terms[at] for at in factors])]
        scores[(owners[:, :, None] == owner[partners]).any(axis=1)] = 0
        bar = 2 * np.log(scores.size) + 3
        for at in np.argsort(-scores, axis=None)[: 2 * _MOST_TRIED].tolist():
            factor, partner = divmod(at, len(partners))
            one = term(*terms[factors[factor]], partners[partner])
            if one not in taken and one not in bars:
                ranked.append((scores[factor, partner] / bar, one, bar))
    return {one: bar for promise, one, bar in sorted(ranked, reverse=True)[:_MOST_TRIED] if promise > 0.2}


def _forward(
    rows: Floats,
    extra: Floats,
    residuals: Floats,
    curvature: Floats,
    bars: Floats,
    fit: Fit,
    sampling: Sampling,
) -> list[int]:
    """Which of the `extra` terms pass their bars, taking the best one at a time."""
    weighted, ridge = extra * curvature, fit.noise * fit.precision
    gram = (rows * curvature) @ rows.T + ridge * np.eye(len(rows))
    apart = extra - np.linalg.solve(gram, rows @ weighted.T).T @ rows
    left = weighted @ apart.T + ridge * np.eye(len(extra))
    pull = extra @ residuals
    # A term needs more if it lives where the noise is large, on a few odd rows, or on a few groups.
    seen = np.square(sampling.summed(apart * residuals)).sum(axis=1)
    bars = bars * np.maximum(1, seen / (fit.noise * np.square(apart) @ curvature + 1e-12)) ** 0.8
    chosen: list[int] = []
    cases, noise = curvature.sum(), fit.noise
    while len(chosen) < min(len(residuals) // 8 - len(rows), len(extra)):
        gains = pull**2 / np.maximum(left.diagonal(), ridge)
        gains[chosen] = 0
        best = int((gains / bars).argmax())
        if gains[best] < bars[best] * noise:
            break
        chosen.append(best)
        along = left[best] / left[best, best]
        pull, left = pull - along * pull[best], left - np.outer(along, left[best])
        noise = noise if fit.binary else max(noise - gains[best] / cases, fit.noise / 10)
    return chosen
