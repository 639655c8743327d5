"""The effect of one cause under one reading of the graph, for as many of the rows as can bear it out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import stdtrit

from orienteer.arrays import Floats, Mask
from orienteer.effects.design import Sampling
from orienteer.effects.identification import Estimand, Node
from orienteer.effects.response import Adjustment, Means
from orienteer.effects.samples import LEAST_ROWS, Sample, sample_for
from orienteer.effects.variables import Variables, as_outcome, level_of
from orienteer.effects.wording import level_text
from orienteer.tables import Column
from orienteer.tables.names import listed

_RARE = 0.02
"""A row lacks a state if its chance of it is under this share of the state's own frequency."""
_FAR = 3.0
"""A row lacks a number that lies this many standard deviations from what its other columns predict."""
_WARN = 0.1
"""The share of rows lacking a value from which there is a warning."""
_NARROW = {"categorical": (0.4, 1.0), "numeric": (0.75, 0.95)}
"""The shares between which the claim is narrowed to the other rows. A number that moves only a little in each
row, as a tax does in each state, leaves none, but its small steps still add up to a large one."""
_FEW_ROWS = 20


@dataclass(frozen=True)
class Contrast:
    """What is asked: the change in an outcome as a cause goes from the first setting to each other one."""

    variables: Variables
    cause: Node
    outcome: Node
    state: int | None
    settings: Sequence[float]
    lasting: bool = False
    """Whether the change has been in place for long, so that earlier steps have felt it too."""


@dataclass(frozen=True)
class Estimate:
    changes: list[float] = field(default_factory=list)
    """For each setting. Empty if the data can give no figure."""
    intervals: list[tuple[float, float]] = field(default_factory=list)
    baseline: float | None = None
    robustness: float | None = None
    rows: int = 0
    narrowed: bool = False
    adjusted_for: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def estimate(contrast: Contrast, estimand: Estimand, most_rows: int | None = None) -> Estimate:
    if estimand.kind == "hidden":
        return Estimate()
    if estimand.kind == "reversed":
        return Estimate([0.0] * len(contrast.settings), [(0.0, 0.0)] * len(contrast.settings))
    if contrast.lasting:
        estimand = replace(estimand, needed=tuple(node for node in estimand.needed if not node.lag))
    found = _adjusted(contrast, estimand, most_rows)
    if not estimand.unordered or not found.changes or most_rows:
        return found
    # Were such a column moved by the cause, adjusting for it would hide part of the effect. Allow for both.
    needed = tuple(node for node in estimand.needed if node not in estimand.unordered)
    other = _adjusted(contrast, replace(estimand, needed=needed), None).intervals or found.intervals
    both = [(min(a[0], b[0]), max(a[1], b[1])) for a, b in zip(found.intervals, other, strict=True)]
    return replace(found, intervals=both)


def unadjusted(contrast: Contrast) -> float | None:
    """The plain difference between rows that have, or are near, the first two settings."""
    cause = contrast.variables[contrast.cause]
    outcome = as_outcome(contrast.variables[contrast.outcome], contrast.state)
    if cause.kind != "numeric":
        first, second = (outcome[(cause.values == one) & ~np.isnan(outcome)] for one in contrast.settings[:2])
        return float(second.mean() - first.mean()) if len(first) and len(second) else None
    whole = ~np.isnan(cause.values + outcome)
    if whole.sum() < LEAST_ROWS:
        return None
    settings = [[setting] for setting in contrast.settings[:2]]
    plain = Adjustment(
        [replace(cause, values=cause.values[whole])], [], Sampling(np.ones(whole.sum())), settings
    )
    return plain.means(outcome[whole], contrast.state is not None, settings).difference(0, 1)[0]


