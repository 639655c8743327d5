"""The small plot beside a question: how often two variables' values go together, with no row revealed."""

from dataclasses import dataclass
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from orienteer.json_types import Json
from orienteer.store.storage import stored_file, table_file
from orienteer.tables import MISSING, Column, Recipe, Table, binned, load_table

FEWEST_ROWS = 5
"""A value or a pair of values that fewer rows hold is not shown: it could single out a row."""
MOST_STATES = 5
NUMERIC_BINS = 4
SHADE_STEPS = (0.05, 0.2, 0.4, 0.6)
HEADING_ROOM = 28
"""How many characters fit across the columns on a phone."""
LONGEST_LABEL = 60


@dataclass(frozen=True)
class Cell:
    share: float | None
    """Of all rows that have both values; None where they are too few to show."""
    shade: int
    """From 0, no commoner than chance would make it, to 4, far commoner."""


@dataclass(frozen=True)
class Crosstab:
    row_states: list[str]
    column_states: list[str]
    cells: list[list[Cell]]
    partial: bool
    """Whether rarer values were left out."""
    gaps: bool
    """Whether some rows lack one of the two values."""

    @property
    def keyed(self) -> bool:
        """Whether the columns' labels are too long to stand above them, and so need a key."""
        room = HEADING_ROOM // len(self.column_states)
        return any(
            len(label) > 3 * room or any(len(word) > room for word in label.split())
            for label in self.column_states
        )


def stored_crosstab(dataset_id: str, stored_recipe: Json, names: list[str]) -> Crosstab | None:
    """For two variables of a job, made as that job made them."""
    recipe = Recipe.from_dict(stored_recipe)
    with stored_file(table_file(dataset_id)) as file:
        table = load_table(file, recipe.sources(names))
    return crosstab(recipe.apply(table, names), *names)


def crosstab(table: Table, first: str, second: str) -> Crosstab | None:
    """None where the table is too small to show anything safely."""
    rows, columns = (_categorical(table.columns[table.names.index(name)]) for name in (first, second))
    pairs = rows.values.astype(np.intp) * (MISSING + 1) + columns.values
    counts = np.bincount(pairs, minlength=(MISSING + 1) ** 2).reshape(MISSING + 1, -1)
    counts = counts[: len(rows.states), : len(columns.states)]
    shown_rows, shown_columns = _commonest(counts.sum(axis=1)), _commonest(counts.sum(axis=0))
    shown = counts[np.ix_(shown_rows, shown_columns)]
    visible = shown >= FEWEST_ROWS
    if not visible.any():
        return None
    shares = counts / counts.sum()
    chance = np.outer(shares.sum(axis=1)[shown_rows], shares.sum(axis=0)[shown_columns])
    shares = shown * visible / counts.sum()
    shades = np.digitize(2 * (shares - chance) / np.sqrt(chance), SHADE_STEPS)
    return Crosstab(
        _labels([rows.states[state] for state in shown_rows]),
        _labels([columns.states[state] for state in shown_columns]),
        [
            [Cell(float(share) or None, int(shade)) for share, shade in zip(*line, strict=True)]
            for line in zip(shares, shades, strict=True)
        ],
        partial=shown.shape != counts.shape,
        gaps=bool(counts.sum() < len(pairs)),
    )


def _labels(states: list[str]) -> list[str]:
    """Very long labels lose the words that they all begin with, and then their middles."""
    if max(map(len, states)) <= LONGEST_LABEL:
        return states
    words = [state.split() for state in states]
    shared = len(list(takewhile(lambda alike: len(set(alike)) == 1, zip(*words, strict=False))))
    rests = [" ".join(["…", *own[shared:]]) for own in words] if shared and len(states) > 1 else states
    half = LONGEST_LABEL // 2
    short = [rest if len(rest) <= LONGEST_LABEL else f"{rest[:half]}…{rest[-half:]}" for rest in rests]
    return short if len(set(short)) == len(short) else rests


def _categorical(column: Column) -> Column:
    return binned(column, NUMERIC_BINS) if column.kind == "numeric" else column


def _commonest(counts: NDArray[np.intp]) -> NDArray[np.intp]:
    states = np.argsort(-counts, kind="stable")[:MOST_STATES]
    return np.sort(states[counts[states] >= FEWEST_ROWS])
