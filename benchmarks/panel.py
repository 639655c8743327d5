"""Errors left by ten questions on the published networks, by kind of question and of simulated expert."""

from dataclasses import dataclass

import numpy as np

from benchmarks.expert import reply
from benchmarks.harness import markdown_table
from benchmarks.published import NETWORKS, kept_aside, trials_on
from benchmarks.scoring import Trial, errors_in
from orienteer.learning import Asking, Study, conclude, run_phases
from orienteer.learning.questions import KINDS, Kind
from orienteer.tables import from_frame

QUESTIONS = 10
TRUTHFULLY_CLAIMED = 0.95


@dataclass(frozen=True)
class Panel:
    kinds: tuple[Kind, ...] = KINDS
    right: float = 1.0
    size: int = 1


PANELS = {
    "one truthful expert, pairs only": Panel(("pair",)),
    "one truthful expert": Panel(),
    "one expert who is 80% right": Panel(right=0.8),
    "three experts who are 80% right": Panel(right=0.8, size=3),
}


def error_curves(trial: Trial, panels: list[Panel], seed: int) -> list[list[int]]:
    """For each panel, the errors before any answer and after each. The last stands once nothing is asked."""
    frame, truth, _ = trial
    study, curves = Study(from_frame(frame), None, {}), []
    draft = run_phases(study)
    for panel in panels:
        random, answers, errors = np.random.default_rng(seed), [], []
        while len(errors) <= QUESTIONS:
            conclusion = conclude(study, draft, answers, Asking(1, panel.kinds))
            errors.append(errors_in(conclusion.result, truth))
            if not conclusion.questions:
                break
            for member in range(panel.size):
                said = reply(truth, conclusion.questions[0], panel.right, random)
                answers.append(
                    said | {"probability": min(panel.right, TRUTHFULLY_CLAIMED), "expert": f"{member}"}
                )
        curves.append(errors + errors[-1:] * (QUESTIONS + 1 - len(errors)))
    return curves


def run(quick: bool) -> str:
    curves = {
        name: np.array(error_curves(trials_on(network, quick=True)[0], list(PANELS.values()), seed=place))
        for place, (name, network) in enumerate(list(NETWORKS().items())[: 4 if quick else None])
    }
    everywhere, aside = sum(curves.values()), sum(curves[name] for name in kept_aside() if name in curves)
    rows = [
        (label, *whole[[0, 1, 3, -1]].tolist(), float(whole[-1] / whole[0]), float(part[-1] / part[0]))
        for label, whole, part in zip(PANELS, everywhere, aside, strict=True)
    ]
    header = ["who answers", "errors before", "after 1 question", "after 3", "after 10", "share left"]
    return markdown_table([*header, "share left on the networks kept aside"], rows)
