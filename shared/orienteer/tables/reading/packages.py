"""Reads the files of statistics packages: Stata, SPSS, SAS, and Weka's ARFF."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from orienteer.errors import InputError
from orienteer.tables.limits import MAX_CELLS, check_shape
from orienteer.tables.reading.frames import from_frame, label_of
from orienteer.tables.reading.sources import Source, open_bytes, open_text
from orienteer.tables.table import Table

_READERS = {"stata": "read_dta", "spss": "read_sav", "sas": "read_sas7bdat", "sas-transport": "read_xport"}
_NAMES = {"stata": "Stata", "spss": "SPSS", "sas": "SAS", "sas-transport": "SAS transport"}
_ARFF_DATE = re.compile(r"""^(\s*@attribute\s+('[^']*'|"[^"]*"|\S+)\s+)date\b.*""", re.IGNORECASE)


def read_package_file(source: Source, format: str, encoding: str | None) -> Table:
    import pyreadstat  # slow to load

    def read(**options: Any) -> Any:
        with open_bytes(source) as file:
            return getattr(pyreadstat, _READERS[format])(file, encoding=encoding, **options)

    try:
        facts = read(metadataonly=True)[1]
        check_shape(facts.number_rows or 0, facts.number_columns)
        # Some files do not state their length, so stop just past the limit.
        most = {} if facts.number_rows else {"row_limit": MAX_CELLS // max(1, facts.number_columns) + 1}
        frame, facts = read(dates_as_pandas_datetime=True, **most)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, OverflowError) as error:
        raise InputError(f"The {_NAMES[format]} file cannot be read: {error}", "file") from error
    for name, labels in facts.variable_value_labels.items():
        frame[name] = _labelled(frame[name], labels, facts.variable_measure.get(name) == "ordinal")
    return replace(from_frame(frame), source={"format": format})


def _labelled(cells: pd.Series, labels: dict[Any, str], in_order: bool) -> Any:
    """Codes as their labels. In a column of measurements, the few labelled values stay numbers."""
    codes, values = pd.factorize(cells, sort=True)
    if 2 * sum(value in labels for value in values) <= len(values):
        return cells
    merged, names = pd.factorize(np.array([labels.get(value) or label_of(value) for value in values]))
    return pd.Categorical.from_codes(np.append(merged, -1)[codes].tolist(), pd.Index(names), ordered=in_order)


def is_arff(source: Source, encoding: str) -> bool:
    with open_text(source, encoding) as file:
        lines = (line.strip() for line in file)
        return next((line for line in lines if line[:1] not in "%"), "").lower().startswith("@relation")


def read_arff(source: Source, encoding: str) -> Table:
    import arff

    try:
        with open_text(source, encoding) as file:
            # The library knows no dates. As text, they are recognised like those of any other file.
            loaded = arff.load(_ARFF_DATE.sub(r"\1string", line.strip()) for line in file)
    except arff.ArffException as error:
        raise InputError(f"The ARFF file cannot be read: {error}", "file") from error
    check_shape(len(loaded["data"]), len(loaded["attributes"]))
    frame = pd.DataFrame(loaded["data"], columns=[name for name, _ in loaded["attributes"]])
    for name, kind in loaded["attributes"]:
        if isinstance(kind, list):
            frame[name] = frame[name].astype("category")
    return replace(from_frame(frame), source={"format": "arff"})
