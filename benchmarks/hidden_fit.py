"""Fits the weights in `learning/hidden/chances.py`. Run it again whenever the search or its scores change."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from benchmarks.hiding import FAMILIES, Hidden, hide
from benchmarks.published import NETWORKS, kept_aside
from orienteer.learning import LEARNERS, Study, run_phases
from orienteer.learning.hidden.chances import signs_of
from orienteer.learning.hidden.links import traces_of
from orienteer.learning.settling import SettledGraph
from orienteer.progress import unwatched
from orienteer.tables import from_frame

ROWS = (1000, 5000, 2000)
WHOLE = 0.15
"""The weight of a table with nothing hidden. Few real ones are like that."""


def cases(quick: bool) -> Iterator[Hidden]:
    """Each network whole, and with an eighth of its variables hidden."""
    for seed in range(1 if quick else 6):
        rows = ROWS[seed % len(ROWS)]
        made = [make(seed, rows=rows) for makers in FAMILIES.values() for make in makers.values()]
        published = [
            network for name, network in NETWORKS().items() if name not in kept_aside() and seed == 2
        ]
        for case in made + [(network.sample(rows, seed), network.arcs) for network in published]:
            yield from (hide(case, seed, share) for share in (0, 1 / 8))


def signs_in(case: Hidden) -> pd.DataFrame:
    study = Study(from_frame(case.frame), None, {})
    finding = LEARNERS["search"].find(study, run_phases(study).state, study.knowledge, unwatched)
    traces = traces_of(
        study, finding, SettledGraph(finding.dag, study.knowledge.permitted).marks, finding.dag
    )
    ends = [(study.names[a], study.names[b]) for a, b in traces]
    hidden = [arc not in case.causes and arc[::-1] not in case.causes for arc in ends]
    return pd.DataFrame(signs_of(finding, traces, study.rows)).assign(hidden=hidden, whole=case.whole)


def run(quick: bool) -> str:
    signs = pd.concat(map(signs_in, cases(quick)))
    hidden = signs.pop("hidden")
    weights = np.where(signs.pop("whole"), WHOLE, 1)
    fitted = LogisticRegression(C=100, fit_intercept=False, max_iter=1000).fit(signs, hidden, weights)
    return f"WEIGHTS = {dict(zip(signs, np.round(fitted.coef_[0], 2).tolist(), strict=True))}"
