"""The time of an effect with its interval, beside DoWhy's and DoubleML's, and as the rows grow.

Each starts from a DataFrame and a graph. DoWhy's interval is a formula for its linear regression, and by
default a bootstrap for its other estimators. The peers run in the Python that EFFECT_PEERS_PYTHON names.
"""

from functools import partial

from benchmarks.effect_systems import EARLIER, TIERS, System, system
from benchmarks.effects import ask_peers, task
from benchmarks.harness import markdown_table, seconds
from orienteer.effects import effect
from orienteer.learning import learn

ARCS = [[name, "cause"] for name in EARLIER if name != "w3"] + [[name, "outcome"] for name in EARLIER[:4]]


def run(quick: bool) -> str:
    result = learn(system("curved", False, 2000, 0).table, TIERS)

    def ours(one: System) -> float:
        call = partial(effect, result, one.table, "cause", "outcome", one.values)
        return 1000 * seconds(call, 0.01 if quick else 1)

    sizes = (300,) if quick else (5000, 10_000, 100_000, 1_000_000)
    systems = [system("curved", False, rows, 0) for rows in sizes]
    times = [ours(one) for one in systems]
    warming = task(system("curved", False, 300, 0), ARCS, False)
    _, peers = ask_peers([warming, task(systems[0], ARCS, False, timed=True)])
    lines = [["Orienteer", rows, time, ""] for rows, time in zip(sizes, times, strict=True)]
    lines += [
        [name, sizes[0], 1000 * found[-1], 1000 * found[-1] / times[0]] for name, found in peers.items()
    ]
    return markdown_table(["estimator", "rows", "milliseconds", "its time divided by Orienteer's"], lines)
