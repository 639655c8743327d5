"""Turns a one-hot group, such as plan_a, plan_b and plan_c, back into one variable.

The values decide: no row has two members set. Names say what to call the variable, and which columns belong
together where one of the group was dropped.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Mask
from orienteer.tables.limits import MAX_NAME_LENGTH, MAX_STATES
from orienteer.tables.names import listed
from orienteer.tables.reading.orders import find_order
from orienteer.tables.table import MISSING, Column, Table

_OFF_AND_ON = {("0", "1"), ("false", "true")}
_GAPS = "_.=: "
_SEPARATOR = re.compile(r"[_.=: ]+|(?<=[^\W\d_])(?=[0-9]+$)|(?<=[a-z])(?=[A-Z])")
_OTHER = "other"
_TELLING_OVERLAP = 12
"""How many rows would have had two members set, were they unrelated, for none to be beyond chance."""
_MOST_TRIES, _MOST_TRIES_IN_VAIN = 300, 6000
"""For one flag, and for all since a group was last found. Rare flags are often apart by chance."""
_BLOCK = 256


def with_groups_merged(table: Table, all_names: Collection[str]) -> Table:
    """The table, sorted by name, with one column in the place of each group."""
    flags = [c for c in table.columns if len(c.states) == 2 and _is_flag(c) and not c.fixed_kind]
    if len(flags) < 2:
        return table
    columns, warnings, taken = {c.name: c for c in table.columns}, list(table.warnings), set(all_names)
    namesakes = Counter(stem for name in all_names for stem in _stems(name))
    for members, complete in _groups(flags, namesakes):
        names = [member.name for member in members]
        shared = set.intersection(*(set(_stems(name)) for name in names))
        stem = max((s for s in shared if s[-1] in _GAPS or namesakes[s] == len(names)), key=len, default="")
        labels = [name[len(stem) :].lstrip(_GAPS) for name in names]
        if order := find_order(labels):
            members, labels = [members[at] for at in order], [labels[at] for at in order]
        name = stem.rstrip(_GAPS) or "/".join(names[:3]) + "/…" * (len(names) > 3)
        name = name[: MAX_NAME_LENGTH - 10]
        while name in taken:
            name += "_*"
        taken.add(name)
        other = () if complete else (_OTHER if _OTHER not in labels else f"none of {name}",)
        column = merged(name, members, (*labels, *other))
        columns[name] = replace(column, ordered=bool(order) and complete)
        for member in names:
            del columns[member]
        warnings.append(
            f"Columns {listed(names, 4)} are never set together, so they became one variable, {name!r}."
        )
    return replace(table, columns=tuple(columns[name] for name in sorted(columns)), warnings=tuple(warnings))


def merged(name: str, members: Sequence[Column], states: tuple[str, ...]) -> Column:
    """A state for each member, and perhaps a last one for the rows that have none set."""
    values = np.full(
        len(members[0].values), len(members) if len(states) > len(members) else MISSING, np.uint8
    )
    for member in members:
        values[member.values == MISSING] = MISSING
    for code, member in enumerate(members):
        for state in (at for at, state in enumerate(member.states) if state.casefold() in ("1", "true")):
            values[member.values == state] = code
    codes = tuple(dict.fromkeys(code for member in members for code in member.codes))
    return Column(name, "categorical", values, states, codes=codes, members=tuple(m.name for m in members))


def _is_flag(column: Column) -> bool:
    return (column.states[0].casefold(), column.states[1].casefold()) in _OFF_AND_ON


def _groups(flags: list[Column], namesakes: Counter[str]) -> Iterator[tuple[list[Column], bool]]:
    """Each group's members, and whether every row has one of them set."""
    sets = _Sets(flags)
    free = set(range(len(flags)))
    by_stem = defaultdict(list)
    for at, flag in enumerate(flags):
        for stem in _stems(flag.name):
            by_stem[stem].append(at)
    for stem in sorted(by_stem, key=len):
        group = by_stem[stem]
        fewest = 2 if stem[-1] in _GAPS else 3
        if fewest <= len(group) < MAX_STATES and free.issuperset(group) and sets.exclusive(group):
            complete = sets.cover(group)
            if complete or (len(group) == namesakes[stem] and sets.overlap(group) >= _TELLING_OVERLAP / 2):
                free -= set(group)
                yield [flags[at] for at in group], complete
    for group in sets.unnamed_groups(free):
        yield [flags[at] for at in sorted(group)], True


