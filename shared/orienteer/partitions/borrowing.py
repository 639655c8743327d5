"""Kernels that only borrow their arrays."""

from typing import Any, cast

from orienteer.compiled import Function, kernel


def borrowing_kernel(function: Function) -> Function:
    """A `kernel` that is inlined into its callers and counts no references, so it may not make an array.

    Otherwise each call passes and counts every array of a tuple, which outweighs the sampler's arithmetic.
    """
    compiled = kernel(function)
    cast(Any, compiled).targetoptions.update(_nrt=False, forceinline=True)
    return compiled
