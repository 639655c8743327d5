"""Compiles kernels with numba, once for each installation."""

import atexit
import hashlib
import inspect
import logging
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, event
from numba.extending import intrinsic
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

as_int = cast(Callable[[Any], int], np.int64)
"""Widens an integer in a kernel, since numba compiles a callee anew for each width that it is given."""

_fingerprints: dict[str, str] = {}


def kernel(function: Function) -> Function:
    """Compile `function` to run without the GIL, and keep its machine code for later processes."""
    return _compile(function, _nrt=True)


def bare_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so can do without reference counts.

    Counting references to shared arrays is atomic, and would cost hot kernels more than their work.
    """
    return _compile(function, _nrt=False)


def inlined_kernel(function: Function) -> Function:
    """A bare kernel that is copied into its callers, so its arrays are not passed."""
    return _compile(function, _nrt=False, inline="always")


def borrowing_kernel(function: Function) -> Function:
    """An inlined kernel with many callers: it is typed once, and LLVM does the copying."""
    return _compile(function, _nrt=False, forceinline=True)


def summing_kernel(function: Function) -> Function:
    """A bare kernel whose float sums may be reordered, so that they can use vector instructions."""
    return _compile(function, _nrt=False, fastmath={"reassoc", "contract"})


def vector_kernel(function: Function) -> Function:
    """Arithmetic on one number, copied into its callers' loops so that they can use vector instructions."""
    return _compile(function, _nrt=False, forceinline=True, fastmath={"contract"})


def native(generator: Callable[..., Any]) -> Callable[..., Any]:
    """A function for kernels to call that is written in LLVM's instructions."""
    return intrinsic(generator)


@native
def reference(typing_context: Any, value: Any) -> Any:
    """A pointer to a record, good until the kernel returns: one argument in place of hundreds."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.alloca_once_value(builder, context.get_value_as_data(builder, value, arguments[0]))

    return numba.types.CPointer(value)(value), generate


@cache
def entry_point(function: Callable[..., float], *kinds: Any) -> Any:
    """Compile a bare kernel for these types of argument, to be called at its `address` by `call_at`.

    A caller by name gets its own copy of a kernel and of all that it calls, which LLVM optimises all over
    again.
    """
    with _cached_by_source():
        options: dict[str, Any] = {"cache": True, "_nrt": False, "error_model": "numpy"}
        return numba.cfunc(numba.float64(*kinds), **options)(function)


@native
def call_at(typing_context: Any, address: Any, record: Any, arguments: Any) -> Any:
    """Call an entry point with a pointer to the first field of `record`, and then the `arguments`."""
    kinds = (numba.types.CPointer(record.dtype[0]), *map(numba.types.unliteral, arguments))

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        passed = [context.get_value_type(kind) for kind in kinds]
        callee = builder.inttoptr(values[0], ir.FunctionType(ir.DoubleType(), passed).as_pointer())
        return builder.call(
            callee, [builder.bitcast(values[1], passed[0]), *cgutils.unpack_tuple(builder, values[2])]
        )

    return numba.float64(address, record, arguments), generate


@contextmanager
def _cached_by_source() -> Iterator[None]:
    config: Any = numba.config
    default, config.CACHE_LOCATOR_CLASSES = config.CACHE_LOCATOR_CLASSES, f"{__name__}.CacheLocator"
    try:
        yield
    finally:
        config.CACHE_LOCATOR_CLASSES = default


def _compile(function: Function, **options: Any) -> Function:
    with _cached_by_source():
        options |= {"nogil": True, "cache": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
        dispatcher: Any = numba.njit(function, **options)
    # Numba would compile a callee once more for every constant that a caller passes.
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda kinds, named: resolve(
        tuple(map(numba.types.unliteral, kinds)), named
    )
    return cast(Function, dispatcher)


class CacheLocator:
    """Numba's hook for where machine code is kept: by the source alone, wherever that is installed."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._folder, self._line = _cache_folder() / _fingerprint(function), function.__code__.co_firstlineno
        self._py_file = inspect.getfile(function)  # numba's warnings read this

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "CacheLocator":
        return cls(function)

    def ensure_cache_path(self) -> None:
        self._folder.mkdir(exist_ok=True)

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> str:
        return self._folder.name

    def get_disambiguator(self) -> str:
        return str(self._line)


class _Notice(event.Listener):
    """Says, once, why the first run is slow. Numba raises this event only when its cache has missed."""

    def __init__(self) -> None:
        self.given = False

    def on_start(self, compiling: Any) -> None:
        if not self.given and compiling.data["dispatcher"].py_func.__module__ in _fingerprints:
            self.given = True
            logging.getLogger(__name__).warning(
                "Compiling kernels. This happens once, and takes a minute or two."
            )

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _Notice())


def _fingerprint(function: Callable[..., Any]) -> str:
    """A hash of the kernel's module, its constants, and the modules whose kernels it imports.

    Numba watches only the kernel's own file, so its cache goes stale when a callee in another file changes.
    """
    module = function.__module__
    if module not in _fingerprints:
        imported = {getattr(value, "__module__", "") for value in function.__globals__.values()}
        digest = hashlib.sha256(Path(inspect.getfile(function)).read_bytes())
        constants = {
            name: value for name, value in function.__globals__.items() if type(value) in (int, float)
        }
        digest.update(repr((module, constants)).encode())
        for name in sorted(imported & _fingerprints.keys()):
            digest.update(_fingerprints[name].encode())
        _fingerprints[module] = digest.hexdigest()[:16]
    return _fingerprints[module]


@cache
def _cache_folder() -> Path:
    """`ORIENTEER_KERNEL_CACHE` or the user's cache; where that is read-only, a private temporary copy."""
    folder = Path(os.environ.get("ORIENTEER_KERNEL_CACHE") or user_cache_path("orienteer") / "kernels")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        shipped, folder = folder, Path(tempfile.mkdtemp(prefix="orienteer-kernels-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        for file in shipped.glob("*/*.nb[ic]"):
            (folder / file.parent.name).mkdir(exist_ok=True)
            shutil.copyfile(file, folder / file.parent.name / file.name)
    return folder
