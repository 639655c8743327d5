"""The one reader of users' tables."""

import io
from pathlib import Path

import pandas as pd

from orienteer.tables.frames import from_frame
from orienteer.tables.table import Table


def read_table(source: Path | bytes, name: str | None = None) -> Table:
    stream = io.BytesIO(source) if isinstance(source, bytes) else source
    return from_frame(pd.read_csv(stream, sep=None, engine="python", dtype=str, keep_default_na=False))
