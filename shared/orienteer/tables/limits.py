"""The largest table that is taken in."""

from orienteer.errors import InputError

MAX_UNPACKED_BYTES = 4 * 2**30
MAX_WORKBOOK_BYTES = 2**30
"""A workbook's unpacked size. It is lower because every cell passes through Python."""
MAX_KNOWLEDGE_BYTES = 16 * 2**20
MAX_LINE_LENGTH = 2**22
MAX_COLUMNS = 5_000
MAX_CELLS = 500_000_000
MAX_EXPANDED_ROWS, MAX_EXPANDED_CELLS = 2_000_000, 40_000_000
"""A table of counts that stands for more is scaled down."""
MAX_LAG = 100
MAX_STATES = 254
MAX_NAME_LENGTH = 500
MAX_MISSING_CODES = 100
MAX_KEY_BYTES = 80
"""Longer texts are not kept as the keys of rows or units."""
HEAD_ROWS = 200
"""The rows that settle a file's layout."""


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}.", "file")
    if rows * columns > MAX_CELLS:
        raise InputError(f"The table has {rows * columns:,} cells; the limit is {MAX_CELLS:,}.", "file")


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"Unpacked, the file is larger than the limit of {limit // 2**20:,} MiB.", "file")


def unpacked_limit(packed_size: int) -> int:
    """Real tables shrink far less than 200 times, so a file that grows more is refused early."""
    return max(64 * 2**20, 200 * packed_size)
