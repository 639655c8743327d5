"""Chooses the scale on which each numeric column is modelled: as it is, or by rank."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from orienteer.compiled import kernel
from orienteer.statistics.features import Floats, sampled_rows
from orienteer.statistics.normal import is_tied, normal_scores
from orienteer.statistics.wild_cells import fences, wild_rows
from orienteer.tables import MISSING, Column
from orienteer.tables.numerals import number_text
from orienteer.threads import serial_blas

TRIAL_ROWS, LEAST_TRIAL_ROWS = 1000, 60
TABLE_ADVANTAGE, OWN_ADVANTAGE = 0.04, 0.2
"""In nats a row: what ranks must gain over a whole table, or for one column. They win by a little even where
the raw scale is right."""


@dataclass(frozen=True)
class Scaled:
    columns: list[Column]
    scales: dict[str, str]
    """For each column whose scale was changed, to what."""
    warnings: list[str]


@serial_blas()
def on_best_scale(columns: Sequence[Column]) -> Scaled:
    """The columns with wild cells made missing, and numbers as normal scores wherever that suits them better.

    It suits counts, heaps and amounts that multiply, such as prices. Sums of skewed terms are best left as
    they are.
    """
    numeric = [at for at, column in enumerate(columns) if column.kind == "numeric"]
    if not numeric:
        return Scaled(list(columns), {}, [])
    scaled, warnings = list(columns), []
    for at in numeric:  # by a power of two, which loses nothing and keeps squares finite
        power = np.frexp(np.fmax.reduce(np.abs(columns[at].values), initial=0))[1]
        if abs(power) > 60:
            scaled[at] = replace(columns[at], values=np.ldexp(columns[at].values, -power))
    limits = {at: fences(scaled[at].values) for at in numeric}
    for at, rows in wild_rows(scaled, limits).items():
        scaled[at] = replace(scaled[at], values=scaled[at].values.copy())
        scaled[at].values[rows] = np.nan
        cells = "1 cell" if len(rows) == 1 else f"{len(rows):,} cells"
        warnings.append(
            f"Column {columns[at].name!r}: {cells} far from all others, such as "
            f"{number_text(float(columns[at].values[rows[0]]))}, counted as missing in learning the graph."
        )
    ranked = _better_ranked(scaled, numeric)
    for at in numeric:
        values = scaled[at].values
        scaled[at] = replace(
            scaled[at], values=normal_scores(values) if at in ranked else values.clip(*limits[at])
        )
    return Scaled(scaled, {columns[at].name: "ranks" for at in sorted(ranked)}, warnings)


def _better_ranked(columns: Sequence[Column], numeric: list[int]) -> set[int]:
    rows = sampled_rows(len(columns[0].values), TRIAL_ROWS)
    raw = np.array([column.values[rows] for column in columns], np.float64)
    tied = {at for at in numeric if is_tied(np.sort(raw[at]))}
    if all(at in tied or _looks_normal(raw[at]) for at in numeric):
        return tied
    ranks, is_number = raw.copy(), np.isin(np.arange(len(columns)), numeric)
    ranks[~is_number] = raw[~is_number] = np.where(raw[~is_number] == MISSING, np.nan, raw[~is_number])
    ranks[numeric] = [normal_scores(raw[at]) for at in numeric]
    raw[list(tied)] = ranks[list(tied)]
    free, partners = [at for at in numeric if at not in tied], _partners(ranks, is_number)
    advantages = np.array([_advantage(raw, ranks, is_number, at, partners[at]) for at in free])
    judged = advantages[np.isfinite(advantages)]
    if not len(judged) or judged.mean() > TABLE_ADVANTAGE:
        return set(numeric)
    return tied | {at for at, gain in zip(free, advantages, strict=True) if gain > OWN_ADVANTAGE}


def _looks_normal(values: Floats) -> bool:
    """Whether its normal scores would be much the same as the column itself."""
    values = values[~np.isnan(values)]
    if len(values) < 2:
        return True
    standard = (values - values.mean()) / (values.std() or 1.0)
    squares, luck = standard * standard, 3 / np.sqrt(len(values))
    return bool(
        abs((squares * standard).mean()) < 0.1 + 2.5 * luck and abs((squares**2).mean() - 3) < 0.3 + 5 * luck
    )


def _partners(ranks: Floats, is_number: NDArray[np.bool_]) -> NDArray[np.intp]:
    """For each number, the column that explains most of it by a parabola or by its states."""
    filled = np.nan_to_num(ranks)
    targets = _standard(filled)
    explained = (targets @ targets.T) ** 2 + (_standard(filled**2) @ targets.T) ** 2
    for at in np.flatnonzero(~is_number):
        members = ranks[at] == np.unique(ranks[at])[:, None]
        sums = members @ targets.T / np.sqrt(np.maximum(members.sum(1, keepdims=True), 1))
        explained[at] = (sums**2).sum(0) - len(members) / ranks.shape[1]
    np.fill_diagonal(explained, -1)
    return explained.argmax(0)


def _standard(lines: Floats) -> Floats:
    centred = lines - lines.mean(1, keepdims=True)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)


def _advantage(raw: Floats, ranks: Floats, is_number: NDArray[np.bool_], at: int, partner: int) -> float:
    """How much more information a pair shows on ranks, whichever is the effect. Infinite if too few rows
    tell."""
    seen = ~np.isnan(raw[at] + raw[partner])
    if np.count_nonzero(seen) < LEAST_TRIAL_ROWS:
        return np.inf
    best = []
    for scale in (ranks, raw):
        own, other = scale[at, seen], scale[partner, seen]
        if is_number[partner]:
            best.append(
                max(_information(own, _residuals(own, other)), _information(other, _residuals(other, own)))
            )
        else:
            states = other.astype(np.intp)
            means = np.bincount(states, own) / np.maximum(np.bincount(states), 1)
            best.append(_information(own, own - means[states]))
    return best[0] - best[1]


def _residuals(effect: Floats, cause: Floats) -> Floats:
    order = cause.argsort()
    return _off_local_lines(effect[order], cause[order])


@kernel
def _off_local_lines(effect: Floats, cause: Floats) -> Floats:
    """What is left by a line through each point's neighbours. The causes are sorted."""
    count, reach, origin = len(effect), len(effect) // 12 + 5, cause[len(cause) // 2]
    sums, left = np.zeros((count + 1, 4)), np.empty(count)
    for at in range(count):
        x, y = cause[at] - origin, effect[at] - effect[0]
        for field, term in enumerate((x, y, x * x, x * y)):
            sums[at + 1, field] = sums[at, field] + term
    for at in range(count):
        low, high = max(at - reach, 0), min(at + reach + 1, count)
        share = 1 / (high - low)
        x, y = (sums[high, 0] - sums[low, 0]) * share, (sums[high, 1] - sums[low, 1]) * share
        spread = (sums[high, 2] - sums[low, 2]) * share - x * x
        slope = (
            ((sums[high, 3] - sums[low, 3]) * share - x * y) / spread
            if spread > 1e-12 * (x * x + 1e-200)
            else 0.0
        )
        left[at] = effect[at] - effect[0] - y - slope * (cause[at] - origin - x)
    return left


def _information(values: Floats, residuals: Floats) -> float:
    """An entropy less that of the residuals, which, unlike a correlation, compares fairly between scales.

    Each is from the spacings of the sorted values (Vasicek, 1976).
    """
    ordered, window = np.sort([values, residuals]), max(1, len(values) // 40)
    spacings = ordered[:, window:] - ordered[:, :-window]
    entropies = np.log(np.maximum(spacings, 0.01 * spacings.mean(1, keepdims=True) + 1e-300)).mean(1)
    return float(entropies[0] - entropies[1])
