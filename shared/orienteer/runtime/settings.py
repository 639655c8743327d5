"""The service's settings, each read from the variable `ORIENTEER_` plus its name in capitals."""

import os
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

from orienteer.errors import InputError

MEGABYTE = 2**20


@dataclass(frozen=True)
class Settings:
    data_dir: Path = Path("orienteer-data")
    database_url: str = ""
    broker_url: str = ""
    sentinel_master: str = ""
    sentinel_password: str = ""
    storage_url: str = ""
    public_url: str = ""
    api_key: str = ""
    log_level: str = ""

    webhook_allow: str = ""
    webhook_timeout_seconds: float = 20
    webhook_retry_seconds: float = 1
    """The first pause between tries. Each later one is twice as long, up to an hour."""

    max_upload_mb: int = 2048
    requests_per_second: float = 500
    request_seconds: float = 300
    request_memory_mb: int = 8192
    job_seconds: float = 4 * 3600
    job_memory_mb: int = 8192

    lease_seconds: float = 15
    retention_days: float = 0
    """Zero keeps everything."""

    @property
    def max_upload_bytes(self) -> int:
        return self.max_upload_mb * MEGABYTE

    def folder(self, name: str = "") -> Path:
        """The data folder, or one inside it. It is made on first use, for its owner alone."""
        self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = self.data_dir.resolve() / name
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder


@cache
def settings() -> Settings:
    given = {}
    for field in fields(Settings):
        variable = f"ORIENTEER_{field.name.upper()}"
        if text := os.environ.get(variable, "").strip():
            try:
                given[field.name] = value = field.type(text)  # type: ignore[operator]
            except ValueError:
                kind = "a whole number" if field.type is int else "a number"
                raise InputError(f"{variable} must be {kind}, not {text!r}.") from None
            if field.type in (int, float) and not (value > 0 or value == field.default):
                raise InputError(f"{variable} must be above zero, not {text}.")
    return Settings(**given)