def _adjusted(contrast: Contrast, estimand: Estimand, most_rows: int | None) -> Estimate:
    sample = sample_for(contrast.variables, [contrast.cause], contrast.outcome, estimand, most_rows)
    asked, [cause] = contrast.settings[:2], sample.causes
    found = Estimate(rows=len(sample.rows), adjusted_for=sample.adjusted_for)
    warnings = [*sample.warnings, *scarcity(cause, asked)]
    adjustment = Adjustment(sample.causes, sample.others, sample.sampling, [[one] for one in asked])
    lacking, among = lacks(adjustment, cause, asked), None
    values = " or ".join(level_text(level_of(cause, one)) for one in asked)
    low, high = _NARROW[cause.kind]
    if narrowed := bool(low < lacking.mean() <= high) or _is_determined(adjustment, cause):
        kept = ~lacking if cause.kind == "numeric" else _best_matched(adjustment, cause, asked) & ~lacking
        if kept.sum() < LEAST_ROWS or not _has_both(cause, asked, kept) or _is_determined(adjustment, cause):
            reason = (
                f"Rows that are alike in {listed(sample.adjusted_for, 4)} hardly ever differ so in "
                f"{cause.name!r}, so the table cannot tell their effects apart."
            )
            return replace(found, warnings=[reason, *warnings])
        warnings.append(
            f"This holds only for the {kept.sum():,} of {len(kept):,} rows in which {cause.name!r} could "
            f"have been either {values}. The others have no match to compare with."
        )
        found = replace(found, rows=int(kept.sum()), narrowed=narrowed)
        if cause.kind == "numeric":
            among = kept
        else:
            sample = sample.of(kept)
            adjustment = Adjustment(sample.causes, sample.others, sample.sampling, [[one] for one in asked])
    elif not _has_both(cause, asked, np.ones_like(lacking)):
        return replace(found, warnings=warnings)
    elif lacking.mean() > _WARN:
        warnings.append(
            f"For {lacking.mean():.0%} of the rows, {cause.name!r} is hardly ever {values} in rows like "
            "them. The effect on those is carried over from the others, and the interval allows for that."
        )
    means = _means(contrast, sample, adjustment, among)
    changes, errors = np.array([means.difference(0, at) for at in range(len(contrast.settings))]).T
    margins = stdtrit(means.freedom, 0.975) * errors
    return replace(
        found,
        changes=changes.tolist(),
        intervals=list(zip((changes - margins).tolist(), (changes + margins).tolist(), strict=True)),
        baseline=float(means.values[0]),
        robustness=_robustness(changes[1], means.model_error(0, 1), len(sample.rows)),
        warnings=warnings,
    )


def _means(contrast: Contrast, sample: Sample, adjustment: Adjustment, among: Mask | None) -> Means:
    outcome = as_outcome(contrast.variables[contrast.outcome], contrast.state)[sample.rows]
    return adjustment.means(outcome, contrast.state is not None, [[one] for one in contrast.settings], among)


def _has_both(cause: Column, asked: Sequence[float], rows: Mask) -> bool:
    values = cause.values[rows]
    return bool(
        np.ptp(values) > 0 if cause.kind == "numeric" else all((values == one).sum() > 1 for one in asked)
    )


def scarcity(cause: Column, asked: Sequence[float]) -> list[str]:
    """A warning for each setting that few rows have or, for a number, reach."""
    warnings = []
    for setting in asked:
        level = level_text(level_of(cause, setting))
        if cause.kind != "numeric":
            rows, relation = int((cause.values == setting).sum()), f"at {level}"
        else:
            sides = (
                (int((cause.values <= setting).sum()), "less"),
                (int((cause.values >= setting).sum()), "more"),
            )
            rows, relation = min(sides)[0], f"at {level} or {min(sides)[1]}"
        if rows < min(_FEW_ROWS, len(cause.values) / 10) or rows < 2:
            warnings.append(f"Only {rows} of the rows have {cause.name!r} {relation}.")
    return warnings


def _chances(adjustment: Adjustment, cause: Column, asked: Sequence[float]) -> list[Floats]:
    """Each row's chance of each asked state."""
    if len(cause.states) == 2:
        return [adjustment.expected[0] if state else 1 - adjustment.expected[0] for state in asked]
    return adjustment.expected[: len(asked)]


def lacks(adjustment: Adjustment, cause: Column, asked: Sequence[float]) -> Mask:
    """The rows in which, to judge by their other columns, the cause could not have had an asked value."""
    if not adjustment.expected:
        return np.zeros(len(cause.values), bool)
    if cause.kind != "numeric":
        return np.any(
            [chance < _RARE * chance.mean() for chance in _chances(adjustment, cause, asked)], axis=0
        )
    expected = adjustment.expected[0]
    surprises = cause.values - expected
    low, high = np.quantile(surprises, [0.001, 0.999])  # a skewed column reaches further on one side
    low, high = min(low, -_FAR * surprises.std()), max(high, _FAR * surprises.std())
    return (min(asked) - expected < low) | (max(asked) - expected > high)


def _is_determined(adjustment: Adjustment, cause: Column) -> bool:
    """Whether a numeric cause is a formula of the other columns."""
    if cause.kind != "numeric" or not adjustment.expected:
        return False
    return bool(np.std(cause.values - adjustment.expected[0]) <= 0.003 * cause.values.std())


def _best_matched(adjustment: Adjustment, cause: Column, asked: Sequence[float]) -> Mask:
    """The rows whose average effect can be known most precisely (Crump, Hotz, Imbens and Mitnik 2009)."""
    costs = np.sum([1 / chance for chance in _chances(adjustment, cause, asked)], axis=0)
    ordered = np.sort(costs)
    precision = np.arange(1, len(costs) + 1) ** 2 / ordered.cumsum()
    return costs <= ordered[precision.argmax()]


def _robustness(change: float, error: float, rows: int) -> float | None:
    """The robustness value of Cinelli and Hazlett (2020)."""
    if not error:
        return None
    strength = (change / error) ** 2 / rows
    return float(np.sqrt(strength**2 + 4 * strength) - strength) / 2
