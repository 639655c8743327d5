"""Works out a table's recipe: which variables it holds, and how they are made."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from orienteer.tables.choices import Choices
from orienteer.tables.copies import with_copies_marked
from orienteer.tables.derived.recognition import recognise
from orienteer.tables.indicators import with_groups_merged
from orienteer.tables.preparation import corrected, usable
from orienteer.tables.recipe import Recipe
from orienteer.tables.table import Table


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    table: Table
    """What learning works on: a column for each of the recipe's variables, and the warnings."""


def plan(table: Table, choices: Choices, keep: Collection[str] = ()) -> Plan:
    """The recipe for a table, and the columns that it makes. Those in `keep` stay even if unusable."""
    chosen = usable(corrected(table, _with_groups_spelt_out(table, choices)), keep)
    prepared = with_copies_marked(with_groups_merged(chosen, table.names))
    prepared, derived = recognise(prepared, table.names)
    return Plan(replace(Recipe.of(prepared), derived=derived), prepared)


def _with_groups_spelt_out(table: Table, choices: Choices) -> Choices:
    """`columns` may name a one-hot group in place of its members."""
    if not choices.columns or set(choices.columns) <= set(table.names):
        return choices
    whole = usable(corrected(table, replace(choices, columns=None)), ())
    members = {column.name: column.members for column in with_groups_merged(whole, table.names).columns}
    return replace(
        choices, columns=[each for name in choices.columns for each in members.get(name) or [name]]
    )
