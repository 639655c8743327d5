"""One learning task: a table, what is known about it, and the options."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import cached_property, wraps
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Mask, Singles
from orienteer.errors import InputError
from orienteer.learning.answers import Answer, read_answers
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.naming import Naming
from orienteer.learning.stated import Stated, read_knowledge
from orienteer.options import Options
from orienteer.scores.models import EXACT
from orienteer.statistics.observations import Observations, Scratch, new_scratch, observe
from orienteer.statistics.scales import on_best_scale
from orienteer.tables import Choices, Derivation, Plan, Table, binned, plan
from orienteer.tables.names import listed, require_known

Derived = TypeVar("Derived")

MAX_LINKS = 60
"""A variable's possible parents are the bits of one word."""


def check_request(
    variables: Sequence[str],
    knowledge: Mapping[str, Any] | None,
    options: Mapping[str, Any],
    answers: Sequence[Answer | Mapping[str, Any]] = (),
) -> None:
    """Raise an InputError if a job on a table with these columns would refuse its knowledge or options."""
    chosen, known = Options.from_dict(options), set(variables)
    for field, name in chosen.choices.named():
        require_known(name, known, field, "column")
    knowing = _knowledge(Naming(sorted(known)), *read_knowledge(knowledge, known))
    if answers:
        given = read_answers(answers)
        _check_links(knowing.with_answers(given))
        knowing.check_authors(given)


class Study:
    """A table, what is known about it and the options, checked and ready to learn from.

    Parameters
    ----------
    table
        From `orienteer.tables.read_table` or `from_frame`.
    knowledge
        As in `learn`, or None.
    options
        The keywords of `learn`, as a mapping.

    Raises
    ------
    InputError
        As `learn` does.

    Examples
    --------
    >>> study = Study(read_table("bakery.csv"), None, {"method": "search"})  # doctest: +SKIP
    """

    def __init__(self, table: Table, knowledge: Mapping[str, Any] | None, options: Mapping[str, Any]) -> None:
        self._table_names = table.names
        self.options = chosen = Options.from_dict(options)
        choices = chosen.choices
        stated, answers = _read(table, knowledge, choices)
        linked = {name for each in stated if each.source == "statement" for name in each.variables}
        linked |= {name for answer in answers if answer.kind == "pair" for name in answer.variables}
        lags = {each.lag or 0 for each in stated} | {answer.lag for answer in answers}
        planned = plan(table, choices, keep=linked, lags=lags)
        self.between: Study | None = None if planned.between is None else copy(self)
        """The study of a row for each unit, from which the links of traits are learned."""
        if self.between and planned.between:
            self.between.between = None
            self.between._take(planned.between, stated, answers, linked)
        self._take(planned, stated, answers, linked)

    def _take(self, planned: Plan, stated: list[Stated], answers: list[Answer], linked: set[str]) -> None:
        chosen, choices = self.options, self.options.choices
        prepared, recipe, naming = planned.table, planned.recipe, Naming.of(planned, self._table_names)
        self.rows, self.names, self.warnings = prepared.rows, prepared.names, list(prepared.warnings)
        self.blocks = planned.blocks
        self._aloof = {
            self.names.index(name): self.names.index(planned.past[name][0]) for name in planned.aloof
        }
        if len(self.names) < 2:
            problem = f"Learning needs two usable columns, and the table has {len(self.names)}."
            raise InputError(" ".join([problem, *self.warnings[:5]]), "dataset")
        if left_out := sorted(linked - {*self.names, *naming.aliases}):
            self.warnings.append(
                f"Statements about {listed(left_out)} are ignored: they are not among `columns`."
            )
        self.columns = [
            binned(column) if column.kind == "numeric" and chosen.numeric == "binned" else column
            for column in prepared.columns
        ]
        scaled = on_best_scale(self.columns, centred=bool(recipe.unit or recipe.time), past=planned.past)
        self.recipe = recipe.with_bins(self.columns).with_scales(scaled.scales)
        self.columns, self.scales = scaled.columns, scaled.scales
        self.warnings += scaled.warnings
        self.seen: Singles | None = None
        """Once missing cells are filled: for each pair, the share of the rows in which neither was."""
        self.model = EXACT
        """How the search scores it."""
        if cut := [
            column.name for column in self.columns if column.cuts and column.name not in (choices.bins or ())
        ]:
            self.warnings.append(f"{listed(cut)}: binned by quantile. `binned` gives the cuts.")
        self.numeric = np.array([column.kind == "numeric" for column in self.columns])
        self.varies = np.array([len(column.states) != 1 for column in self.columns])
        self.knowledge = _knowledge(naming, stated, answers, planned.derived)
        self._possible = self._possible_given(self.knowledge)
        self._scratch: dict[int, Scratch] = {}

    @cached_property
    def data(self) -> Observations:
        """Read this only once missing cells are filled in."""
        return observe(self.columns, self.rows, additive=self.options.method == "search")

    def scratch(self, thread: int = 0) -> Scratch:
        if thread not in self._scratch:
            self._scratch[thread] = new_scratch(self.data)
        return self._scratch[thread]

    @cached_property
    def originals(self) -> dict[int, int]:
        """For each variable that repeats another, that one."""
        copied = ((at, column.copy_of) for at, column in enumerate(self.columns) if column.copy_of)
        return {at: self.names.index(original) for at, original in copied}

    @cached_property
    def copies(self) -> Mask:
        """`copies[a, b]`: b repeats a."""
        copies = np.zeros((len(self.names),) * 2, np.bool_)
        for repeat, original in self.originals.items():
            copies[original, repeat] = True
        return copies

    def possible(self, knowledge: Knowledge) -> Mask:
        """The arcs worth considering. Callers share the mask, and must not change it."""
        return self._possible if knowledge is self.knowledge else self._possible_given(knowledge)

    def _possible_given(self, knowledge: Knowledge) -> Mask:
        """A copy that no claim mentions is linked to its original alone."""
        claimed, ordinary = knowledge.claimed, self.varies.copy()
        for repeat in self.originals:
            ordinary[repeat] &= claimed[repeat].any()
        pairs = ordinary & ordinary[:, None]
        for past, present in self._aloof.items():
            pairs[past] &= np.arange(len(pairs)) == present
        for repeat, original in self.originals.items():
            pairs[original, repeat] = pairs[repeat, original] = True
        return (pairs | claimed) & knowledge.allowed

    def with_values(self, values: Sequence[NDArray[Any]]) -> "Study":
        """The same study on other cells: the missing ones filled in, or a part of the rows."""
        other = copy(self)
        other.columns = [
            column.with_values(cells) for column, cells in zip(self.columns, values, strict=True)
        ]
        other.rows, other._scratch = len(values[0]), {}
        vars(other).pop("data", None)
        return other


