"""How often intervals cover the truth where rows depend on each other."""

import numpy as np
import pandas as pd

from benchmarks.harness import markdown_table
from orienteer.effects import effect
from orienteer.learning import learn

ORDER = {"tiers": [["weather"], ["ads"], ["sales"]]}
FAMILIES = {
    "one series, at once": {"steps": 0},
    "one series, 3 steps later": {"steps": 3},
    "drifting series": {"steps": 0, "memory": 1.0},
    "weekly season and a trend": {"steps": 1, "season": 2.0},
    "100 units of 10 steps": {"steps": 0, "units": 100},
    "100 units, with no time": {"steps": 0, "units": 100, "memory": 0.0},
}


def system(
    seed: int, steps: int, memory: float = 0.5, season: float = 0.0, units: int = 1
) -> tuple[pd.DataFrame, float]:
    """Weather moves adverts and sales, and each keeps `memory` of its last value."""
    random, length = np.random.default_rng(seed), 1000 // units
    weather, ads, sales = random.normal(size=(3, length + 20, units))
    kept = min(memory, 0.5)
    trait = random.normal(size=units) * (units > 1)
    for day in range(1, length + 20):
        calendar = season * (np.sin(2 * np.pi * day / 7) + day / length)
        weather[day] += memory * weather[day - 1]
        ads[day] += kept * ads[day - 1] + 0.6 * weather[day] + trait + calendar
        sales[day] += kept * sales[day - 1] + 0.5 * ads[day] + 0.7 * weather[day] + trait + calendar
    columns = {"weather": weather, "ads": ads, "sales": sales}
    table = pd.DataFrame({name: values[20:].ravel() for name, values in columns.items()})
    if memory:
        table["day"] = pd.date_range("2024-01-01", periods=length).repeat(units)
    if units > 1:
        table["shop"] = [f"shop {at}" for at in range(units)] * length
    return table, 0.5 * (steps + 1) * kept**steps


def run(quick: bool) -> str:
    lines = []
    for name, shape in FAMILIES.items():
        errors, covered = [], []
        for seed in range(1 if quick else 40):
            table, truth = system(seed, **shape)
            result = learn(table, ORDER)
            steps = shape["steps"] if result.recipe.time else None
            found = effect(result, table, "ads", "sales", table.ads.median() + np.array([0, 1]), steps=steps)
            low, high = found["interval"] or (np.nan, np.nan)
            errors.append(np.nan if found["estimate"] is None else found["estimate"] - truth)
            covered.append(low <= truth <= high)
        lines.append([name, truth, float(np.sqrt(np.nanmean(np.square(errors)))), f"{np.mean(covered):.0%}"])
    return markdown_table(["system", "true effect", "error", "intervals that hold the truth"], lines)
