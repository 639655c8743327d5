"""Chooses, among all that was noticed, derivations that do not contradict each other."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np

from orienteer.arrays import Integers
from orienteer.tables.copies import marked_as_copies
from orienteer.tables.derived.formulas import LIKELY, SURE, Formula, formulas
from orienteer.tables.derived.recodings import Recoding, recodings
from orienteer.tables.names import listed
from orienteer.tables.recipe import Derivation
from orienteer.tables.table import MISSING, Column, Table, gaps

_CHECKED_ROWS = 5_000
_FEWEST_ROWS = 20


def recognise(table: Table, order: Iterable[str]) -> tuple[Table, tuple[Derivation, ...]]:
    """The table with its near copies marked, and its derived columns. `order` is that of the file."""
    place = {name: at for at, name in enumerate(order)}
    columns = [column for column in table.columns if len(column.states) != 1]
    if len(columns) < 2 or table.rows < _FEWEST_ROWS:
        return table, ()
    has_numbers = any(column.kind == "numeric" for column in columns)
    sample = _some_rows(columns, _CHECKED_ROWS) if has_numbers else columns
    recoded = list(recodings([column for column in sample if not column.copy_of]))
    table = _with_near_copies(table, [each for each in recoded if each.kind == "copy"])
    originals = {column.name: column.copy_of or column.name for column in table.columns}
    chosen = _Chosen(
        originals, {column.name for column in table.columns if column.fixed_kind and column.states}
    )
    if has_numbers:
        # A wide table is searched in blocks of neighbours. Of two columns that are alike, the first is used.
        sample.sort(key=lambda c: place.get(c.name, 0) if len(columns) > 100 else originals[c.name] != c.name)
        chosen.add_formulas(list(formulas(sample)))
    # A region is taken from the state, and not from the town.
    for each in sorted(recoded, key=lambda each: (len(each.source.states) or MISSING, each.kind)):
        if each.kind != "copy":
            text, chance = f"{each.kind} of {each.source.name}", SURE if each.kind == "bands" else LIKELY
            chosen.add(Derivation(each.result.name, (each.source.name,), text, chance))
    derived = tuple(chosen.derived[name] for name in sorted(chosen.derived))
    warnings = [
        f"Column {each.name!r} {'is' if each.chance == SURE else 'seems to be'} computed from "
        f"{listed(each.inputs, 4)}: {each.formula[:120]}."
        for each in derived
    ]
    return replace(table, warnings=(*table.warnings, *warnings)), derived


def _some_rows(columns: list[Column], most: int) -> list[Column]:
    """Up to `most` rows in a random order, so that the first few are a fair sample too."""
    chosen = _drawn(len(columns[0].values), most)
    return [column.with_values(column.values.take(chosen)) for column in columns]


@lru_cache(maxsize=8)
def _drawn(rows: int, most: int) -> Integers:
    return np.random.default_rng(0).choice(rows, min(rows, most), replace=False)


def _with_near_copies(table: Table, found: list[Recoding]) -> Table:
    """Of two that hold the same, the original has labels, or else the most values."""
    if not found:
        return table
    by_name = {column.name: column for column in table.columns}

    def rank(column: Column) -> tuple[bool, int, int, str]:
        seen = column.values[~gaps(column)]
        return column.kind == "numeric", -len(np.unique(seen)), -len(seen), column.name

    copies: dict[str, str] = {}
    pairs = [sorted((by_name[each.source.name], by_name[each.result.name]), key=rank) for each in found]
    for original, copy in sorted(pairs, key=lambda pair: rank(pair[0])):
        if copy.name not in copies and not copy.fixed_kind:
            copies[copy.name] = copies.get(original.name, original.name)
            if copy.kind == "numeric" and original.states and not original.ordered:
                by_name[original.name] = _in_order_of(by_name[original.name], copy)
    return marked_as_copies(replace(table, columns=tuple(by_name.values())), copies)


def _in_order_of(labels: Column, numbers: Column) -> Column:
    """Labels in the order of the numbers that stand for them, such as degrees by years of schooling."""
    both = (labels.values != MISSING) & ~np.isnan(numbers.values)
    if labels.members or len(np.unique(labels.values[both])) < len(labels.states):
        return labels
    order = np.argsort(
        [np.median(numbers.values[both & (labels.values == at)]) for at in range(len(labels.states))]
    )
    lookup = np.full(MISSING + 1, MISSING, np.uint8)
    lookup[order] = np.arange(len(order))
    states = tuple(labels.states[at] for at in order)
    return replace(labels, values=lookup[labels.values], states=states, ordered=True)


class _Chosen:
    def __init__(self, originals: Mapping[str, str], exempt: Collection[str]) -> None:
        self.originals, self.exempt = originals, exempt
        self.derived: dict[str, Derivation] = {}

    def add(self, reading: Derivation) -> bool:
        """A copy is linked to its original alone, so the original takes its place."""
        name, inputs = self.originals[reading.name], sorted({self.originals[each] for each in reading.inputs})
        if name in self.derived or name in self.exempt or name in self._with_ancestors(inputs):
            return False
        formula = reading.formula if name == reading.name else f"as {reading.name}, {reading.formula}"
        self.derived[name] = Derivation(name, tuple(inputs), formula, reading.chance)
        return True

    def add_formulas(self, found: list[Formula]) -> None:
        """The surest and shortest first, and none that follows from those already taken."""
        taken: list[Formula] = []
        for formula in sorted(found, key=lambda each: (-each.readings[0].chance, len(each.weights))):
            if not _follows_from(taken, formula) and any(map(self.add, formula.readings)):
                taken.append(formula)

    def _with_ancestors(self, names: Iterable[str]) -> set[str]:
        found, waiting = set(), list(names)
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                waiting += self.derived[name].inputs if name in self.derived else ()
        return found


def _follows_from(taken: list[Formula], formula: Formula) -> bool:
    if any(formula.weights.keys() >= each.weights.keys() for each in taken):
        return True
    alike = [each.weights for each in taken if each.in_logs == formula.in_logs]
    names = sorted(set().union(*alike))
    if not formula.weights.keys() <= set(names):
        return False
    matrix = np.array([[weights.get(name, 0.0) for name in names] for weights in (*alike, formula.weights)])
    matrix /= np.abs(matrix).max(0)
    return bool(np.linalg.matrix_rank(matrix, 1e-2) == np.linalg.matrix_rank(matrix[:-1], 1e-2))
