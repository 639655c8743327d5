"""What a regression is built from: the basis functions of some columns, and products of those."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats, Mask, Singles
from orienteer.effects.bases import Basis, basis_of
from orienteer.tables.table import Column

Term = tuple[int, int, int]
"""A product of three of a design's functions, in falling order. Function 0 is the constant."""

SEARCH_ROWS = 30_000
"""Terms are chosen on at most this many rows. Their coefficients come from all."""
CHUNK_ROWS = 30_000
_ROOM = 48
"""For so many more functions, so that adding a few does not copy all the others."""


def term(*functions: int) -> Term:
    first, second, third = sorted((*functions, 0, 0), reverse=True)[:3]
    return first, second, third


def products(functions: Floats, terms: Sequence[Term], out: Floats | None = None) -> Floats:
    """A row for each term, given a row for each function."""
    rows = np.empty((len(terms), functions.shape[1])) if out is None else out
    for row, (first, second, third) in zip(rows, terms, strict=True):
        np.multiply(functions[first], functions[second], out=row)
        if third:
            row *= functions[third]
    return rows


@dataclass(frozen=True)
class Sampling:
    """How the rows came to be in the table."""

    weights: Floats
    """More than 1 for a row that also stands in for rows with missing cells."""
    groups: NDArray[np.intp] | None = None
    """Rows of one group (a unit, or a block of time) may depend on each other. Numbered from 0."""

    def of(self, rows: slice | Mask | NDArray[np.intp]) -> "Sampling":
        groups = None if self.groups is None else np.unique(self.groups[rows], return_inverse=True)[1]
        return Sampling(self.weights[rows], groups)

    def summed(self, figures: Floats) -> Floats:
        """A figure for each row, made independent by summing them in each group."""
        return figures if self.groups is None else np.asarray(np.bincount(self.groups, figures), float)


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
        self.is_sampled = rows > SEARCH_ROWS
        if self.is_sampled:
            self.searched = np.sort(np.random.default_rng(0).choice(rows, SEARCH_ROWS, replace=False))
        self._sample = np.ones((1, min(rows, SEARCH_ROWS)))
        self._squares = np.ones_like(self._sample, np.float32)

    @property
    def sample(self) -> Floats:
        """The functions on the rows that are searched."""
        return self._sample[: len(self.owner)]

    @property
    def squares(self) -> Singles:
        """Of the `sample`, for rough scores."""
        return self._squares[: len(self.owner)]

    def add(self, columns: Sequence[Column], bases: Sequence[Basis] = ()) -> range:
        """The positions that the columns get. By default, each has the usual basis of its kind."""
        first, bases = len(self.bases), bases or [basis_of(column) for column in columns]
        self._make_room(len(self.owner) + sum(basis.width for basis in bases))
        for column, basis in zip(columns, bases, strict=True):
            span = slice(len(self.owner), len(self.owner) + basis.width)
            self._sample[span] = basis(column.values[self.searched])
            np.square(self._sample[span], out=self._squares[span])
            self.spans.append(range(span.start, span.stop))
            self.owner = np.append(self.owner, np.full(basis.width, len(self.bases)))
            self.bases.append(basis)
            self.columns.append(column)
        return range(first, len(self.bases))

    def _make_room(self, functions: int) -> None:
        if functions > len(self._sample):
            shape, sample, squares = (functions + _ROOM, self._sample.shape[1]), self.sample, self.squares
            self._sample, self._squares = np.empty(shape), np.empty(shape, np.float32)
            self.sample[:], self.squares[:] = sample, squares

    def chunks(self) -> Iterator[tuple[slice, Floats]]:
        """All rows, a part at a time, so that memory does not grow with them."""
        if not self.is_sampled:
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

    def plain_terms(self, columns: Sequence[int]) -> list[Term]:
        """The constant, and the lines of these columns."""
        return [term(0), *(term(line) for column in columns for line in self.lines(column))]

    def bends(self, column: int) -> range:
        return self.spans[column][self.bases[column].lines :][: self.bases[column].bends]
