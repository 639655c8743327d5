"""One JSON object a line on standard error, with the ids of the request or job at hand and no tokens."""

import json
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

from orienteer.errors import InputError
from orienteer.runtime.settings import settings

# Every token that the service makes has one of these prefixes, so that even a library's message hides it.
_TOKEN = re.compile(r"(?<![A-Za-z0-9])(ask|link|ori|(whsec))_(?(2)[\w+/=-]|\w){16,}")

context: ContextVar[dict[str, str]] = ContextVar("context")


@contextmanager
def about(**ids: str) -> Iterator[None]:
    """Add `ids` to every line logged inside the block."""
    before = context.set(context.get({}) | ids)
    try:
        yield
    finally:
        context.reset(before)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **context.get({}),
            **getattr(record, "facts", {}),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


class _HidingTokens(logging.StreamHandler):  # type: ignore[type-arg]
    def format(self, record: logging.LogRecord) -> str:
        return _TOKEN.sub(r"\1_hidden", super().format(record))


def configure() -> None:
    """A person at a terminal gets only warnings, as plain text, unless a level is set."""
    plain = sys.stderr.isatty() and not settings().log_level
    level = settings().log_level.upper() or ("WARNING" if plain else "INFO")
    if level not in logging.getLevelNamesMapping():
        raise InputError("ORIENTEER_LOG_LEVEL must be debug, info, warning or error.")
    handler = _HidingTokens()
    handler.setFormatter(logging.Formatter() if plain else JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("orienteer").setLevel(level)
    logging.captureWarnings(True)
