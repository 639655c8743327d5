"""Caps how many slow requests of one sort a process holds, so that threads are left for the rest."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from orienteer.runtime.errors import Busy


class ConcurrencyLimit:
    def __init__(self, sort: str, total: int, each: int) -> None:
        self._sort, self._total, self._each = sort, total, each
        self._taken: Counter[str] = Counter()
        self._lock = threading.Lock()

    @contextmanager
    def taken(self, caller: str) -> Iterator[None]:
        with self._lock:
            if self._taken[caller] >= self._each or self._taken.total() >= self._total:
                raise Busy(f"Too many {self._sort} are under way. The limit is {self._each} for one caller.")
            self._taken[caller] += 1
        try:
            yield
        finally:
            with self._lock:
                self._taken -= Counter([caller])
