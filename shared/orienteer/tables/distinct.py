"""The different values of a column."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from orienteer.tables.limits import MAX_STATES


def numbered(values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The place of each number among the different ones, or -1 for NaN, and those numbers in order."""
    if (
        values.min() >= 0
        and values.max() < MAX_STATES
        and ((small := values.astype(np.uint8)) == values).all()
    ):
        cells = small.tobytes()
        distinct = bytes([number for number in range(small.max() + 1) if number in cells])
        places = cells.translate(bytes.maketrans(distinct, bytes(range(len(distinct)))))
        return np.frombuffer(places, np.uint8), np.frombuffer(distinct, np.uint8)
    return pd.factorize(values, sort=True)
