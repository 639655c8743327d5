"""From the traces at each arc to the chance that a hidden cause makes it.

No formula gives this chance, since it depends on how the search errs. It is a logistic regression, fitted by
`benchmarks/hidden_fit.py` on known networks, half of them with an eighth of their variables hidden.
"""

from collections.abc import Mapping

import numpy as np

from orienteer.graphs.marks import Mask
from orienteer.learning.finding import Pair
from orienteer.learning.hidden.links import Traces
from orienteer.statistics.features import Floats

WEIGHTS = {"constant": -3.6, "trace": 0.75, "imitation": 0.3, "unseen": -0.2, "triangles": 1.5}


def signs_of(dag: Mask, traces: Mapping[Pair, Traces]) -> dict[str, Floats]:
    """What the regression reads, for each of the arcs in turn."""
    links = (dag | dag.T).astype(np.float32)
    trace, imitation = np.zeros((2, *dag.shape))
    for (tail, head), found in traces.items():
        for other, odds in found.needless.items():
            trace[tail, head] += (nats := np.logaddexp(0, min(odds, 8)))
            imitation[other, head] = max(imitation[other, head], nats)
    at = tuple(np.array(list(traces), np.int64).reshape(-1, 2).T)
    return {
        "constant": np.ones(len(traces)),
        "trace": np.minimum(trace[at], 10),
        "imitation": imitation[at],
        "unseen": np.log1p([found.unseen for found in traces.values()]),
        "triangles": np.log1p((links @ links)[at]),
    }


def hidden_odds(dag: Mask, traces: Mapping[Pair, Traces]) -> Floats:
    """The data's log odds of a hidden cause, for each of the arcs in turn."""
    return np.sum([WEIGHTS[name] * sign for name, sign in signs_of(dag, traces).items()], axis=0)
