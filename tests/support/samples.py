import numpy as np
import pandas as pd

ENDLESS = {"kind": "clustering", "chains": 16, "sweeps": 100_000}
"""A job whose one step runs for far longer than any test."""


def chains(names="abc", rows=2000, seed=0):
    """Separate chains such as a1 -> a2 -> a3. The data show their links, but no directions."""
    random = np.random.default_rng(seed)
    columns = {}
    for name in names:
        values = random.random(rows) < 0.5
        for place in (1, 2, 3):
            columns[f"{name}{place}"] = np.where(values, "yes", "no")
            values = values ^ (random.random(rows) < 0.15)
    return pd.DataFrame(columns)


def week(seed, slope=1.0):
    """Rain causes traffic, and traffic makes deliveries late by `slope`. The wind has no part in it."""
    rain, noise, wind, other = np.random.default_rng(seed).normal(size=(4, 600))
    traffic = rain + noise
    return pd.DataFrame(
        {"rain": rain, "traffic": traffic, "late": slope * traffic + other, "wind": wind}
    ).round(3)


def true_arcs(names="abc"):
    return {(f"{name}{place}", f"{name}{place + 1}") for name in names for place in (1, 2)}


def true_answer(question):
    cause, effect = sorted(question["variables"])
    if (cause, effect) not in true_arcs(cause[0]):
        return {"answer": "unrelated", "probability": 1}
    return {"from": cause, "to": effect, "probability": 1}


def backwards(answer):
    return answer | {"from": answer["to"], "to": answer["from"]}


def arcs(result):
    return {(edge["from"], edge["to"]) for edge in result["edges"] if edge["directed"]}
