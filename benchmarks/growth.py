"""Errors as the same generated systems get more rows, with no knowledge."""

from statistics import fmean

from benchmarks.generated import CATEGORICAL, NUMERIC
from benchmarks.harness import markdown_table
from benchmarks.scoring import FRESH_SEEDS, errors_in
from orienteer.learning import learn

SIZES = (1000, 10_000, 100_000, 1_000_000)
SYSTEMS = 3


def run(quick: bool) -> str:
    families = {name: case for name, case in (NUMERIC | CATEGORICAL).items() if name != "200 rows"}
    sizes, rows = SIZES[: 2 if quick else None], []
    for name, case in list(families.items())[: 1 if quick else None]:
        cases = ((case(seed, rows=size) for seed in FRESH_SEEDS[:SYSTEMS]) for size in sizes)
        rows.append(
            (name, *(fmean(errors_in(learn(frame), truth) for frame, truth in same) for same in cases))
        )
    return markdown_table(["family", *(f"{size:,} rows" for size in sizes)], rows)
