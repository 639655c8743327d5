"""Lets a package offer names whose modules are slow to import, and import each on first use."""

import ast
import sys
from collections.abc import Callable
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
