"""A user's file or DataFrame as typed, encoded columns, and the recipe that makes variables of them.

Names load on first use, so that the options can be declared without waiting for pandas.
"""

from typing import TYPE_CHECKING

from orienteer.lazy import lazy_exports

if TYPE_CHECKING:
    from orienteer.tables.binning import binned as binned
    from orienteer.tables.choices import Choices as Choices
    from orienteer.tables.choices import ChoicesSchema as ChoicesSchema
    from orienteer.tables.description import describe as describe
    from orienteer.tables.description import key_of as key_of
    from orienteer.tables.planning import plan as plan
    from orienteer.tables.preparation import prepare as prepare
    from orienteer.tables.reading.files import read_table as read_table
    from orienteer.tables.reading.frames import Tabular as Tabular
    from orienteer.tables.reading.frames import as_table as as_table
    from orienteer.tables.reading.frames import from_frame as from_frame
    from orienteer.tables.reading.knowledge_files import read_knowledge as read_knowledge
    from orienteer.tables.reading.parquet import as_parquet as as_parquet
    from orienteer.tables.reading.settings import ReadingSchema as ReadingSchema
    from orienteer.tables.recipe import Derivation as Derivation
    from orienteer.tables.recipe import Recipe as Recipe
    from orienteer.tables.recipe import Variable as Variable
    from orienteer.tables.rows.arrangement import Plan as Plan
    from orienteer.tables.rows.timeline import Rows as Rows
    from orienteer.tables.storage import load_table as load_table
    from orienteer.tables.storage import save_table as save_table
    from orienteer.tables.table import MISSING as MISSING
    from orienteer.tables.table import Column as Column
    from orienteer.tables.table import Table as Table
else:
    __getattr__, __all__ = lazy_exports(__name__)
