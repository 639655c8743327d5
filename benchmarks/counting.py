"""The counting kernel on one core, against what the core and its memory can do."""

import numpy as np

from benchmarks.harness import markdown_table, seconds
from orienteer.compiled import bare_kernel
from orienteer.statistics.bitsets import count_common, empty_bitsets
from orienteer.statistics.counting import Categories, Strata, categories_of, new_strata, stratify, tally


@bare_kernel
def _intersect(bitsets: np.ndarray, times: int) -> int:
    total = 0
    for step in range(times):
        total += count_common(bitsets[step & 1], bitsets[2])
    return total


@bare_kernel
def _tally_all(data: Categories, strata: Strata, times: int) -> int:
    total = 0
    for _ in range(times):
        for variable in range(3, len(data.codes)):
            total += tally(data, strata, variable)
    return total


def run(quick: bool) -> str:
    random, small, large = np.random.default_rng(0), empty_bitsets(3, 50_000), np.ones(2**26, np.uint64)
    _intersect(small, 1)
    peak = 10_000 * small[0].nbytes / seconds(lambda: _intersect(small, 10_000)) / 1e9
    rows = [
        ("limit: AND and popcount within the first cache", peak, "100%"),
        ("limit: reading main memory (NumPy's max of 512 MB)", large.nbytes / seconds(large.max) / 1e9, ""),
    ]
    for size in (5000,) if quick else (1000, 5000, 100_000, 1_000_000):
        data = categories_of(random.integers(0, 3, (40, size), np.uint8), np.full(40, 3))
        strata, times = new_strata(data), max(1, 1_000_000 // size)
        stratify(data, strata, np.arange(2), 2)
        _tally_all(data, strata, 1)
        taken = seconds(lambda data=data, strata=strata, times=times: _tally_all(data, strata, times))
        speed = times * 37 * 27 * 2 * data.bits[0].nbytes / taken / 1e9
        rows.append((f"tables of 81 cells, {size:,} rows", speed, f"{speed / peak:.0%}"))
    return markdown_table(["", "GB of bitset a second", "of the popcount limit"], rows)
