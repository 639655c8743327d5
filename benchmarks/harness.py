"""What every benchmark needs: a stopwatch, a mean of ratios and a Markdown table."""

import os
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).parent.parent
CACHE = ROOT / "benchmarks" / ".cache"
IMAGES = ROOT / "docs" / "images"
RSCRIPT = os.environ.get("RSCRIPT", "Rscript")

geometric_mean = statistics.geometric_mean


def seconds(call: Callable[[], object], budget: float = 0.5) -> float:
    """The median time of a warm call, repeated for about `budget` seconds. A slow call runs once."""
    times: list[float] = []
    while sum(times) < budget and len(times) < 200:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:] or times)


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
        return f"{value:,}" if isinstance(value, int) else str(value)

    lines = [header, ["---"] * len(header), *([cell(value) for value in row] for row in rows)]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def data_folder() -> Path:
    """The folder of public tables and networks, whose sources docs/benchmarks.md gives."""
    if "REAL_TABLES" not in os.environ:
        raise SystemExit("Set REAL_TABLES to the folder with the public tables and networks.")
    return Path(os.environ["REAL_TABLES"])
