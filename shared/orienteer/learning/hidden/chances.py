"""From the signs at each arc to the chance that a hidden cause makes it.

No formula gives this chance, since it depends on how the search errs. It is a logistic regression, which
`benchmarks/hidden_fit.py` fits on known networks, with and without some of their variables.
"""

import math
from collections.abc import Mapping

import numpy as np

from orienteer.arrays import Floats
from orienteer.graphs.marks import Pair, triangles
from orienteer.learning.beliefs import log_odds
from orienteer.learning.finding import Finding
from orienteer.learning.hidden.links import Traces

WEIGHTS = {
    "constant": 2.69,
    "clean trace": 2.2,
    "trace": 0.08,
    "imitation": 0.3,
    "triangles": 1.3,
    "triangle nearly drawn": 2.89,
    "support": -0.51,
    "near copy": 1.31,
    "tail's causes no witness": 0.31,
    "tail's links": 0.56,
    "graph's thickets": 0.47,
    "graph's density": -1.92,
}
LEAST_IF_CLEAN, MOST_IF_CLEAN = log_odds(0.65), log_odds(0.88)
"""About three clean traces in four are right, whatever the other signs. An expert at 0.9 still wins."""
MOST_OTHERWISE = log_odds(0.45)
"""The other signs are as common among plain causes that are closely knit, so they mark no link."""
MOST_IF_CROWDED = log_odds(0.25)
"""Where nearly every link is in a triangle, as on most real tables, the signs single out none."""
CROWDED_SHARE, CROWDED_ARCS = 0.8, 14
VISIBLE = 9.0
"""In unseen nats: enough that the search would have drawn the arc."""
BLOCK = 512
"""Arcs are looked at this many at a time, which bounds the memory."""


def signs_of(finding: Finding, traces: Mapping[Pair, Traces], rows: int) -> dict[str, Floats]:
    """What the regression reads, for each of the arcs in turn."""
    dag, chances, arcs = finding.dag, finding.chances_or_marks(), np.count_nonzero(finding.dag)
    trace, imitation = dict.fromkeys(traces, 0.0), dict[Pair, float]()
    for (tail, head), found in traces.items():
        for other, odds in found.needless.items():
            trace[tail, head] += (nats := math.log1p(math.exp(min(odds, 8))))
            imitation[other, head] = max(imitation.get((other, head), 0.0), nats)
    own = [
        (*arc, each.clean, trace[arc], imitation.get(arc, 0.0), each.unseen) for arc, each in traces.items()
    ]
    *at, clean, traced, imitated, unseen = np.array(own, float).reshape(-1, 6).T
    tails, heads = np.array(at, np.int64)
    links, closed = dag | dag.T, triangles(dag, tails, heads)
    doubts, nearly = np.add(chances, chances.T, dtype=np.float32) * ~links, np.empty(len(traces))
    for start in range(0, len(traces), BLOCK):
        a, b = tails[start : start + BLOCK], heads[start : start + BLOCK]
        nearly[start : start + BLOCK] = np.maximum(doubts[b] * links[a], doubts[a] * links[b]).max(1)
    support, ones = np.log(np.maximum(finding.support[tails, heads], 1)), np.ones(len(traces))
    invisible = unseen < VISIBLE
    return {
        "constant": ones,
        "clean trace": clean,
        "trace": np.minimum(traced, 10),
        "imitation": imitated,
        "triangles": np.log1p(np.minimum(closed, 4)),
        "triangle nearly drawn": nearly,
        "support": support,
        "near copy": invisible * np.maximum(support + (2 - math.log(rows)), 0),
        "tail's causes no witness": ones * (invisible & (dag.sum(0)[tails] > 0)),
        "tail's links": np.log(np.minimum(links.sum(1)[tails], 9)),
        "graph's thickets": ones * min(math.log((np.count_nonzero(closed > 1) + 0.5) / (arcs + 10)), -1),
        "graph's density": ones * min(max(arcs / len(dag), 1), 1.9),
    }


def hidden_odds(finding: Finding, traces: Mapping[Pair, Traces], rows: int) -> Floats:
    """The data's log odds of a hidden cause, for each of the arcs in turn."""
    signs = signs_of(finding, traces, rows)
    odds = np.array([WEIGHTS[name] for name in signs]) @ np.array(list(signs.values()))
    if len(traces) >= CROWDED_ARCS and np.count_nonzero(signs["triangles"]) > CROWDED_SHARE * len(traces):
        return np.minimum(odds, MOST_IF_CROWDED)
    clean = np.maximum(np.minimum(odds, MOST_IF_CLEAN), LEAST_IF_CLEAN)
    return np.where(signs["clean trace"], clean, np.minimum(odds, MOST_OTHERWISE))
