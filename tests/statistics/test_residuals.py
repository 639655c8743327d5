import numpy as np
import pandas as pd
import pytest

from orienteer.statistics.residuals import residuals_of
from orienteer.tables import from_frame

ROWS = 1501


def terms(column):
    """As a cause, and as an effect."""
    if column.states:
        indicators = [column.values == state for state in range(len(column.states) - 1)]
        return indicators, indicators
    low, *knots, high = np.sort(column.values)[
        (np.array([0.002, 0.1, 0.3, 0.5, 0.7, 0.9, 0.998]) * ROWS).astype(int)
    ]
    tame = column.values.clip(low, high) - low
    return [tame, *(np.maximum(tame + low - knot, 0) for knot in knots)], [tame]


@pytest.mark.parametrize("causes", ["", "x", "p", "pq", "xy", "px"])
@pytest.mark.parametrize("effect", ["z", "r"])
def test_the_residuals_are_those_of_plain_least_squares(causes, effect):
    x, y, z, p, q, r = np.random.default_rng(0).normal(size=(ROWS, 6)).cumsum(1).T
    states = {
        name: pd.qcut(values, 3, labels=list("abc")) for name, values in zip("pqr", (p, q, r), strict=True)
    }
    columns = from_frame(pd.DataFrame({"x": 1e9 + x, "y": np.exp(y / 3), "z": z} | states)).columns
    number = {column.name: at for at, column in enumerate(columns)}
    dag = np.zeros((6, 6), bool)
    dag[[number[name] for name in causes], number[effect]] = True
    given = [terms(columns[number[name]]) for name in causes]
    design = [np.ones(ROWS), *(term for own, _ in given for term in own)]
    design += [a * b for a in given[0][1] for b in given[1][1]] if len(given) == 2 else []
    design, targets = np.array(design, float).T, np.array(terms(columns[number[effect]])[1], float).T
    expected = targets - design @ np.linalg.lstsq(design, targets)[0]
    residuals, widths = residuals_of(columns, dag, 1)
    found = residuals[np.arange(6).repeat(widths) == number[effect]]
    assert pytest.approx(expected / np.linalg.norm(expected, axis=0), abs=2e-4) == found.T