def once_per_study(derive: Callable[[Study], Derived]) -> Callable[[Study], Derived]:
    """Keeps what a function derives from a study for as long as the study lives, to spare later phases work.

    What it gives must not refer to the study, or neither is ever freed.
    """
    kept: WeakKeyDictionary[Study, Derived] = WeakKeyDictionary()

    @wraps(derive)
    def recall(study: Study) -> Derived:
        if study not in kept:
            kept[study] = derive(study)
        return kept[study]

    return recall


def _read(
    table: Table, knowledge: Mapping[str, Any] | None, choices: Choices
) -> tuple[list[Stated], list[Answer]]:
    if knowledge is None:
        return [], []
    try:
        return read_knowledge(knowledge, set(table.names))
    except InputError:  # it may name a one-hot group, which is no column
        return read_knowledge(knowledge, {*table.names, *plan(table, choices).recipe.names})


def _knowledge(
    naming: Naming, stated: list[Stated], answers: list[Answer], derived: tuple[Derivation, ...] = ()
) -> Knowledge:
    knowledge = Knowledge(naming, tuple(stated), derivations=derived)
    if stated:
        knowledge.certainty.check("knowledge")
    return _check_links(knowledge.with_answers(answers, fresh=False))


def _check_links(knowledge: Knowledge) -> Knowledge:
    if not knowledge.claims and not knowledge.definitions:
        return knowledge
    causes = (knowledge.linked & knowledge.allowed).sum(0)
    if causes.max() > MAX_LINKS:
        name = knowledge.names[causes.argmax()]
        problem = (
            f"{name!r} has {causes.max()} stated links that could point to it, and the limit is {MAX_LINKS}."
        )
        raise InputError(f"{problem} Make some directions certain, or give tiers.", "knowledge")
    return knowledge
