"""Errors with a tenth of the cells missing completely at random, against those on the full table."""

import numpy as np

from benchmarks.generated import NUMERIC
from benchmarks.harness import markdown_table
from benchmarks.networks import SIX
from benchmarks.scoring import own_errors, public, trials_of

GROUPS = {
    "six networks, 1,000 rows": [public(name, 1000) for name in SIX],
    "six networks, 5,000 rows": [public(name, 5000) for name in SIX],
    "continuous families": [case for name, case in NUMERIC.items() if not name.startswith("mixed")],
    "mixed families": [case for name, case in NUMERIC.items() if name.startswith("mixed")],
}


def run(quick: bool) -> str:
    rows, random = [], np.random.default_rng(0)
    for name, cases in GROUPS.items():
        full = [trial for case in cases[: 1 if quick else None] for trial in trials_of(case, quick, share=0)]
        holed = [(frame.mask(random.random(frame.shape) < 0.1), *rest) for frame, *rest in full]
        whole, partial = own_errors(full), own_errors(holed)
        rows.append((name, whole, partial, partial / whole))
    return markdown_table(
        ["tables", "errors on the full table", "errors with a tenth missing", "times as many"], rows
    )
