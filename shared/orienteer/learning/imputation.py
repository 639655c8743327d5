"""Fills missing cells by stochastic EM: learn a network, draw the cells from it, and repeat.

A drawn cell depends on its neighbours only as far as the network says, so it adds no dependence of its own,
as a "missing" category or a mean would. No row is dropped. This assumes that cells are missing at random.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orienteer.learning.search.phases import rough_parents
from orienteer.learning.study import Draft, Study
from orienteer.progress import Progress, portion
from orienteer.statistics.features import Expansion, Floats
from orienteer.tables import MISSING, Column

Cells = NDArray[Any]
Rows = NDArray[np.intp]
Density = Callable[[Rows, int, Cells], Floats]
"""A family's log density in some rows, for each of several values (the first axis) of one of its variables.
"""

ROUNDS, SWEEPS = 5, 3
PROPOSALS = 8
MAX_TABLE_ROWS = 65_521
"""A prime. Larger tables are folded onto this many rows."""


def gaps_of(study: Study) -> list[Rows]:
    return [
        np.flatnonzero(np.isnan(column.values) if column.kind == "numeric" else column.values == MISSING)
        for column in study.columns
    ]


def with_cells(study: Study, cells: Floats) -> Study:
    """The study with these values, as `draw_cells` gives them, in its gaps."""
    values, start = [column.values.copy() for column in study.columns], 0
    for column, rows in zip(values, gaps_of(study), strict=True):
        column[rows] = cells[start : start + len(rows)]
        start += len(rows)
    return study.with_values(values)


def draw_cells(study: Study, progress: Progress) -> Floats:
    """A value for each missing cell, column by column."""
    largest = ((column.values.max(), column.states) for column in study.columns)
    if not any(value == MISSING if states else np.isnan(value) for value, states in largest):
        return np.zeros(0)
    gaps, random = gaps_of(study), np.random.default_rng(study.options.seed)
    values = [column.values.copy() for column in study.columns]
    for column, rows in zip(values, gaps, strict=True):
        known = np.delete(column, rows)
        column[rows] = random.choice(known, len(rows)) if len(known) else 0
    columns = [replace(column, values=cells) for column, cells in zip(study.columns, values, strict=True)]
    draft: Draft = {}
    for step in range(ROUNDS):
        draft = rough_parents(
            study.with_values(values), draft, portion(progress, step / ROUNDS, (step + 0.5) / ROUNDS)
        )
        parents = draft["parents"]
        for _ in range(SWEEPS):
            densities = [
                _density(columns, child, np.flatnonzero(row).tolist()) for child, row in enumerate(parents)
            ]
            for variable, rows in enumerate(gaps):
                progress((step + 0.5) / ROUNDS)
                families = [densities[child] for child in [variable, *np.flatnonzero(parents[:, variable])]]
                if len(rows) and len(families) + parents[variable].sum() > 1:
                    values[variable][rows] = _redraw(columns[variable], variable, rows, families, random)
    return np.concatenate([column[rows] for column, rows in zip(values, gaps, strict=True)]).astype(
        np.float64
    )


def _redraw(
    column: Column, variable: int, rows: Rows, families: list[Density], random: np.random.Generator
) -> Cells:
    """One Gibbs step. A number chooses between its value and some drawn near it (Tjelmeland, 2004)."""
    options: Cells = np.arange(len(column.states))[:, None].repeat(len(rows), 1)
    if column.kind == "numeric":
        step = column.values.std() * np.exp(random.uniform(-2, 0, len(rows)))
        options = column.values[rows] + step * (
            random.normal(size=len(rows)) + random.normal(size=(PROPOSALS, len(rows)))
        )
        options[0] = column.values[rows]
    merits = sum(density(rows, variable, options) for density in families) + random.gumbel(size=options.shape)
    return options[merits.argmax(0), np.arange(len(rows))]


def _density(columns: Sequence[Column], child: int, parents: list[int]) -> Density:
    return (_regression if columns[child].kind == "numeric" else _table)(columns, child, parents)


def _table(columns: Sequence[Column], child: int, parents: list[int]) -> Density:
    """Smoothed shares in each combination of the parents, numbers being cut at their sextiles."""
    cuts = {p: np.quantile(columns[p].values, np.arange(1, 6) / 6) for p in parents if not columns[p].states}
    states = len(columns[child].states)

    def locate(value_of: Callable[[int], Cells]) -> tuple[Cells, Cells]:
        state = value_of(child).astype(np.int64)
        row = np.zeros_like(state)
        for parent in parents:
            code = cuts[parent].searchsorted(value_of(parent)) if parent in cuts else value_of(parent)
            row = (row * (len(columns[parent].states) or 6) + code) % height
        return row, state

    height = int(min(MAX_TABLE_ROWS, np.prod([len(columns[p].states) or 6.0 for p in parents], dtype=float)))
    own_row, own_state = locate(lambda variable: columns[variable].values)
    counts = np.bincount(own_row * states + own_state, minlength=height * states).reshape(height, states)
    totals, shares = counts.sum(1), (counts.sum(0) + 1) / (len(own_row) + states)

    def density(rows: Rows, variable: int, options: Cells) -> Floats:
        row, state = locate(lambda other: options if other == variable else columns[other].values[rows])
        same_row = row == own_row[rows]  # a row must not count as evidence for itself
        count = counts[row, state] - (same_row & (state == own_state[rows]))
        return np.log((count + shares[state]) / (totals[row] - same_row + 1))

    return density


def _regression(columns: Sequence[Column], child: int, parents: list[int]) -> Density:
    """A sum of the parents' curves, and Gaussian noise."""
    expansions, target = {p: Expansion(columns[p]) for p in parents}, columns[child].values
    design = np.concatenate(
        [np.ones((1, len(target))), *(e(columns[p].values) for p, e in expansions.items())]
    )
    slopes = np.linalg.lstsq(design @ design.T, design @ target, rcond=1e-10)[0]
    variance = max((target - slopes @ design).var(), 1e-9 * target.var(), 1e-300)
    blocks = np.split(slopes[1:], np.cumsum([e.width for e in expansions.values()], dtype=int))

    def density(rows: Rows, variable: int, options: Cells) -> Floats:
        residual = (options if variable == child else target[rows]) - slopes[0]
        for parent, block in zip(parents, blocks, strict=False):
            cells = options if parent == variable else columns[parent].values[rows]
            residual = residual - (block @ expansions[parent](cells.ravel())).reshape(cells.shape)
        return -(residual**2) / (2 * variance)

    return density