def _stems(name: str) -> list[str]:
    return [
        name[: match.end()] for match in _SEPARATOR.finditer(name) if match.start() and name[match.end() :]
    ]


class _Sets:
    """The rows in which each flag is set, as bits."""

    def __init__(self, flags: Sequence[Column]) -> None:
        self.flags, self.rows = flags, len(flags[0].values)
        self.on = np.stack([self._bits(flag.values == 1) for flag in flags])
        self.sizes = np.bitwise_count(self.on).sum(1, dtype=np.int64)
        self.tries_left = _MOST_TRIES_IN_VAIN

    def _bits(self, cells: Mask) -> NDArray[np.uint64]:
        packed = np.zeros(-(-self.rows // 64) * 8, np.uint8)
        packed[: -(-self.rows // 8)] = np.packbits(cells, bitorder="little")
        return packed.view(np.uint64)

    def exclusive(self, group: Sequence[int]) -> bool:
        total = self.sizes[group].sum()
        return bool(
            total <= self.rows and np.bitwise_count(np.bitwise_or.reduce(self.on[group])).sum() == total
        )

    @cached_property
    def _off(self) -> NDArray[np.uint64]:
        return np.array([self._bits(flag.values == 0) for flag in self.flags])

    def _uncovered(self, group: Sequence[int]) -> NDArray[np.uint64]:
        return np.asarray(np.bitwise_and.reduce(self._off[group]))

    def cover(self, group: Sequence[int]) -> bool:
        return not self._uncovered(group).any()

    def overlap(self, group: Sequence[int]) -> float:
        """How many times two members would be set in one row, if they were unrelated."""
        sizes = self.sizes[group].astype(float)
        return float(sizes.sum() ** 2 - sizes @ sizes) / (2 * self.rows)

    def unnamed_groups(self, free: set[int]) -> Iterator[list[int]]:
        """Three or more flags of which every row has one. Flags that only exclude others stay apart."""
        left = np.isin(np.arange(len(self.flags)), list(free))
        apart = self._apart(left)
        seeds = np.flatnonzero(apart.sum(1) >= 2)
        for seed in seeds[np.argsort(-self.sizes[seeds], kind="stable")].tolist():
            found = self._completed(seed, apart[seed] & left, apart) if left[seed] else []
            if 3 <= len(found) < MAX_STATES and self.overlap(found) >= _TELLING_OVERLAP:
                left[found] = False
                self.tries_left = _MOST_TRIES_IN_VAIN
                yield found
            if self.tries_left < 0:
                return

    def _apart(self, chosen: Mask) -> Mask:
        """Which pairs of the chosen flags are never set together. The first rows rule out most."""
        apart = np.outer(chosen, chosen)
        for first in range(0, len(apart), _BLOCK):
            for word in self.on[:, :4].T:
                apart[first : first + _BLOCK] &= (word[first : first + _BLOCK, None] & word) == 0
        apart = np.triu(apart, 1)
        for flag in np.flatnonzero(apart.any(1)).tolist():
            for words in (slice(4, 64), slice(64, None)):
                others = np.flatnonzero(apart[flag])
                apart[flag, others] = ~(self.on[others, words] & self.on[flag, words]).any(1)
        return apart | apart.T

    def _completed(self, seed: int, others: Mask, apart: Mask) -> list[int]:
        """An exact cover of the rows that holds `seed`, by trying each flag that has the first open row."""
        trials = [([seed], others)]
        for _ in range(_MOST_TRIES):
            if not trials:
                break
            group, possible = trials.pop()
            if 2 * (self.sizes[group].sum() + self.sizes @ possible) < self.rows:
                continue
            self.tries_left -= len(group) > 1
            open_rows = self._uncovered(group)
            if not open_rows.any():
                if len(group) >= 3:
                    return group
                continue
            word = int((open_rows != 0).argmax())
            first_row = int(open_rows[word]) & -int(open_rows[word])
            holders = np.flatnonzero(possible & (self.on[:, word] & np.uint64(first_row) != 0))
            trials += [([*group, at], possible & apart[at]) for at in holders.tolist()]
        return []
