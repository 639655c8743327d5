"""Chooses the scale on which each numeric column is modelled: as it is, or by rank."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from orienteer.arrays import Floats
from orienteer.statistics.normal import is_tied, normal_scores
from orienteer.statistics.rank_trials import advantages
from orienteer.statistics.sampling import sampled_rows
from orienteer.statistics.wild_cells import fences, wild_rows
from orienteer.tables import MISSING, Column
from orienteer.tables.numerals import number_text
from orienteer.threads import parallel_map, serial_blas

TRIAL_ROWS = 1000
LONG = 10_000
"""From this many rows, a column is worth a thread's while."""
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
def on_best_scale(columns: Sequence[Column], centred: bool = False, past: Collection[str] = ()) -> Scaled:
    """The columns with wild cells made missing, and numbers as normal scores wherever that suits them better.

    It suits counts, heaps and amounts that multiply, such as prices. Sums of skewed terms are best left as
    they are. Cells that were `centred` on their unit or time are not the user's own, so a warning quotes
    none. Nor does it repeat itself for the `past` of a column.
    """
    numeric = [at for at, column in enumerate(columns) if column.kind == "numeric"]
    if not numeric:
        return Scaled(list(columns), {}, [])
    scaled, warnings, limits, reaching = list(columns), [], {}, []
    for at in numeric:
        values = columns[at].values
        least, most = (
            float(np.fmin.reduce(values, initial=np.inf)),
            float(np.fmax.reduce(values, initial=-np.inf)),
        )
        if (
            abs(power := math.frexp(max(-least, most))[1]) > 60
        ):  # this loses nothing, and keeps squares finite
            scaled[at] = columns[at].with_values(np.ldexp(values, -power))
            least, most = math.ldexp(least, -power), math.ldexp(most, -power)
        limits[at] = low, high = fences(scaled[at].values)
        if least < low or most > high:
            reaching.append(at)
    for at, rows in wild_rows(scaled, limits, reaching).items():
        scaled[at] = scaled[at].with_values(scaled[at].values.copy())
        scaled[at].values[rows] = np.nan
        cells = "1 cell" if len(rows) == 1 else f"{len(rows):,} cells"
        example = "" if centred else f", such as {number_text(float(columns[at].values[rows[0]]))},"
        if columns[at].name not in past:
            found = f"Column {columns[at].name!r}: {cells} far from all others{example}"
            warnings.append(f"{found} counted as missing in learning the graph.")
    ranked = _better_ranked(scaled, numeric)
    for at in set(reaching) - ranked:
        scaled[at] = scaled[at].with_values(scaled[at].values.clip(*limits[at]))
    scaled = with_ranks(scaled, sorted(ranked))
    return Scaled(scaled, {columns[at].name: "ranks" for at in sorted(ranked)}, warnings)


def with_ranks(columns: Sequence[Column], numbers: Sequence[int]) -> list[Column]:
    """The columns, with these as their normal scores."""
    apply = parallel_map if len(columns[0].values) > LONG else map
    scores = dict(zip(numbers, apply(lambda at: normal_scores(columns[at].values), numbers), strict=True))
    return [column.with_values(scores[at]) if at in scores else column for at, column in enumerate(columns)]


def look_normal(columns: Sequence[Column]) -> bool:
    """Whether these numbers' normal scores would be much the same as the numbers themselves."""
    if not columns:
        return True
    lines = _trial_rows(columns)
    missing = np.isnan(lines)
    counts = np.maximum(lines.shape[1] - missing.sum(1), 1)
    lines[missing] = 0
    lines -= (lines.sum(1) / counts)[:, None]
    lines[missing] = 0
    squares, luck = lines * lines, np.sqrt((9 + 1.5 * math.log(len(lines))) / counts)  # of the unluckiest
    variances = np.maximum(squares.sum(1) / counts, 1e-100)
    skews, tails = np.vecdot(squares, lines) / variances**1.5, np.vecdot(squares, squares) / variances**2
    like = (np.abs(skews / counts) < 0.1 + 2.5 * luck) & (np.abs(tails / counts - 3) < 0.3 + 5 * luck)
    return bool((like | (counts < 2)).all())


def _trial_rows(columns: Sequence[Column]) -> Floats:
    rows = sampled_rows(len(columns[0].values), TRIAL_ROWS)
    return np.array([column.values[rows] for column in columns], np.float64)


def _better_ranked(columns: Sequence[Column], numeric: list[int]) -> set[int]:
    raw = _trial_rows(columns)
    tied = {at for at, ordered in zip(numeric, np.sort(raw[numeric]), strict=True) if is_tied(ordered)}
    free = [at for at in numeric if at not in tied]
    if look_normal([columns[at] for at in free]):
        return tied
    is_number = np.array([column.kind == "numeric" for column in columns])
    raw[~is_number] = np.where(raw[~is_number] == MISSING, np.nan, raw[~is_number])
    ranks = np.array(
        [normal_scores(line) if number else line for line, number in zip(raw, is_number, strict=True)]
    )
    raw[list(tied)] = ranks[list(tied)]
    gains = advantages(raw, ranks, is_number, free)
    judged = gains[np.isfinite(gains)]
    if not len(judged) or judged.mean() > TABLE_ADVANTAGE:
        return set(numeric)
    return tied | {at for at, gain in zip(free, gains, strict=True) if gain > OWN_ADVANTAGE}
