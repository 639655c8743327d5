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
        rows.append([family, own, *peers, min(peers) / own])
    lagged = markdown_table(["Family", "Orienteer (s)", "Tigramite (s)", "andrey (s)", "Times as fast"], rows)

    numbers = pd.DataFrame(np.random.default_rng(0).normal(size=(5 * steps, 30)).cumsum(1)).add_prefix("v")
    tables = {"Alarm": networks.sample("alarm", 5 * steps, 0), "30 numbers": numbers}
    tables["30 whole numbers"] = (20 * numbers).round()
    rows = []
    for name, frame in tables.items():
        looking, spared = (
            seconds(lambda frame=frame, options=options: learn(frame, **options), 4 * budget)
            for options in ({}, {"count": False, "unit": False, "time": False})
        )
        rows.append([name, looking, spared, looking / spared])
    header = ["Independent rows", "By default (s)", "With all three off (s)", "Ratio"]
    return f"{lagged}\n\n{markdown_table(header, rows)}"
