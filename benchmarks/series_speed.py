"""The time to learn links with lags, beside PCMCI+, and what looking for them costs other tables."""

import warnings

import numpy as np
import pandas as pd

from benchmarks import networks, series
from benchmarks.harness import markdown_table, seconds
from orienteer.learning import learn


def run(quick: bool) -> str:
    steps, budget = (300, 0.01) if quick else (1000, 0.4)
    rows = []
    for family in ("linear", "seasonal", "panel"):
        made = series.system(family, series.SEEDS[0], steps)
        frame = made.frame
        learn(frame)
        own = seconds(lambda frame=frame: learn(frame), budget)
        with warnings.catch_warnings(action="ignore"):
            series.tigramite(made), series.andrey(made)  # a first call imports, and is not timed
            peers = [
                seconds(lambda peer=peer, made=made: peer(made), budget)
                for peer in (series.tigramite, series.andrey)
            ]
        rows.append([family, *(1000 * each for each in (own, *peers))])
    lagged = markdown_table(["Kind of system", "Orienteer (ms)", "Tigramite (ms)", "andrey (ms)"], rows)

    numbers = pd.DataFrame(np.random.default_rng(0).normal(size=(5 * steps, 30)).cumsum(1)).add_prefix("v")
    tables = {"The Alarm network": networks.sample("alarm", 5 * steps, 0), "30 columns of decimals": numbers}
    tables["30 columns of whole numbers"] = (20 * numbers).round()
    rows = []
    for name, frame in tables.items():
        looking, spared = (
            seconds(lambda frame=frame, options=options: learn(frame, **options), 4 * budget)
            for options in ({}, {"count": False, "unit": False, "time": False})
        )
        rows.append([name, 1000 * looking, 1000 * spared])
    header = ["Independent rows", "Learning by default (ms)", "With `count`, `unit` and `time` off (ms)"]
    return f"{lagged}\n\n{markdown_table(header, rows)}"
