"""Allows for trends, seasons, and what all the rows of a period have in common.

All columns are fitted with the same terms. Otherwise what one kept would show as a link to the others.
"""

from collections.abc import Callable, Sequence

import numpy as np

from orienteer.arrays import Floats
from orienteer.tables.rows.signals import group_means, readings, scaled, standardised
from orienteer.tables.rows.timeline import PERIOD_EFFECTS, Rows
from orienteer.tables.table import Column

_ROUNDING = 1e-6
"""The share of the variance that is left of a column which the calendar settles, such as the year."""


def without_patterns(numbers: Sequence[Column], rows: Rows) -> list[Column]:
    """Numeric columns less the patterns of the rows. Those of which nothing is left are gone."""
    if not numbers or not (calendar := _calendar(rows)):
        return list(numbers)
    left = []
    for column in numbers:
        values = scaled(column.values)
        rest = values - calendar[0](values)
        if np.nanvar(rest) > _ROUNDING * np.nanvar(values):
            left.append(column.with_values(rest))
    return left


def with_seasons(categories: Sequence[Column], rows: Rows) -> tuple[list[Column], list[Column]]:
    """The categories that the calendar does not settle, and a column for the pattern of each that has one."""
    if not categories or not (calendar := _calendar(rows)):
        return list(categories), []
    (fitted, terms), left, seasons = calendar, [], []
    for column in categories:
        fits = sorted((fitted(standardised(each)) for each in readings(column)), key=lambda fit: -fit.var())
        if fits[-1].var() < 1 - _ROUNDING:
            left.append(column)
            if fits[0].var() * len(fits[0]) > 3 * terms + 15:
                seasons.append(Column(f"{column.name} (calendar)", "numeric", fits[0]))
    return left, seasons


def _calendar(rows: Rows) -> tuple[Callable[[Floats], Floats], int] | None:
    """A function that gives the part of some values which the patterns explain, and its number of terms."""
    assert rows.steps is not None
    if PERIOD_EFFECTS in rows.patterns:
        periods = np.maximum(rows.steps, 0)
        return lambda values: np.nan_to_num(group_means(values, periods))[periods], len(np.unique(periods))
    if (terms := rows.calendar) is None:
        return None
    basis = np.column_stack([terms, np.ones(len(terms))])

    def fitted(values: Floats) -> Floats:
        seen = basis[~np.isnan(values)]
        weights = np.linalg.lstsq(seen.T @ seen, values[~np.isnan(values)] @ seen, rcond=1e-10)[0]
        return np.asarray(basis @ weights)

    return fitted, terms.shape[1]
