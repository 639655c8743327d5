"""Keeps slow imports from delaying a command: they happen on first use, and without garbage collection."""

import ast
import atexit
import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any


def lazy_exports(package: str) -> tuple[Callable[[str], Any], list[str]]:
    """The package's `__getattr__` and `__all__`, for the names that it imports under `if TYPE_CHECKING`."""
    source = ast.parse(Path(str(sys.modules[package].__file__)).read_bytes())
    block = next(statement for statement in source.body if isinstance(statement, ast.If))
    imports = [statement for statement in block.body if isinstance(statement, ast.ImportFrom)]
    modules = {alias.name: str(each.module) for each in imports for alias in each.names}

    def find(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(modules[name]), name)

    return find, sorted(modules)


@contextmanager
def lasting_imports() -> Iterator[None]:
    """For a command's slow imports, whose objects last as long as the process and hold no garbage to find.

    Looking for it, again and again and once more at the exit, would take a third of a short command.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.freeze)
