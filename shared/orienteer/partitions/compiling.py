"""What keeps this package's kernels quick to run and to compile."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from orienteer.compiled import Function, kernel

# Numba would compile a callee anew for each constant and each width of integer that it is given.
as_int = cast(Callable[[Any], int], np.int64)
as_bool = cast(Callable[[bool], bool], np.bool_)


def borrowing_kernel(function: Function) -> Function:
    """A `kernel` that is inlined into its callers and counts no references, so it may not make an array.

    Otherwise each call passes and counts every array of a tuple, which outweighs the sampler's arithmetic.
    """
    compiled = kernel(function)
    cast(Any, compiled).targetoptions.update(_nrt=False, forceinline=True)
    return compiled
