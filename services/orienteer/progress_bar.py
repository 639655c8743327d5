"""The progress bar of the command line and the client."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn


@contextmanager
def progress_bar(label: str, show: bool = True) -> Iterator[Callable[..., None]]:
    """A callback `(share done, new label=None)` that draws on standard error, in a terminal or a notebook."""
    console = Console(stderr=True)
    columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    watched = show and (console.is_terminal or console.is_jupyter)
    with Progress(*columns, console=console, transient=True, disable=not watched) as bar:
        task = bar.add_task(label, total=1)
        yield lambda done, label=None: bar.update(task, completed=done, description=label)
