"""Figures 1 and 2 of the causal paper, rerun with `search` beside it."""

from functools import cache

import matplotlib.pyplot as plt
import numpy as np

from benchmarks.baselines import gsa, pcsdc
from benchmarks.expert import statements
from benchmarks.harness import IMAGES, markdown_table
from benchmarks.networks import SIX, Arc, network
from benchmarks.scoring import errors_by_question, own_errors
from orienteer.graphs.distance import structural_errors

LEARNERS = {
    "paper, before questions": "#2166ac",
    "paper, whole": "black",
    "GSA": "#1b7837",
    "PCSDC": "#b2182b",
    "search, no questions": "#d95f02",
}
RIGHT, SHARES, ROWS = (0.4, 0.6, 0.8, 1.0), (0.0, 0.25, 0.5, 0.75, 1.0), (500, 1000, 2000, 5000, 10_000)
TRIALS = 10


def run(quick: bool) -> str:
    trials = 1 if quick else TRIALS
    first, panels = plt.subplots(1, 3, figsize=(11, 4), sharey=True, layout="constrained")
    for panel, sure in zip(panels, (0.5, 0.75, 1.0), strict=True):
        _lines(panel, RIGHT, [_errors(trials, right=right, sure=sure) for right in RIGHT])
        panel.set(title=f"Alarm, confidence {sure}", xlabel="share of statements that are right")
    panels[0].set(ylabel="structural errors", ylim=(0, None))

    second, panels = plt.subplots(1, 3, figsize=(11, 4.2), width_ratios=(1.5, 1, 1), layout="constrained")
    by_network = np.array([_errors(trials, name) for name in SIX])
    for at, (learner, colour) in enumerate(LEARNERS.items()):
        panels[0].bar(
            np.arange(6) + (at - 2) / 6,
            by_network[:, at] / by_network[:, 1],
            1 / 6,
            color=colour,
            label=learner,
        )
    panels[0].set(title="80% right, confidence 0.75", ylabel="errors over those of the whole paper")
    panels[0].set_xticks(range(6), SIX, rotation=20)
    _lines(panels[1], SHARES, [_errors(trials, share=share, right=1.0, sure=1.0) for share in SHARES])
    panels[1].set(
        title="Alarm, all right and certain",
        xlabel="share of arcs stated",
        ylabel="structural errors",
        ylim=(0, None),
    )
    _lines(panels[2], ROWS, [_errors(trials, rows=rows) for rows in ROWS])
    panels[2].set(title="Alarm, 80% right, confidence 0.75", xlabel="rows", ylim=(0, None))
    for number, figure in enumerate((first, second), 1):
        figure.legend(
            *figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=5, frameon=False
        )
        if not quick:
            figure.savefig(IMAGES / f"paper-figure-{number}.png", dpi=100)
    rows = [(name, *errors) for name, errors in zip(SIX, by_network, strict=True)]
    rows.append(("alarm, with only 40% of the statements right", *_errors(trials, right=0.4, sure=0.75)))
    return markdown_table(["network", *(f"errors of {learner}" for learner in LEARNERS)], rows)


def _lines(panel: plt.Axes, places: tuple, errors: list[np.ndarray]) -> None:
    for line, (learner, colour) in zip(np.transpose(errors), LEARNERS.items(), strict=True):
        panel.plot(places, line, "o-", color=colour, label=learner, markersize=4)


@cache
def _errors(
    trials: int,
    name: str = "alarm",
    rows: int = 5000,
    share: float = 0.5,
    right: float = 0.8,
    sure: float = 0.75,
) -> np.ndarray:
    truth, errors, random = network(name).arcs, [], np.random.default_rng(0)

    def direction(pair: Arc) -> dict:
        """The paper's expert knows only directions, and is as often right as in their statements."""
        cause, effect = pair if (pair in truth) == (random.random() < right) else pair[::-1]
        kind = "direction" if pair in truth or pair[::-1] in truth else "unknown"
        return {"from": cause, "to": effect, "answer": kind, "probability": sure}

    for seed in range(101, 101 + trials):
        frame, said = network(name).sample(rows, seed), statements(truth, seed, share, right, sure)
        paper = errors_by_question((frame, truth, said), direction, len(truth), method="paper")
        rivals = [structural_errors(baseline(frame, said), truth) for baseline in (gsa, pcsdc)]
        errors.append([paper[0], paper[-1], *rivals, own_errors([(frame, truth, said)])])
    return np.mean(errors, axis=0)
