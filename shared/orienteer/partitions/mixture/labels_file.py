"""A clustering's labels as a spreadsheet."""

from collections.abc import Mapping
from typing import Any

import pandas as pd


def labels_as_csv(result: Mapping[str, Any]) -> bytes:
    """A line for each row: its number, cluster and certainty and, given a guess, whether it moved."""
    rows = pd.RangeIndex(1, result["rows"] + 1, name="row")
    frame = pd.DataFrame({"cluster": result["labels"], "certainty": result["certainty"]}, rows)
    if result["guess"]:
        frame["moved"] = rows.isin([moved["row"] for moved in result["guess"]["moved"]])
    return frame.to_csv().encode()
