"""Where machine code is kept: in a folder for each version of the source, wherever that is installed."""

import atexit
import hashlib
import inspect
import os
import shutil
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from platformdirs import user_cache_path

_fingerprints: dict[str, str] = {}


def fingerprint(function: Callable[..., Any]) -> str:
    """A hash of the kernel's module, its constants, and the modules whose kernels it imports.

    Numba watches only the kernel's own file, so its cache goes stale when a callee in another file changes.
    """
    module = function.__module__
    if module not in _fingerprints:
        imported = {getattr(value, "__module__", "") for value in function.__globals__.values()}
        digest = hashlib.sha256(_compiler_source() + Path(inspect.getfile(function)).read_bytes())
        constants = {
            name: value for name, value in function.__globals__.items() if type(value) in (int, float)
        }
        digest.update(repr((module, constants)).encode())
        for name in sorted(imported & _fingerprints.keys()):
            digest.update(_fingerprints[name].encode())
        _fingerprints[module] = digest.hexdigest()[:16]
    return _fingerprints[module]


@cache
def _compiler_source() -> bytes:
    names = ("kernels.py", "records.py")
    return b"".join(Path(__file__).with_name(name).read_bytes() for name in names)


@cache
def cache_folder() -> Path:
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


class KernelCache(FunctionCache):
    """One kernel's machine code, for each list of types and each kind of processor."""

    _cache_file: Any
    _index_key: Any
    _load_overload: Any

    def __init__(self, function: Callable[..., Any]) -> None:
        config: Any = numba.config
        default, config.CACHE_LOCATOR_CLASSES = config.CACHE_LOCATOR_CLASSES, f"{__name__}.CacheLocator"
        try:
            super().__init__(function)
        finally:
            config.CACHE_LOCATOR_CLASSES = default

    def holds(self, kinds: Any, context: Any) -> bool:
        return self._index_key(kinds, context.codegen()) in self._cache_file._load_index()

    def load_overload(self, kinds: Any, context: Any) -> Any:
        """Numba's own first imports all that it could compile with, which takes longer than a small job."""
        rtsys.initialize(context)
        return self._load_overload(kinds, context)


class CacheLocator:
    """Numba's hook for where machine code is kept."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._folder, self._line = cache_folder() / fingerprint(function), function.__code__.co_firstlineno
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
