"""Imports the two libraries that need system packages, so that a missing package costs only its feature."""

from importlib import import_module
from typing import Any

from orienteer.errors import InputError

_NEEDS = {
    "pygraphviz": ("Pictures", "libglib2.0-0 libx11-6 libxext6 libxrender1 libexpat1"),
    "pyagrum": ("Probability queries", "libgomp1"),
}


class MissingLibrary(InputError):
    """What was asked for cannot be done on this machine. All else can."""


def library(name: str) -> Any:
    try:
        return import_module(name)
    except (ImportError, OSError) as error:
        feature, packages = _NEEDS[name]
        raise MissingLibrary(
            f"{feature} need {name}, which cannot be loaded: {error}. On Debian or Ubuntu, install "
            f"{packages}."
        ) from error
