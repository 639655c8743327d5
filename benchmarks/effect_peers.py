"""DoWhy's and DoubleML's standard estimators, as a program for a Python that has them.

It reads a JSON list of tasks (columns, arcs, whether the cause is a number, whether to get DoWhy's
intervals), and writes, for each task, each estimator's estimate, interval and seconds as JSON.
"""

import json
import logging
import sys
import time
import warnings
from functools import partial
from pathlib import Path

import doubleml
import networkx as nx
import numpy as np
import pandas as pd
from dowhy import CausalModel
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression


def model_of(table: pd.DataFrame, arcs: list[list[str]]) -> CausalModel:
    graph = nx.DiGraph([*map(tuple, arcs), ("cause", "outcome")])
    return CausalModel(table[list(graph)].copy(), "cause", "outcome", graph=graph)


def dowhy_estimate(table: pd.DataFrame, arcs: list[list[str]], method: str, interval: bool) -> list[float]:
    model = model_of(table, arcs)
    estimand = model.identify_effect(proceed_when_unidentifiable=True)
    if not estimand.get_backdoor_variables():  # the other methods refuse to run with nothing to adjust for
        method = "linear_regression"
    found = model.estimate_effect(
        estimand, f"backdoor.{method}", effect_modifiers=[], confidence_intervals=interval
    )
    return [found.value, *(np.ravel(found.get_confidence_intervals()) if interval else [np.nan] * 2)]


def doubleml_estimate(table: pd.DataFrame, columns: list[str], trees: bool, interactive: bool) -> list[float]:
    data = doubleml.DoubleMLData.from_arrays(
        pd.get_dummies(table[columns], drop_first=True).to_numpy(float), table["outcome"], table["cause"]
    )
    boosting = {"max_iter": 60, "max_depth": 4, "learning_rate": 0.15}
    regression = HistGradientBoostingRegressor(**boosting) if trees else LinearRegression()
    if interactive:
        chance = HistGradientBoostingClassifier(**boosting) if trees else LogisticRegression()
        model = doubleml.DoubleMLIRM(data, regression, chance).fit()
    else:
        model = doubleml.DoubleMLPLR(data, regression, regression).fit()
    return [model.coef[0], *model.confint().to_numpy()[0]]


def estimates(
    table: pd.DataFrame, arcs: list[list[str]], numeric: bool, timed: bool
) -> dict[str, list[float]]:
    methods = ["linear_regression"] + ["propensity_score_weighting", "propensity_score_matching"] * (
        not numeric
    )
    calls = {
        f"DoWhy {method.replace('_', ' ')}": partial(dowhy_estimate, table, arcs, method, timed)
        for method in methods[: 2 if timed else 3]
    }
    # DoubleML takes no graph, so it gets the cause's and the outcome's parents.
    columns = sorted({tail for tail, head in arcs if head in ("cause", "outcome")} - {"cause"})
    for trees in (False, True):
        for model in ["PLR"] + ["IRM"] * (not numeric):
            name = f"DoubleML {model}, {'boosted' if trees else 'linear'}"
            calls[name] = partial(doubleml_estimate, table, columns, trees, model == "IRM")
    found = {}
    for name, call in calls.items():
        np.random.seed(0)
        start = time.perf_counter()
        found[name] = [*map(float, call()), time.perf_counter() - start]
    return found


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable()
    tasks = [(pd.DataFrame(columns), *rest) for columns, *rest in json.loads(Path(sys.argv[1]).read_text())]
    Path(sys.argv[2]).write_text(json.dumps([estimates(*task) for task in tasks]))
