"""Errors against questions answered, at 1,000 rows with no statements."""

from functools import partial

import matplotlib.pyplot as plt
import numpy as np

from benchmarks.expert import answer
from benchmarks.harness import IMAGES, markdown_table
from benchmarks.networks import SIX
from benchmarks.scoring import errors_by_question, public, trials_of

SETTINGS = [(method, right) for right in (1.0, 0.8) for method in ("search", "paper")]


def run(quick: bool) -> str:
    names, random = SIX[: 1 if quick else None], np.random.default_rng(0)
    curves = np.array(
        [
            [
                np.mean(
                    [
                        errors_by_question(
                            trial, partial(answer, trial[1], right=right, random=random), 10, method=method
                        )
                        for trial in trials_of(public(name, 1000), quick, share=0)
                    ],
                    axis=0,
                )
                for method, right in SETTINGS
            ]
            for name in names
        ]
    )
    if not quick:
        _plot(curves)
    before, after = curves[:, :2, 0], curves[:, :, -1]
    errors = np.hstack([before, after])
    rows = [*((name, *row) for name, row in zip(names, errors, strict=True)), ("**sum**", *errors.sum(0))]
    header = ["network", "`search`, before", "`paper`, before"]
    experts = {1.0: "truthful answers", 0.8: "answers that are 80% right"}
    return markdown_table(
        [*header, *(f"`{method}`, after {experts[right]}" for method, right in SETTINGS)], rows
    )


def _plot(curves: np.ndarray) -> None:
    figure, panels = plt.subplots(2, 3, figsize=(10, 5.6), sharex=True, layout="constrained")
    for panel, name, lines in zip(panels.flat, SIX, curves, strict=True):
        for (method, right), line in zip(SETTINGS, lines, strict=True):
            colour = "#d95f02" if method == "search" else "#2166ac"
            panel.plot(line, "-" if right == 1 else "--", color=colour, label=f"{method}, {right:.0%} right")
        panel.set(title=name, ylim=(0, lines.max() * 1.08))
    figure.supxlabel("questions answered by a simulated expert")
    figure.supylabel("structural errors")
    figure.legend(*panel.get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(IMAGES / "questions.png", dpi=100)
