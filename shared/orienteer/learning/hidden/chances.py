"""From the signs at each arc to the chance that a hidden cause makes it.

No formula gives this chance, since it depends on how the search errs. It is a logistic regression, which
`benchmarks/hidden_fit.py` fits on known networks, with and without some of their variables.
"""

from collections.abc import Mapping

import numpy as np

from orienteer.learning.beliefs import log_odds
from orienteer.learning.finding import Finding, Pair
from orienteer.learning.hidden.links import Traces
from orienteer.statistics.features import Floats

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


def signs_of(finding: Finding, traces: Mapping[Pair, Traces], rows: int) -> dict[str, Floats]:
    """What the regression reads, for each of the arcs in turn."""
    dag, chances = finding.dag, finding.chances_or_marks()
    links = (dag | dag.T).astype(np.float32)
    doubts = np.where(links, 0, chances + chances.T).astype(np.float32)
    trace, imitation = np.zeros((2, *dag.shape))
    for (tail, head), found in traces.items():
        for other, odds in found.needless.items():
            trace[tail, head] += (nats := np.logaddexp(0, min(odds, 8)))
            imitation[other, head] = max(imitation[other, head], nats)
    tails, heads = at = tuple(np.array(list(traces), np.int64).reshape(-1, 2).T)
    triangles = (links[tails] * links[heads]).sum(1)
    support, ones = np.maximum(finding.support[at], 1), np.ones(len(traces))
    invisible = np.array([found.unseen < VISIBLE for found in traces.values()], np.bool_)
    return {
        "constant": ones,
        "clean trace": ones * [found.clean for found in traces.values()],
        "trace": np.minimum(trace[at], 10),
        "imitation": imitation[at],
        "triangles": np.log1p(np.minimum(triangles, 4)),
        "triangle nearly drawn": np.maximum(doubts[heads] * links[tails], doubts[tails] * links[heads]).max(
            1
        ),
        "support": np.log(support),
        "near copy": invisible * np.maximum(np.log(support / rows) + 2, 0),
        "tail's causes no witness": ones * (invisible & dag[:, tails].any(0)),
        "tail's links": np.log(np.minimum(links[tails].sum(1), 9)),
        "graph's thickets": ones * min(np.log(((triangles > 1).sum() + 0.5) / (dag.sum() + 10)), -1),
        "graph's density": ones * np.clip(dag.sum() / len(dag), 1, 1.9),
    }


def hidden_odds(finding: Finding, traces: Mapping[Pair, Traces], rows: int) -> Floats:
    """The data's log odds of a hidden cause, for each of the arcs in turn."""
    signs = signs_of(finding, traces, rows)
    odds = np.sum([WEIGHTS[name] * sign for name, sign in signs.items()], axis=0)
    if len(traces) >= CROWDED_ARCS and (signs["triangles"] > 0).mean() > CROWDED_SHARE:
        return np.minimum(odds, MOST_IF_CROWDED)
    return np.where(
        signs["clean trace"], odds.clip(LEAST_IF_CLEAN, MOST_IF_CLEAN), odds.clip(max=MOST_OTHERWISE)
    )
