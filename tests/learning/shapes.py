"""Small seeded tables with known causes."""

import numpy as np
import pandas as pd

from benchmarks.generated import categorical, dirichlet


def noisy_or(arcs, rows=2000, seed=0, noise=0.1, lone=""):
    """Binary variables named by letters. `arcs` such as "ab bc" are listed causes first."""
    random, arcs = np.random.default_rng(seed), arcs.split()
    causes = {name: [a for a, b in arcs if b == name] for name in "".join(arcs) + lone}
    values = {name: random.random(rows) < 0.4 for name in causes if not causes[name]}
    for _, name in arcs:
        if all(cause in values for cause in causes[name]) and name not in values:
            values[name] = np.any([values[c] for c in causes[name]], axis=0) ^ (random.random(rows) < noise)
    return pd.DataFrame(values).astype(int)


def random_case(seed, size=10, rows=600):
    return categorical(seed, size, int(1.4 * size), 3, (2, 4), dirichlet(0.5), rows)


def said(arc, probability=1.0, **more):
    return {"from": arc[0], "to": arc[1], "probability": probability, **more}


def drawn(result):
    """The edges as a set such as {"a>b", "b-c"}."""
    return {f"{edge['from']}{'>' if edge['directed'] else '-'}{edge['to']}" for edge in result.edges}


def links(result):
    return {frozenset((edge["from"], edge["to"])) for edge in result.edges}


def without_timings(result):
    return result.to_dict() | {"timings": None}
