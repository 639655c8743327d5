"""Totals, differences, means, products, ratios and powers: whether one holds, and which column is its result.

A formula holds if it is right to within the rounding of its columns. A close fit is not enough, since a cause
can give one too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from orienteer.arrays import Floats, Mask
from orienteer.tables.derived.equations import TRIAL_ROWS, equations
from orienteer.tables.recipe import Derivation
from orienteer.tables.table import Column
from orienteer.tables.values import as_numbers, off_mode

SURE, LIKELY, UNSURE = 0.98, 0.85, 0.65
_WILD_SHARE = 0.05
_FEWEST_TELLING_ROWS = 12


@dataclass(frozen=True)
class Formula:
    """An equation among columns, with the ways to read it as a derivation, the likeliest first."""

    readings: list[Derivation]
    weights: dict[str, float]
    in_logs: bool


def formulas(columns: Sequence[Column]) -> Iterator[Formula]:
    numbers = {c.name: each for c in columns if (each := as_numbers(c)) is not None}
    if len(numbers) < 2:
        return
    names, cells = list(numbers), list(numbers.values())
    start = np.array([each[:TRIAL_ROWS] for each in cells])

    def check(members: list[int], weights: Floats, in_logs: bool) -> Formula | None:
        raw = np.array([cells[at] for at in members])
        raw = raw[:, ~(np.isnan(raw) | (in_logs & (raw == 0))).any(0)]
        for rounded, tidy in _roundings(weights, in_logs):
            equation = _Equation([names[at] for at in members], raw, rounded, in_logs, tidy)
            if equation.holds() and (readings := equation.readings()):
                return Formula(readings, dict(zip(equation.names, rounded, strict=True)), in_logs)
        return None

    with np.errstate(all="ignore"):
        logs = np.log(np.abs(start))
        logs[start == 0] = np.nan
        found = equations(start, partial(check, in_logs=False)) + equations(
            logs, partial(check, in_logs=True)
        )
    yield from found
    yield from _switched(names, cells, start[:, :400])


def _roundings(weights: Floats, in_logs: bool) -> Iterator[tuple[Floats, bool]]:
    """The weights as small whole numbers, if they nearly are, and then for a weighted sum as they are."""
    weights = weights / np.abs(weights).min()
    weights /= np.median(np.abs(weights)[np.abs(weights) < 1.3])
    whole = np.rint(weights)
    sizes = np.sort(np.abs(whole))
    simple = sizes[-1] <= 3 if in_logs else sizes[-2] == 1 and sizes[-1] in (1, len(sizes) - 1)
    if simple and np.allclose(weights, whole, rtol=0.15):
        yield whole, True
    if not in_logs:
        yield weights, False


def _last_digit(values: Floats) -> float:
    """The unit that the values were rounded to, such as 0.01. A few may have been filled in unrounded."""
    values = np.abs(values[values != 0][:200])
    units = 10.0 ** (np.floor(np.log10(np.median(values))) - np.arange(8))
    steps = values / units[:, None]
    exact = (np.abs(steps - np.rint(steps)) <= 2e-7 * steps).mean(1) >= 0.97
    return float(units[exact.argmax() if exact.any() else -1])


@dataclass
class _Equation:
    names: list[str]
    raw: Floats
    weights: Floats
    in_logs: bool
    tidy: bool
    """Whether the weights are small whole numbers."""

    @cached_property
    def terms(self) -> Floats:
        terms = self.weights[:, None] * (np.log(np.abs(self.raw)) if self.in_logs else self.raw)
        return terms / self.scale

    @cached_property
    def scale(self) -> float:
        """Keeps the terms near 1, so that their squares neither overflow nor vanish."""
        return 1.0 if self.in_logs else float(np.abs(self.weights[0] * self.raw[0]).mean())

    @cached_property
    def slack(self) -> Floats:
        """How far each column's rounding can move the sum, in each row."""
        units = np.array([_last_digit(values) for values in self.raw])[:, None]
        steps = units / np.abs(self.raw) if self.in_logs else np.broadcast_to(units, self.raw.shape)
        return np.asarray(0.52 * np.abs(self.weights)[:, None] * steps / self.scale)

    @cached_property
    def blur(self) -> Floats:
        """What 32-bit floats lose."""
        return np.asarray(2e-7 * (np.abs(self.terms) + self.in_logs).sum(0))

    @cached_property
    def constant(self) -> float:
        """The sum's value: the roundest that fits as well as its median."""
        sums, room = self.terms.sum(0), self.slack.sum(0) + self.blur
        middle = float(np.median(sums))
        if self.in_logs:
            factor, sign = np.exp(abs(middle)), np.sign(middle)
            rounder = [0.0, *(sign * np.log(float(f"{factor:.{digits}g}")) for digits in (1, 3))]
        else:
            rounder = [0.0, float(f"{middle * self.scale:.2g}") / self.scale]
        close = max(0.2 * np.median(np.abs(sums - middle)) + np.median(self.blur), 0.1 * np.median(room))
        return next((float(value) for value in rounder if abs(value - middle) <= close), middle)

    @cached_property
    def misses(self) -> Floats:
        return np.asarray(np.abs(self.terms.sum(0) - self.constant) - self.blur)

    @cached_property
    def fits(self) -> Mask:
        return np.asarray(self.misses <= self.slack.sum(0))

    @cached_property
    def exact(self) -> list[int]:
        """The columns that the others give back to their last digit."""
        return np.flatnonzero((self.misses <= self.slack)[:, self.fits].mean(1) >= 0.99).tolist()

    def holds(self) -> bool:
        if np.mean(self.fits) < 1 - _WILD_SHARE:
            return False
        for values in self.raw:
            telling = self.fits[off_mode(values)]
            if telling.sum() < _FEWEST_TELLING_ROWS or telling.mean() < 1 - 2 * _WILD_SHARE:
                return False
        # Coarse rounding leaves room for anything, so the misses must be small beside each column's part.
        terms = self.terms[:, self.fits]
        most = 0.01 if not self.tidy else 0.25 if self.exact else 0.1
        return bool(terms.sum(0).std() < most * terms.std(1).min())

    def readings(self) -> list[Derivation]:
        sizes, signs = np.abs(self.weights), np.sign(self.weights)
        if len(sizes) == 2:  # one that keeps the order of the other is a copy
            base = int(sizes.argmax())
            folded = self.in_logs and sizes[base] == 2 and self.raw[base].min() < 0 < self.raw[base].max()
            return [self._reading(1 - base, SURE)] if folded else []
        if not self.in_logs and abs(signs.sum()) == len(signs) and self.constant:
            return []  # shares of a fixed whole, of which none is the result
        if self.in_logs and (sizes > 1).sum() > 1 and not self.exact:
            return []  # several powers that fit only roughly are imitating some other formula
        spreads = self.terms[:, self.fits].std(1)
        # Leaving out the term that varies most leaves the least dependent set.
        order = np.argsort(-spreads, kind="stable").tolist()
        best, chance = self._likeliest(order)
        rest = [at for at in order if at != best] if chance < SURE else []
        return [self._reading(best, chance), *(self._reading(at, UNSURE) for at in rest)]

    def _likeliest(self, order: list[int]) -> tuple[int, float]:
        sizes, signs = np.abs(self.weights), np.sign(self.weights)
        alone = [at for at in order if (signs == signs[at]).sum() == 1]
        if self.tidy and not self.in_logs and alone and (sizes.max() > 1 or len(sizes) > 3):
            return alone[0], SURE if sizes.max() > 1 or order[0] == alone[0] else LIKELY  # a mean or a total
        # A result is computed from its inputs as they were written, and usually has more digits.
        grain = np.median(self.slack, axis=1)
        plain = [at for at in order if not self.in_logs or sizes[at] == 1]
        exact = [at for at in order if at in self.exact and (at in plain or grain[at] < grain.min() * 1.01)]
        finest = [
            at for at in exact if grain[at] <= 4 * grain[exact].min() or grain[at] < np.median(self.blur)
        ]
        if len(finest) == 1:
            return finest[0], SURE
        possible = finest or plain
        signed = [at for at in order if np.mean(self.raw[at] < 0) > 0.02]
        if not self.in_logs and len(signed) == 1 and signed[0] in possible:
            return signed[0], LIKELY  # a difference of amounts that are never negative
        if self._unrelated(without=possible[0]):
            return possible[0], SURE
        if self.in_logs and sizes.max() > 1:  # a power serves to make an index free of size
            ratios = [at for at in possible if signs[at] == signs[sizes.argmax()]]
            return (ratios or possible)[0], LIKELY
        return possible[0], UNSURE

    def _unrelated(self, without: int) -> bool:
        inputs = np.delete(self.terms[:, self.fits], without, axis=0)
        pairs = np.atleast_2d(np.corrcoef(inputs))[np.triu_indices(len(inputs), 1)]
        return bool(inputs.shape[1] >= 100 and np.mean(pairs**2) < 9 / inputs.shape[1])

    def _reading(self, result: int, chance: float) -> Derivation:
        factors = (-self.weights / self.weights[result]).tolist()
        parts = [(factors[at], name) for at, name in enumerate(self.names) if at != result]
        parts.sort(key=lambda part: (part[0] < 0, part[1]))
        constant = self.constant * self.scale / self.weights[result]
        text = _product(parts, float(np.exp(constant))) if self.in_logs else _sum(parts, constant)
        return Derivation(self.names[result], tuple(sorted(name for _, name in parts)), text, chance)


