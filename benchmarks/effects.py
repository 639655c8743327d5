"""The error and the coverage of effects on generated systems, beside DoWhy's and DoubleML's estimators.

All get the graph that Orienteer learns from the table and its tiers. The peers run in the Python that
EFFECT_PEERS_PYTHON names, and their answers are kept in the cache, by table and graph.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.effect_systems import FAMILIES, TIERS, System, system
from benchmarks.harness import CACHE, ROOT, markdown_table
from orienteer.effects import effect
from orienteer.learning import learn

ROWS = 2000
SEEDS = range(1000, 1040)
"""None of these was looked at while the estimator was made."""
PLAIN = "DoWhy linear regression"


def run(quick: bool) -> str:
    lines = [
        _line(family, numeric, SEEDS[:2] if quick else SEEDS)
        for family in (FAMILIES[:1] if quick else FAMILIES)
        for numeric in (False, True)
    ]
    header = ["system", "the cause is", "intervals that hold the truth", "Orienteer's error"]
    header += ["plain regression's error", "best peer's error", "best peer"]
    return markdown_table(header, lines)


def _line(family: str, numeric: bool, seeds: range) -> list[object]:
    systems = [system(family, numeric, ROWS, seed) for seed in seeds]
    results = [learn(one.table, TIERS) for one in systems]
    found = [
        effect(result, one.table, "cause", "outcome", one.values)
        for one, result in zip(systems, results, strict=True)
    ]
    truths = np.array([one.truth for one in systems])
    low, high = np.array([reply["interval"] or [np.nan] * 2 for reply in found]).T

    def error(estimates: list[float | None]) -> float:
        return float(np.sqrt(np.mean((np.array(estimates, float) - truths)[~np.isnan(low)] ** 2)))

    peers = peer_estimates(
        [task(one, result.dag, numeric) for one, result in zip(systems, results, strict=True)]
    )
    errors = {name: error([each[name][0] for each in peers]) for name in peers[0]}
    best = min(errors, key=errors.__getitem__)
    coverage = f"{np.mean((low <= truths) & (truths <= high)):.0%}"
    if refused := int(np.isnan(low).sum()):
        coverage += f" ({refused} with no figure)"
    ours = error([reply["estimate"] for reply in found])
    return [family, "a number" if numeric else "yes or no", coverage, ours, errors[PLAIN], errors[best], best]


def task(one: System, arcs: list[list[str]], numeric: bool, timed: bool = False) -> list[object]:
    return [one.table.to_dict("list"), sorted(arcs), numeric, timed]


def ask_peers(tasks: list[list[object]]) -> list[dict[str, list[float]]]:
    """For each task, each estimator's estimate, the ends of its interval and its seconds."""
    with tempfile.TemporaryDirectory() as folder:
        given, answers = Path(folder, "tasks.json"), Path(folder, "answers.json")
        given.write_text(json.dumps(tasks))
        python = os.environ.get("EFFECT_PEERS_PYTHON", sys.executable)
        subprocess.run([python, "-I", ROOT / "benchmarks" / "effect_peers.py", given, answers], check=True)
        return json.loads(answers.read_text())


def peer_estimates(tasks: list[list[object]]) -> list[dict[str, list[float]]]:
    (folder := CACHE / "effects").mkdir(parents=True, exist_ok=True)
    paths = [folder / hashlib.sha256(json.dumps(one).encode()).hexdigest()[:24] for one in tasks]
    if new := {path: one for path, one in zip(paths, tasks, strict=True) if not path.exists()}:
        for path, answer in zip(new, ask_peers(list(new.values())), strict=True):
            path.write_text(json.dumps(answer))
    return [json.loads(path.read_text()) for path in paths]
