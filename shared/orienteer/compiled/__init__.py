"""Compiles kernels with numba, once for each installation.

A kernel that Python calls becomes machine code, together with all the kernels that it calls, and is kept on
disk. `kernels` does that, `cache` says where, and `crew` shares the work between cores. `records` lets a
kernel take many arrays as one argument.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from orienteer.compiled.crew import Job, compile_together
from orienteer.compiled.kernels import Kernel, address_of, call_at, native
from orienteer.compiled.records import Record

__all__ = [
    "Job",
    "Record",
    "address_of",
    "as_int",
    "bare_kernel",
    "borrowing_kernel",
    "call_at",
    "compile_together",
    "kernel",
    "native",
    "read_only",
    "summing_kernel",
    "vector_kernel",
]

Function = TypeVar("Function", bound=Callable[..., Any])

as_int = cast(Callable[[Any], int], np.int64)
"""Widens an integer in a kernel, since numba compiles a callee anew for each width that it is given."""


def kernel(function: Function) -> Function:
    """Compile `function` to run without the GIL, and keep its machine code for later processes."""
    return cast(Function, Kernel(function, _nrt=True))


def bare_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so can do without reference counts.

    Counting references to shared arrays is atomic, and would cost hot kernels more than their work.
    """
    return cast(Function, Kernel(function))


def borrowing_kernel(function: Function) -> Function:
    """A bare kernel that is copied into its callers, so that its arrays are not passed."""
    return cast(Function, Kernel(function, forceinline=True))


def summing_kernel(function: Function) -> Function:
    """A bare kernel whose float sums may be reordered, so that they can use vector instructions."""
    return cast(Function, Kernel(function, fastmath={"reassoc", "contract"}))


def vector_kernel(function: Function) -> Function:
    """Arithmetic on one number, copied into its callers' loops so that they can use vector instructions."""
    return cast(Function, Kernel(function, forceinline=True, fastmath={"contract"}))


def read_only(values: NDArray[Any]) -> NDArray[np.float64]:
    """A caller's numbers as one type, since numba compiles a kernel anew for each that it is given."""
    view = np.ascontiguousarray(values, np.float64).view()
    view.setflags(write=False)
    return view
