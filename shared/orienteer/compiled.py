"""Compiles kernels with numba, once for each installation."""

import hashlib
import inspect
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

_fingerprints: dict[str, str] = {}


def kernel(function: Function) -> Function:
    """Compile `function` to run without the GIL, and keep its machine code for later processes."""
    return _compile(function, _nrt=True)


def bare_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so can do without reference counts.

    Counting references to shared arrays is atomic, and would cost hot kernels more than their work.
    """
    return _compile(function, _nrt=False)


def _compile(function: Function, **options: bool) -> Function:
    default = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(_cache_folder() / _fingerprint(function))
    try:
        options |= {"nogil": True, "cache": True, "no_cfunc_wrapper": True}
        return cast(Function, numba.njit(function, error_model="numpy", **options))
    finally:
        numba.config.CACHE_DIR = default


def _fingerprint(function: Callable[..., Any]) -> str:
    """A hash of the kernel's module and of those whose kernels it imports.

    Numba watches only the kernel's own file, so its cache goes stale when a callee in another file changes.
    """
    module = function.__module__
    if module not in _fingerprints:
        imported = {getattr(value, "__module__", "") for value in function.__globals__.values()}
        digest = hashlib.sha256(Path(inspect.getfile(function)).read_bytes())
        for name in sorted(imported & _fingerprints.keys()):
            digest.update(_fingerprints[name].encode())
        _fingerprints[module] = digest.hexdigest()[:16]
    return _fingerprints[module]


@cache
def _cache_folder() -> Path:
    """`ORIENTEER_KERNEL_CACHE` or the user's cache; where that is read-only, a private temporary folder."""
    folder = Path(os.environ.get("ORIENTEER_KERNEL_CACHE") or user_cache_path("orienteer") / "kernels")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return Path(tempfile.mkdtemp(prefix="orienteer-kernels-"))
    return folder
