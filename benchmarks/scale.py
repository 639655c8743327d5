"""Time and peak memory of `search` on large tables, each in a process of its own."""

import multiprocessing
import resource
import time

from benchmarks.harness import markdown_table
from benchmarks.networks import network
from benchmarks.scoring import errors_in
from orienteer.learning import learn, warm_up

CASES = [
    ("alarm", 10_000),
    ("alarm", 100_000),
    ("alarm", 1_000_000),
    ("pigs", 5000),
    ("link", 5000),
    ("munin", 5000),
]


def run(quick: bool) -> str:
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        rows = pool.starmap(_measure, CASES[: 1 if quick else None], chunksize=1)
    return markdown_table(
        ["network", "variables", "rows", "seconds", "process's peak MB", "errors", "true arcs"], rows
    )


def _measure(name: str, rows: int) -> tuple:
    warm_up()
    frame, truth, start = network(name).sample(rows, 101), network(name).arcs, time.perf_counter()
    result = learn(frame)
    taken, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return name, frame.shape[1], rows, taken, peak, errors_in(result, truth), len(truth)
