"""The names for kinds of NumPy array that the packages share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
Nodes = NDArray[np.int64]
"""The numbers of some variables."""
