"""A user's file or DataFrame as typed, encoded columns, and the recipe that makes variables of them."""

from orienteer.tables.binning import binned
from orienteer.tables.choices import Choices, ChoicesSchema
from orienteer.tables.description import describe
from orienteer.tables.planning import Plan, plan
from orienteer.tables.preparation import prepare
from orienteer.tables.reading.files import read_table
from orienteer.tables.reading.frames import Tabular, as_table, from_frame
from orienteer.tables.reading.knowledge_files import read_knowledge
from orienteer.tables.recipe import Derivation, Recipe, Variable
from orienteer.tables.storage import load_table, save_table
from orienteer.tables.table import MISSING, Column, Table

__all__ = [
    "MISSING",
    "Choices",
    "ChoicesSchema",
    "Column",
    "Derivation",
    "Plan",
    "Recipe",
    "Table",
    "Tabular",
    "Variable",
    "as_table",
    "binned",
    "describe",
    "from_frame",
    "load_table",
    "plan",
    "prepare",
    "read_knowledge",
    "read_table",
    "save_table",
]
