"""Works out a table's recipe, and the columns that learning is to work on."""

from collections.abc import Collection
from dataclasses import replace

from orienteer.errors import InputError
from orienteer.tables.choices import Choices
from orienteer.tables.copies import with_copies_marked
from orienteer.tables.derived.recognition import recognise
from orienteer.tables.indicators import with_groups_merged
from orienteer.tables.names import require_known
from orienteer.tables.preparation import corrected, usable
from orienteer.tables.recipe import Recipe
from orienteer.tables.rows.arrangement import Plan, arranged, without_roles
from orienteer.tables.rows.counts import expanded, find_count
from orienteer.tables.rows.structure import Structure, find_structure
from orienteer.tables.table import Table
from orienteer.threads import serial_blas


@serial_blas()
def plan(table: Table, choices: Choices, keep: Collection[str] = (), lags: Collection[int] = ()) -> Plan:
    """The recipe for a table, and the columns that it makes.

    Columns in `keep` stay even if they are unusable, and `lags` are among those used if the rows are series.
    """
    choices = _with_groups_spelt_out(table, choices)
    known = set(table.names)
    for option, name in choices.named():
        require_known(name, known, option, "column")
    if len(set(choices.roles.values())) < len(choices.roles):
        raise InputError("One column cannot be more than one of `count`, `unit` and `time`.", "unit")
    if choices.count and (choices.unit or choices.time):
        raise InputError("A table of counts can have no `unit` or `time`.", "count")
    count = _count(table, choices, keep)
    if count:
        table = expanded(table, count, len(table.columns) - 1)
        choices = replace(
            choices, count=None, columns=[n for n in choices.columns or () if n != count] or None
        )
    # Unit and time still hold for the rows where `columns` leaves them out of the graph.
    whole = corrected(table, replace(choices, columns=None))
    structure = Structure() if count else find_structure(whole, choices)
    wanted = set(choices.columns or table.names)
    chosen = replace(whole, columns=tuple(column for column in whole.columns if column.name in wanted))
    chosen = usable(without_roles(chosen, structure, keep), keep)
    prepared, derived = recognise(with_copies_marked(with_groups_merged(chosen, table.names)), table.names)
    recipe = replace(Recipe.of(prepared), derived=derived, count=count)
    return arranged(recipe, prepared, structure, lags)


def _count(table: Table, choices: Choices, keep: Collection[str]) -> str | None:
    if choices.count is not None or choices.unit or choices.time:
        return choices.count or None
    found = find_count(table)
    # A column that the user speaks of is a variable.
    spoken_of = {*keep, *(name for option, name in choices.named() if option in ("kinds", "bins"))}
    return None if found in spoken_of or (found and table.by_name[found].fixed_kind) else found


def _with_groups_spelt_out(table: Table, choices: Choices) -> Choices:
    """`columns` may name a one-hot group in place of its members."""
    if not choices.columns or set(choices.columns) <= set(table.names):
        return choices
    whole = usable(corrected(table, replace(choices, columns=None)), ())
    members = {column.name: column.members for column in with_groups_merged(whole, table.names).columns}
    return replace(
        choices, columns=[each for name in choices.columns for each in members.get(name) or [name]]
    )