def _sum(parts: list[tuple[float, str]], constant: float) -> str:
    if not constant and all(abs(factor * len(parts) - 1) < 1e-9 for factor, _ in parts):
        return f"({' + '.join(name for _, name in parts)}) / {len(parts)}"
    terms = [(factor, f"{abs(factor):.3g} * {name}".removeprefix("1 * ")) for factor, name in parts]
    terms += [(constant, f"{abs(constant):.4g}")] * bool(constant)
    return " ".join(f"{'-' if factor < 0 else '+'} {text}" for factor, text in terms).removeprefix("+ ")


def _product(parts: list[tuple[float, str]], constant: float) -> str:
    terms = [
        f"{'/' if power < 0 else '*'} {name}" + f"^{abs(power):.3g}" * (abs(power) != 1)
        for power, name in parts
    ]
    return " ".join([f"{constant:.5g}", *terms]).removeprefix("1 * ")


def _switched(names: list[str], cells: list[Floats], start: Floats) -> Iterator[Formula]:
    """A number times a flag, as in an interaction term. Its zeros have no logarithm."""
    zeros = start == 0
    if not zeros.any():
        return
    flags = np.flatnonzero((zeros | (start == 1) | np.isnan(start)).all(1))
    for result in np.flatnonzero(zeros.mean(1) > 0.05).tolist() if len(flags) else ():
        on = np.flatnonzero(np.abs(start[result]) > 0)[:30]
        if result in flags or len(on) < _FEWEST_TELLING_ROWS:
            continue
        for source in np.flatnonzero((start[:, on] == start[result, on]).mean(1) > 0.9).tolist():
            for flag in (
                flags[(start[np.ix_(flags, on)] == 1).mean(1) > 0.9].tolist() if source != result else ()
            ):
                product = cells[source] * cells[flag]
                wrong = np.count_nonzero(np.abs(product - cells[result]) > 0)
                telling = min(np.count_nonzero(np.abs(x) > 0) for x in (product, cells[source] - product))
                if telling >= _FEWEST_TELLING_ROWS and wrong <= 0.02 * telling:
                    inputs = tuple(sorted((names[source], names[flag])))
                    reading = Derivation(names[result], inputs, " * ".join(inputs), SURE)
                    yield Formula([reading], {names[result]: -1, **dict.fromkeys(inputs, 1)}, in_logs=True)
