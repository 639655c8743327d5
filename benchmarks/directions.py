"""How honest the chances of direction are: on links at fixed columns of real tables, and on cause-effect
pairs."""

from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy import optimize, special

from benchmarks.harness import data_folder, markdown_table
from benchmarks.real import RealTable, tuning_tables, unseen_tables
from orienteer.learning import Study, learn
from orienteer.learning.search import directions


def chances_of_truth(table: RealTable) -> list[float]:
    """For each link between a fixed column and another, the chance given to its true direction."""
    return [
        edge["confidence"]["direction"]
        if edge["from"] in table.fixed
        else 1 - edge["confidence"]["direction"]
        for edge in learn(table.frame).edges
        if (edge["from"] in table.fixed) != (edge["to"] in table.fixed) and not edge["lag"]
    ]


def signs_of_truth(table: RealTable) -> np.ndarray:
    """The signs that the learner saw at those links, turned so that positive is right."""
    seen, signs = [np.zeros((0, len(directions.WEIGHTS)))], directions.signs

    def watched(study: Study, dag: np.ndarray, compelled: np.ndarray) -> np.ndarray:
        fixed, found = np.isin(study.names, table.fixed).astype(int), signs(study, dag, compelled)
        truth = (fixed[:, None] - fixed)[dag]
        seen.append((found * truth)[:, truth != 0].T)
        return found

    with patch.object(directions, "signs", watched):
        learn(table.frame)
    return seen[-1]


def fitted_weights(tables: list[np.ndarray]) -> np.ndarray:
    """A ridged logistic regression, in which a table counts by the root of its links so that none rules."""

    def loss(weights: np.ndarray) -> float:
        fits = (
            special.log_expit(signs @ weights).sum() / len(signs) ** 0.5 for signs in tables if len(signs)
        )
        return weights @ weights - sum(fits)

    return optimize.minimize(loss, np.zeros(len(directions.WEIGHTS))).x


def summary(title: str, chances: list[float]) -> tuple:
    truth = np.array(chances)
    stated, sure = np.maximum(truth, 1 - truth), np.maximum(truth, 1 - truth) >= 0.9
    right = np.mean((truth > 0.5) + (truth == 0.5) / 2)
    wrong = f"{np.sum(sure & (truth < 0.5))} of {sure.sum()}"
    return title, len(truth), float(np.mean((1 - truth) ** 2)), float(stated.mean()), float(right), wrong


def run(quick: bool) -> str:
    tables = tuning_tables()[: 3 if quick else None]
    signs, left_out = list(map(signs_of_truth, tables)), []
    for at, table in enumerate(tables):
        with patch.object(directions, "WEIGHTS", fitted_weights(signs[:at] + signs[at + 1 :])):
            left_out += chances_of_truth(table)
    rows = [summary("tuning tables, each with weights fitted on the others", left_out)]
    if not quick:
        rows.append(
            summary("unseen tables", [c for table in unseen_tables() for c in chances_of_truth(table)])
        )
    pairs = []
    for _, pair in pd.read_csv(data_folder() / "cause-effect-pairs.csv.gz").groupby("pair"):
        for edge in learn(pair[["cause", "effect"]].sample(frac=1, random_state=0)).edges:
            pairs.append(abs((edge["from"] != "cause") - edge["confidence"]["direction"]))
    rows.append(summary("cause-effect pairs", pairs))
    header = ["links", "count", "Brier score", "mean stated chance", "share right", "wrong at 0.9 or more"]
    weights = ", ".join(f"{weight:.2f}" for weight in fitted_weights(signs))
    return f"{markdown_table(header, rows)}\n\nFitted on all the tuning tables, the weights are {weights}."
