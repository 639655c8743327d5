"""A user's file or DataFrame as typed, encoded columns."""

from orienteer.tables.binning import binned
from orienteer.tables.description import describe
from orienteer.tables.preparation import prepare
from orienteer.tables.reading.files import read_table
from orienteer.tables.reading.frames import from_frame
from orienteer.tables.reading.knowledge_files import read_knowledge
from orienteer.tables.storage import load_table, save_table
from orienteer.tables.table import MISSING, Column, Table

__all__ = [
    "MISSING",
    "Column",
    "Table",
    "binned",
    "describe",
    "from_frame",
    "load_table",
    "prepare",
    "read_knowledge",
    "read_table",
    "save_table",
]
