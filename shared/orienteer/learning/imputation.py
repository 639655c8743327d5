"""Fills missing cells by stochastic EM: learn a network, draw the cells from it, and repeat.

A drawn cell depends on its neighbours only as far as the network says, so it adds no dependence of its own,
as a "missing" category or a mean would. No row is dropped. This assumes that cells are missing at random.
The filled study says which share of the rows was seen for each pair, so that drawn cells are no evidence.
"""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats, Singles
from orienteer.learning.search.phases import State, rough_search
from orienteer.learning.study import Study
from orienteer.progress import Progress, portion
from orienteer.statistics.expansions import Curves
from orienteer.statistics.first_fill import first_fill
from orienteer.statistics.normal import in_order, is_tied
from orienteer.statistics.sampling import sampled_rows
from orienteer.tables import MISSING, Column

Cells = NDArray[Any]
Rows = NDArray[np.intp]
Density = Callable[[Rows, int, Cells], Floats]
"""A family's log density in some rows, for each of several values (the first axis) of one of its variables.
"""

FEW = 0.02
"""Gaps in up to this share of a column's rows need fewer rounds."""
ROUNDS, SWEEPS = 5, 3
PROPOSALS, CURVE_WIDTH = 8, 4
MAX_TABLE_ROWS = 65_521
"""A prime. Larger tables are folded onto this many rows."""


def gaps_of(study: Study) -> list[Rows]:
    return [
        np.flatnonzero(np.isnan(column.values) if column.kind == "numeric" else column.values == MISSING)
        for column in study.columns
    ]


def with_cells(study: Study, cells: Floats) -> Study:
    """The study with these values, as `draw_cells` gives them, in its gaps."""
    values, gaps, start = [column.values for column in study.columns], gaps_of(study), 0
    for at, rows in enumerate(gaps):
        if len(rows):
            values[at] = values[at].copy()
            values[at][rows] = cells[start : start + len(rows)]
            start += len(rows)
    filled = study.with_values(values)
    filled.seen = _seen_together(gaps, study.rows)
    return filled


def _seen_together(gaps: list[Rows], rows: int) -> Singles:
    holed, picked = [at for at, own in enumerate(gaps) if len(own)], sampled_rows(rows, 20_000)
    shares = np.array([1 - len(own) / rows for own in gaps], np.float32)
    seen = np.ones((len(holed), rows), np.bool_)
    for place, at in enumerate(holed):
        seen[place, gaps[at]] = False
    sample, together = seen[:, picked].astype(np.float32), np.minimum.outer(shares, shares)
    together[np.ix_(holed, holed)] = sample @ sample.T / sample.shape[1]
    return together


def draw_cells(study: Study, progress: Progress) -> Floats:
    """A value for each missing cell, column by column."""
    largest = ((column.values.max(), column.states) for column in study.columns)
    if not any(value == MISSING if states else np.isnan(value) for value, states in largest):
        return np.zeros(0)
    gaps, random = gaps_of(study), np.random.default_rng(study.options.seed)
    values = first_fill(study.columns, gaps, random)
    columns = [column.with_values(cells) for column, cells in zip(study.columns, values, strict=True)]
    few = max(map(len, gaps)) <= FEW * study.rows
    rounds = ROUNDS if not few else 2 * any(len(rows) for rows in compress(gaps, ~study.numeric))
    tied = [
        _tied_values(column) if len(rows) else None for column, rows in zip(study.columns, gaps, strict=True)
    ]
    # A link that the network lacks is thinned by the cells drawn without it, so it gets in more cheaply here.
    lenient = np.sqrt(_seen_together(gaps, study.rows)) if rounds else None
    state: State | None = None
    for step in range(rounds):
        watch = portion(progress, step / rounds, (step + 0.5) / rounds)
        filled = study.with_values(values)
        filled.seen = lenient
        state = rough_search(filled, state, watch)
        dag = state.dag
        needed = np.flatnonzero(
            [any(len(gaps[v]) for v in (c, *np.flatnonzero(dag[:, c]))) for c in range(len(dag))]
        )
        for _ in range(SWEEPS):
            densities = {c: _density(columns, c, np.flatnonzero(dag[:, c]).tolist()) for c in needed.tolist()}
            for variable, rows in enumerate(gaps):
                progress((step + 0.5) / rounds)
                if len(rows) and (dag[variable] | dag[:, variable]).any():
                    families = [densities[child] for child in [variable, *np.flatnonzero(dag[variable])]]
                    options, bias = _options(columns[variable], rows, tied[variable], random)
                    merits = sum((density(rows, variable, options) for density in families), bias)
                    best = (merits + random.gumbel(size=options.shape)).argmax(0)
                    values[variable][rows] = options[best, np.arange(len(rows))]
    return np.concatenate([column[rows] for column, rows in zip(values, gaps, strict=True)], dtype=np.float64)


def _tied_values(column: Column) -> Floats | None:
    """The seen cells of a number whose gaps must take one of its values, as a count's or a heap's must."""
    known = np.zeros(0) if column.states else in_order(column.values)
    return known if len(known) and is_tied(known) and known[0] < known[-1] else None


def _options(
    column: Column, rows: Rows, tied: Floats | None, random: np.random.Generator
) -> tuple[Cells, Floats]:
    """What one Gibbs step chooses between, and the log weights that make its choice fair.

    A number's options are its value and some drawn near it (Tjelmeland, 2004), or if it is tied, some of its
    cells.
    """
    shape = (PROPOSALS, len(rows))
    if column.states:
        return np.arange(len(column.states))[:, None].repeat(len(rows), 1), np.zeros(1)
    if tied is None:
        step = column.values.std() * np.exp(random.uniform(-2.5, 0, len(rows)))
        options = column.values[rows] + step * (random.normal(size=len(rows)) + random.normal(size=shape))
    else:
        options = random.choice(tied, shape)
    options[0] = column.values[rows]
    return options, np.zeros(1) if tied is None else (options - tied.mean()) ** 2 / (2 * tied.var())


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


def _expansion(column: Column) -> Callable[[Cells], Cells]:
    if column.states:
        return lambda codes: codes == np.arange(1, len(column.states))[:, None]
    return Curves(np.sort(column.values[sampled_rows(len(column.values), 2000)]), CURVE_WIDTH)


def _regression(columns: Sequence[Column], child: int, parents: list[int]) -> Density:
    """A sum of the parents' curves, and Gaussian noise."""
    expansions, target = {p: _expansion(columns[p]) for p in parents}, columns[child].values
    fitted = sampled_rows(len(target), 20_000)
    parts = [expand(columns[parent].values[fitted]) for parent, expand in expansions.items()]
    design = np.concatenate([np.ones((1, len(target[fitted]))), *parts])
    slopes = np.linalg.lstsq(design @ design.T, design @ target[fitted], rcond=1e-10)[0]
    variance = max((target[fitted] - slopes @ design).var(), 1e-9 * target.var(), 1e-300)
    blocks = np.split(slopes[1:], np.cumsum([len(part) for part in parts], dtype=int))

    def density(rows: Rows, variable: int, options: Cells) -> Floats:
        residual = (options if variable == child else target[rows]) - slopes[0]
        for parent, block in zip(parents, blocks, strict=False):
            cells = options if parent == variable else columns[parent].values[rows]
            residual = residual - (block @ expansions[parent](cells.ravel())).reshape(cells.shape)
        return -(residual**2) / (2 * variance)

    return density
