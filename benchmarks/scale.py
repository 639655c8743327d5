"""Time and peak memory of `search` on long and on wide tables, each in a process of its own."""

import multiprocessing
import resource
import time
from collections.abc import Callable
from functools import partial

from benchmarks.generated import NUMERIC, Case, categorical, dirichlet
from benchmarks.harness import markdown_table
from benchmarks.scoring import errors_in, public
from orienteer.learning import learn, warm_up

SEED = 101
WIDEST = {"size": 5000, "rows": 1000}
CASES: list[tuple[str, Callable[[int], Case]]] = [
    ("alarm", public("alarm", 100_000)),
    ("alarm", public("alarm", 1_000_000)),
    ("linear", partial(NUMERIC["linear"], rows=1_000_000)),
    *((name, public(name, 5000)) for name in ("pigs", "link", "munin")),
    ("linear", partial(NUMERIC["linear"], size=1000, rows=1000)),
    ("linear", partial(NUMERIC["linear"], **WIDEST)),
    ("non-linear", partial(NUMERIC["non-linear"], **WIDEST)),
    ("counts", partial(NUMERIC["counts"], **WIDEST)),
    ("mixed, additive", partial(NUMERIC["mixed, additive"], **WIDEST)),
    ("2 to 4 states", partial(categorical, arcs=7000, most=3, states=(2, 4), table=dirichlet(0.5), **WIDEST)),
]


def run(quick: bool) -> str:
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        rows = pool.map(_measure, range(1 if quick else len(CASES)), chunksize=1)
    header = ["network", "variables", "rows", "seconds", "peak memory, MB", "errors", "true arcs"]
    return markdown_table(header, rows)


def _measure(case: int) -> tuple:
    warm_up()
    name, make = CASES[case]
    frame, truth = make(SEED)
    start = time.perf_counter()
    result = learn(frame)
    taken, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return name, frame.shape[1], len(frame), taken, peak, errors_in(result, truth), len(truth)
