"""The rows on which a long table is judged."""

from functools import lru_cache

import numpy as np

from orienteer.arrays import Integers


@lru_cache(maxsize=8)
def sampled_rows(rows: int, most: int) -> Integers | slice:
    """Random rows, since a stride would meet any period in the table. They are the same for every seed.

    Callers share them, and must not change them.
    """
    if rows <= most:
        return slice(None)
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
