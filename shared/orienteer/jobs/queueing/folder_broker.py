"""Kombu's filesystem transport, made safe for several processes.

The stock one lets a reader take a message that is still being written, and passes it through the system's
temporary folder. Here a message appears and disappears in one step.
"""

import os
import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads

HEAD_START_NANOSECONDS = 50_000_000
"""A worker that sends a job's next step has the job's table prepared, so the others leave it that long."""

_consumed: set[str] = set()


class Channel(filesystem.Channel):
    supports_fanout = False  # which also leaves out the shared table of bindings

    def _put(self, queue: str, message: Any, **_: Any) -> None:  # type: ignore[override]
        favourite = os.getpid() if queue in _consumed else 0
        unfinished = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4().hex}_{favourite}")
        try:
            unfinished.write_text(dumps(message))
            unfinished.rename(f"{unfinished}.{queue}.msg")
        finally:
            unfinished.unlink(missing_ok=True)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        _consumed.add(queue)
        for name in sorted(os.listdir(self.data_folder_in)):  # noqa: PTH208
            if name.endswith(f".{queue}.msg") and not _kept_for_another(name):
                message = Path(self.data_folder_in, name)
                try:
                    text = message.read_text()
                    message.unlink()  # succeeds for one reader only
                    return loads(text)
                except (FileNotFoundError, ValueError):  # taken by another, or emptied by a power cut
                    continue
        raise Empty


def _kept_for_another(name: str) -> bool:
    sent, *_, favourite = name.partition(".")[0].split("_")
    return (
        favourite not in ("0", str(os.getpid())) and 0 <= time.time_ns() - int(sent) < HEAD_START_NANOSECONDS
    )


class Transport(filesystem.Transport):
    Channel = Channel
