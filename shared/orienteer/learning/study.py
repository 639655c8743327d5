"""One learning task: a table, what is known about it, and the options."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orienteer.errors import InputError
from orienteer.graphs.marks import Mask
from orienteer.learning.knowledge import Json, Knowledge, knowledge_about, load_answers, load_knowledge
from orienteer.learning.schemas import OptionsSchema
from orienteer.statistics.observations import Observations, Scratch, new_scratch, observe
from orienteer.statistics.scales import on_best_scale
from orienteer.tables import Table, binned, prepare
from orienteer.tables.names import listed, require_known
from orienteer.validation import load

Draft = dict[str, NDArray[Any]]
"""What the phases so far have found. It holds only arrays, so that a worker can store it for the next."""

MAX_LINKS = 60
"""A variable's possible parents are the bits of one word."""

_OPTIONS = OptionsSchema()


@dataclass(frozen=True)
class Options:
    """OptionsSchema says what each means."""

    method: str
    alpha: float
    test: str
    max_depth: int | None
    seed: int
    resamples: int
    threshold: float
    numeric: str
    columns: list[str] | None
    kinds: dict[str, str] | None
    bins: dict[str, int | list[float]] | None


def check_request(
    variables: Sequence[str], knowledge: Json | None, options: Json, answers: Sequence[Json] = ()
) -> None:
    """Raise an InputError if a job on a table with these columns would refuse its knowledge or options."""
    chosen, known = Options(**load(_OPTIONS, options)), set(variables)
    for field in ("columns", "kinds", "bins"):
        for name in getattr(chosen, field) or ():
            require_known(name, known, field, "column")
    stated = knowledge_about(sorted(known), load_knowledge(knowledge, known))
    _check_links(stated.with_answers(load_answers(answers, known)))


class Study:
    def __init__(self, table: Table, knowledge: Json | None, options: Json) -> None:
        self.options = chosen = Options(**load(_OPTIONS, options))
        loaded = load_knowledge(knowledge, set(table.names))
        stated = {arc[end] for arc in loaded["statements"] + loaded["answers"] for end in ("from", "to")}
        prepared = prepare(table, chosen.columns, chosen.kinds, chosen.bins, keep=stated)
        self.rows, self.names, self.warnings = prepared.rows, prepared.names, list(prepared.warnings)
        if len(self.names) < 2:
            problem = f"Learning needs two usable columns, and the table has {len(self.names)}."
            raise InputError(" ".join([problem, *self.warnings[:5]]), "dataset")
        if left_out := sorted(stated - set(self.names)):
            self.warnings.append(
                f"Statements about {listed(left_out)} are ignored: they are not among `columns`."
            )
        self.columns = [
            binned(column) if column.kind == "numeric" and chosen.numeric == "binned" else column
            for column in prepared.columns
        ]
        self.columns = on_best_scale(self.columns)
        if cut := [
            column.name for column in self.columns if column.cuts and column.name not in (chosen.bins or ())
        ]:
            self.warnings.append(f"{listed(cut)}: binned by quantile. `binned` gives the cuts.")
        self.numeric = np.array([column.kind == "numeric" for column in self.columns])
        self.knowledge = _check_links(knowledge_about(self.names, loaded))
        self.memory: dict[str, Any] = {}
        """What a phase leaves for a later one in the same process, only to spare it work."""

    @cached_property
    def data(self) -> Observations:
        """Read this only once missing cells are filled in."""
        return observe(self.columns, self.rows, additive=self.options.method == "search")

    def scratch(self, thread: int = 0) -> Scratch:
        key = f"scratch {thread}"
        if key not in self.memory:
            self.memory[key] = new_scratch(self.data)
        return self.memory[key]

    @cached_property
    def copies(self) -> Mask:
        """`copies[a, b]`: b repeats a."""
        copies = np.zeros((len(self.names),) * 2, np.bool_)
        for at, column in enumerate(self.columns):
            if column.copy_of:
                copies[self.names.index(column.copy_of), at] = True
        return copies

    def possible(self, knowledge: Knowledge) -> Mask:
        """The arcs worth considering. A copy that no claim mentions is linked to its original alone."""
        claimed = knowledge.claimed
        varies = np.array([len(column.states) != 1 for column in self.columns])
        ordinary = varies & (claimed.any(0) | ~self.copies.any(0))
        return (np.outer(ordinary, ordinary) | self.copies | self.copies.T | claimed) & knowledge.allowed

    def with_values(self, values: Sequence[NDArray[Any]]) -> "Study":
        """The same study on other cells: the missing ones filled in, or a part of the rows."""
        other = copy(self)
        other.columns = [
            replace(column, values=cells) for column, cells in zip(self.columns, values, strict=True)
        ]
        other.rows, other.memory = len(values[0]), {}
        vars(other).pop("data", None)
        return other


def _check_links(knowledge: Knowledge) -> Knowledge:
    causes = (knowledge.linked & knowledge.allowed).sum(0)
    if causes.max(initial=0) > MAX_LINKS:
        name = knowledge.names[causes.argmax()]
        problem = (
            f"{name!r} has {causes.max()} stated links that could point to it, and the limit is {MAX_LINKS}."
        )
        raise InputError(f"{problem} Make some directions certain, or give tiers.", "knowledge")
    return knowledge
