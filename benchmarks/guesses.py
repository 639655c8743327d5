"""What a guess is worth to a clustering, and what a wrong one costs as psi grows.

Each table has 240 generated rows in four overlapping groups: four numeric columns, two categorical ones,
and 5% of its cells missing. A simulated expert's guess has some share of the rows in a wrong group; with 75%
wrong it is pure chance. The score is the adjusted Rand index against the true groups (1 is perfect, 0 is
chance), as a mean over tables.
The sweep of psi uses two chains of 100 sweeps; the last table uses every default.
"""

from collections.abc import Callable

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.datasets import load_iris, load_wine
from sklearn.metrics import adjusted_rand_score

from benchmarks.harness import IMAGES, markdown_table
from orienteer.partitions import cluster
from orienteer.partitions.schemas import DEFAULT_TRUST

ROWS, GROUPS = 240, 4
TRUSTS = [0, 0.2, 0.45, DEFAULT_TRUST, 1, 1.4, 2, 3]
WRONG = {0.1: "#1b7837", 0.25: "#2166ac", 0.75: "#b2182b"}
PRIORS = {"binder": "Binder's distance (the default)", "vi": "Variation of information"}

Case = tuple[pd.DataFrame, np.ndarray]


def generated(random: np.random.Generator) -> Case:
    truth = random.integers(0, GROUPS, ROWS)
    frame = pd.DataFrame(2.3 * np.eye(GROUPS)[truth] + random.normal(size=(ROWS, GROUPS)))
    for name in ("a", "b"):
        shares = random.dirichlet([2] * 3, GROUPS)[truth]
        frame[name] = np.array(["x", "y", "z"])[random.multinomial(1, shares).argmax(axis=1)]
    return frame.mask(random.random(frame.shape) < 0.05), truth


def guessed(truth: np.ndarray, wrong: float, random: np.random.Generator) -> np.ndarray:
    groups, guess = truth.max() + 1, truth.copy()
    rows = random.permutation(len(truth))[: round(wrong * len(truth))]
    guess[rows] = (truth[rows] + random.integers(1, groups, len(rows))) % groups
    return guess


def sweep(metric: str, wrong: float, tables: int) -> tuple[float, np.ndarray, np.ndarray]:
    """The guess's own score, and the mean psi and score at each trust."""
    own, figures = [], []
    for seed in range(tables):
        random = np.random.default_rng([2027, seed])
        frame, truth = generated(random)
        guess = guessed(truth, wrong, random)
        found = [cluster(frame, guess, metric=metric, trust=trust, chains=2, sweeps=100) for trust in TRUSTS]
        own.append(adjusted_rand_score(truth, guess))
        figures.append(
            [(each.summary["guess"]["psi"], adjusted_rand_score(truth, each.labels)) for each in found]
        )
    psis, scores = np.mean(figures, axis=0).T
    return float(np.mean(own)), psis, scores


def with_defaults(make: Callable[[np.random.Generator], Case], tables: int) -> list[str]:
    """The scores of no guess, of a guess with a fifth of the rows wrong, and of the two together."""
    scores = []
    for seed in range(tables):
        random = np.random.default_rng([2028, seed])
        frame, truth = make(random)
        guess = guessed(truth, 0.2, random)
        labels = (cluster(frame, seed=seed).labels, guess, cluster(frame, guess, seed=seed).labels)
        scores.append([adjusted_rand_score(truth, each) for each in labels])
    return [f"{score:.2f}" for score in np.mean(scores, axis=0)]


def run(quick: bool) -> str:
    tables, rows = 1 if quick else 12, []
    figure, panels = plt.subplots(1, 2, figsize=(10, 4.4), sharey=True, layout="constrained")
    for panel, (metric, title) in zip(panels, PRIORS.items(), strict=True):
        for wrong, colour in WRONG.items():
            own, psis, scores = sweep(metric, wrong, tables)
            panel.plot(
                psis, scores, "o-", color=colour, markersize=4, label=f"with a guess {wrong:.0%} wrong"
            )
            panel.axhline(own, color=colour, linestyle=":", label="that guess alone")
            rows.append([metric, f"{wrong:.0%}", *(f"{round(score, 2) + 0:.2f}" for score in (own, *scores))])
        panel.axhline(scores[0], color="black", linestyle="--", linewidth=1, label="plain mixture")
        panel.axvline(
            psis[TRUSTS.index(DEFAULT_TRUST)], color="0.88", linewidth=6, zorder=0, label="default trust"
        )
        panel.set(title=title, xlabel="psi", ylim=(-0.05, 1))
    panels[0].set_ylabel("agreement with the truth (adjusted Rand index)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    if not quick:
        IMAGES.mkdir(exist_ok=True)
        figure.savefig(IMAGES / "guesses.png", dpi=110)

    def public(load: Callable[..., tuple[pd.DataFrame, pd.Series]]) -> Callable[[np.random.Generator], Case]:
        frame, truth = load(return_X_y=True, as_frame=True)
        return lambda _: (frame, truth.to_numpy())

    cases = {
        "generated": generated,
        "Fisher's irises": public(load_iris),
        "Forina's wines": public(load_wine),
    }
    defaults = [[name, *with_defaults(make, 1 if quick else 5)] for name, make in cases.items()]
    header = [
        "prior",
        "guess wrong",
        "guess alone",
        "plain mixture",
        *(f"trust {trust}" for trust in TRUSTS[1:]),
    ]
    return "\n\n".join(
        [
            "![Agreement with the truth as psi grows, for three guesses](images/guesses.png)",
            f"Adjusted Rand index, as a mean of {tables} generated tables. "
            "Target: a roughly right guess beats both the plain mixture and the guess alone.",
            markdown_table(header, rows),
            "Under Binder's distance even a guess made by chance helps at a low psi, because it still hints "
            "at the number of groups, which the plain mixture underrates here.",
            "With every default, and a simulated guess that has 20% of the rows wrong:",
            markdown_table(["table", "plain mixture", "guess alone", "mixture with the guess"], defaults),
        ]
    )
