"""What a guess is worth to a clustering, on real tables with known groups and on generated ones.

A simulated expert's guess has some share of the rows in a wrong group. The score is the adjusted Rand index
against the true groups: 1 is perfect, and 0 is chance.
"""

from collections.abc import Callable, Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks.harness import IMAGES, markdown_table
from benchmarks.labelled import KEPT_ASIDE, TUNED_ON, Case
from orienteer.partitions import cluster
from orienteer.partitions.schemas import DEFAULT_TRUST

ROWS, GROUPS = 240, 4
MOST_REAL_ROWS = 8000
TRUSTS = [0, 0.2, 0.45, DEFAULT_TRUST, 1, 1.4, 2, 3]
WRONG = {0.1: "#1b7837", 0.25: "#2166ac", 0.75: "#b2182b"}
PRIORS = {"binder": "Mixture, with Binder's distance", "vi": "Mixture, with the variation of information"}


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


def sampled(frame: pd.DataFrame, truth: np.ndarray) -> Case:
    rows = np.sort(np.random.default_rng(0).permutation(len(truth))[:MOST_REAL_ROWS])
    return frame.iloc[rows], truth[rows]


def on_real_tables(tables: Mapping[str, Callable[[], Case]], guesses: int) -> str:
    lines, gains = [], []
    for name, load in tables.items():
        frame, truth = sampled(*load())
        groups, before, after, extra = truth.max() + 1, [], [], []
        for seed in range(guesses):
            guess = guessed(truth, 0.2, np.random.default_rng([2029, seed]))
            labels = cluster(frame, guess).labels
            before.append(adjusted_rand_score(truth, guess))
            after.append(adjusted_rand_score(truth, labels))
            extra.append(int(labels.max() - groups))
        gains.append(np.subtract(after, before))
        kept = adjusted_rand_score(truth, cluster(frame, truth).labels)
        shuffled = np.random.default_rng(1).permutation(truth)
        followed = adjusted_rand_score(shuffled, cluster(frame, shuffled, chains=1, sweeps=8).labels)
        scores = rounded(np.mean(before), np.mean(after), gains[-1].min())
        lines.append([name, len(truth), int(groups), *scores, max(extra), *rounded(kept, followed)])
    header = ["table, and what its groups are", "rows", "groups", "score of the guess", "score of the result"]
    header += ["least gain of three", "most clusters added", "score when the guess is true"]
    table = markdown_table([*header, "agreement with a shuffled guess"], lines)
    return f"{table}\n\nThe mean gain is {np.mean(gains):.2f}, and the least is {rounded(np.min(gains))[0]}."


def rounded(*scores: float) -> list[str]:
    return [f"{round(score, 2) + 0:.2f}" for score in scores]


def sweep(metric: str | None, wrong: float, tables: int) -> tuple[float, np.ndarray, np.ndarray]:
    """The guess's own score, and the mean psi and score at each trust or, with no metric, by default."""
    own, figures = [], []
    tried = [{"metric": metric, "trust": trust} for trust in TRUSTS] if metric else [{}]
    for seed in range(tables):
        random = np.random.default_rng([2027, seed])
        frame, truth = generated(random)
        guess = guessed(truth, wrong, random)
        found = [cluster(frame, guess, chains=2, sweeps=100, **options) for options in tried]
        own.append(adjusted_rand_score(truth, guess))
        figures.append(
            [(each.summary["guess"]["psi"], adjusted_rand_score(truth, each.labels)) for each in found]
        )
    psis, scores = np.mean(figures, axis=0).T
    return float(np.mean(own)), psis, scores


def on_generated_tables(quick: bool) -> str:
    tables, rows = 1 if quick else 12, []
    defaults = {wrong: sweep(None, wrong, tables)[2].item() for wrong in WRONG}
    figure, panels = plt.subplots(1, 2, figsize=(10, 4.4), sharey=True, layout="constrained")
    for panel, (metric, title) in zip(panels, PRIORS.items(), strict=True):
        for wrong, colour in WRONG.items():
            own, psis, scores = sweep(metric, wrong, tables)
            panel.plot(
                psis, scores, "o-", color=colour, markersize=4, label=f"with a guess {wrong:.0%} wrong"
            )
            panel.axhline(own, color=colour, linestyle=":", label="that guess alone")
            rows.append([f"{wrong:.0%}", *rounded(own, defaults[wrong]), metric, *rounded(*scores)])
        panel.axhline(scores[0], color="black", linestyle="--", linewidth=1, label="plain mixture")
        panel.axvline(
            psis[TRUSTS.index(DEFAULT_TRUST)], color="0.88", linewidth=6, zorder=0, label="trust 0.7"
        )
        panel.set(title=title, xlabel="psi", ylim=(-0.05, 1))
    panels[0].set_ylabel("agreement with the truth (adjusted Rand index)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    if not quick:
        figure.savefig(IMAGES / "guesses.png", dpi=110)
    header = [
        "share of the guess that is wrong",
        "score of the guess",
        "score by default",
        "mixture's metric",
    ]
    header += [f"score at trust {trust}" for trust in TRUSTS]
    return markdown_table(header, rows)


def run(quick: bool) -> str:
    sets = [dict(list(TUNED_ON.items())[:2])] * 2 if quick else [TUNED_ON, KEPT_ASIDE]
    tuned, aside = (on_real_tables(tables, 1 if quick else 3) for tables in sets)
    return "\n\n".join(
        [
            "The real tables that the method was tuned on:",
            tuned,
            "Real tables that were kept aside from tuning:",
            aside,
            "Generated tables:",
            on_generated_tables(quick),
            "![Agreement with the truth as psi grows, for three guesses](../images/guesses.png)",
        ]
    )
