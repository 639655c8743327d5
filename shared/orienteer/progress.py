"""How long work reports to its caller, and how the caller stops it."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Called between short kernel calls with the share done, from 0 to 1. It cancels the work by raising."""


def unwatched(done: float) -> None:
    """The progress callback of a caller who is not watching."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """A callback for one step that spans `start` to `end` of the whole."""
    return lambda done: progress(start + done * (end - start))
