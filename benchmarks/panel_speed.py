"""The time that many experts on one pair take, as statements and as answers."""

from functools import partial

import numpy as np

from benchmarks.harness import markdown_table, seconds
from orienteer.cli import bakery
from orienteer.learning import Asking, Study, conclude, learn, run_phases
from orienteer.learning.questions import KINDS
from orienteer.tables import from_frame


def run(quick: bool) -> str:
    table, rows = from_frame(bakery.batches()), []
    study = Study(table, None, {})
    draft, asking = run_phases(study), Asking(1, KINDS)
    for count in (5, 50) if quick else (5, 50, 500, 5000):
        arcs = [("season", "humidity")[:: 1 if right else -1] for right in np.arange(count) % 5 > 0]
        claims = [
            {"from": cause, "to": effect, "probability": 0.8, "expert": f"simulated {at}"}
            for at, (cause, effect) in enumerate(arcs)
        ]
        stated = seconds(partial(learn, table, {"statements": claims}))
        rows.append((count, stated, seconds(partial(conclude, study, draft, claims, asking))))
    return markdown_table(["experts", "seconds to learn with statements", "seconds to take in answers"], rows)
