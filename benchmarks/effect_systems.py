"""Generated systems with a known effect: five earlier columns, a cause and an outcome.

The first three earlier columns confound, the fourth moves only the outcome, and the fifth only the cause.
Each seed draws its own coefficients and curves.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

FAMILIES = ("linear", "curved", "interacting", "mixed", "poor overlap")
EARLIER = ["w0", "w1", "w2", "w3", "w4"]
TIERS = {"tiers": [EARLIER, ["cause"], ["outcome"]]}
CURVES = (
    lambda x: 0.7 * (x**2 - 1),
    lambda x: 1.6 * (np.abs(x) - 0.8),
    lambda x: 1.4 * np.sin(2 * x),
    lambda x: 1.5 * (np.exp(0.6 * x) - 1.2),
    lambda x: 2.0 * (x > 0.5) - 0.6,
)


class System(NamedTuple):
    table: pd.DataFrame
    values: tuple[float, float]
    truth: float


def system(family: str, numeric_cause: bool, rows: int, seed: int) -> System:
    random = np.random.default_rng([seed, FAMILIES.index(family), numeric_cause])
    to_cause, to_outcome = random.uniform(0.3, 0.8, 5), random.uniform(0.5, 1.2, 5)
    to_cause[3] = to_outcome[4] = 0
    to_cause *= 2.5 if family == "poor overlap" else 1
    curves, slope = random.choice(len(CURVES), 5), random.uniform(0.5, 1.5)

    def earlier(count: int) -> tuple[np.ndarray, np.ndarray]:
        """The columns, and what they act through."""
        seen = random.normal(size=(5, count))
        seen[1] = 0.4 * seen[0] + 0.9 * seen[1]
        acting = seen.copy()
        if family == "curved":
            acting = np.array([CURVES[curve](row) for curve, row in zip(curves, seen, strict=True)])
        elif family == "interacting":
            acting[0] += 0.8 * seen[1] * seen[2]
        elif family == "mixed":
            seen[0], seen[2] = np.digitize(seen[0], [-0.7, 0, 0.9]), np.exp(0.7 * seen[2])
            acting[0] = np.array([1, -1.2, 0.2, 0.6])[seen[0].astype(int)]
        return seen, acting

    def mean(acting: np.ndarray, cause: np.ndarray | float) -> np.ndarray:
        dose = 2 * np.tanh(cause / 2) if family == "curved" and numeric_cause else cause
        gain = slope + (0.5 * acting[1] + 0.3 * acting[3] if family == "interacting" else 0)
        linear = to_outcome @ acting + gain * dose
        return 1 / (1 + np.exp(0.5 - 0.7 * linear)) if family == "mixed" else linear

    seen, acting = earlier(rows)
    drive = to_cause @ acting
    cause = (
        drive + random.normal(size=rows) if numeric_cause else 1 * (drive + random.logistic(size=rows) > 0)
    )
    expected = mean(acting, cause)
    outcome = (
        1 * (random.random(rows) < expected) if family == "mixed" else expected + random.normal(size=rows)
    )
    table = pd.DataFrame(dict(zip(EARLIER, seen, strict=True)) | {"cause": cause, "outcome": outcome})
    if family == "mixed":
        table["w0"] = np.array(["north", "south", "east", "west"])[seen[0].astype(int)]
    _, population = earlier(100_000)
    return System(table, (0, 1), float(np.mean(mean(population, 1.0) - mean(population, 0.0))))
