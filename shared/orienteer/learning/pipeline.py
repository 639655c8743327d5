"""The phases that the library, the command line and the workers all run."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from orienteer.graphs.marks import LINE, NONE, Graph
from orienteer.graphs.result import Result
from orienteer.learning.conclusion import Conclusion, Question
from orienteer.learning.finding import Finding, Pair
from orienteer.learning.imputation import draw_cells, with_cells
from orienteer.learning.knowledge import Json, Knowledge, load_answers
from orienteer.learning.paper import phases as paper
from orienteer.learning.report import report
from orienteer.learning.search import phases as search
from orienteer.learning.study import Draft, Study
from orienteer.progress import Progress, portion, unwatched
from orienteer.tables import Table, from_frame
from orienteer.threads import serial_blas

PHASES = ("skeleton", "orientation", "scoring")
RESAMPLED_SHARE = 0.7
"""Rows are drawn without replacement, because a repeated row looks like evidence for a link."""

_METHODS: dict[str, Any] = {"paper": paper, "search": search}


def learn(
    data: pd.DataFrame | Table,
    knowledge: Json | None = None,
    *,
    progress: Progress = unwatched,
    **options: Any,
) -> Result:
    """Learn a causal network from a table and what experts know. OptionsSchema lists the options."""
    study = Study(data if isinstance(data, Table) else from_frame(data), knowledge, options)
    return conclude(study, run_phases(study, progress), []).result


def run_phases(study: Study, progress: Progress = unwatched) -> Draft:
    """All that comes before the questions."""
    draft: Draft = {}
    share = 1 / (1 + study.options.resamples)
    for at, name in enumerate(PHASES):
        draft = run_phase(name, study, draft, portion(progress, share * at / 3, share * (at + 1) / 3))
    if study.options.resamples:
        draft["resamples"] = resample(
            study, draft, range(study.options.resamples), portion(progress, share, 1)
        )
    return draft


@serial_blas()
def run_phase(name: str, study: Study, draft: Draft, progress: Progress = unwatched) -> Draft:
    """The draft with one more phase's findings."""
    start = time.perf_counter()
    if "cells" not in draft:
        draft = draft | {"cells": draw_cells(study, portion(progress, 0, 0.5))}
        progress = portion(progress, 0.5, 1) if len(draft["cells"]) else progress
    found = getattr(_METHODS[study.options.method], name)(_completed(study, draft), draft, progress)
    return draft | found | {f"seconds_{name}": np.array(time.perf_counter() - start)}


@serial_blas()
def resample(study: Study, draft: Draft, indices: range, progress: Progress = unwatched) -> NDArray[np.uint8]:
    """For each index, every arc's chance, in 254ths, when learning from a random part of the rows."""
    whole, graphs = (
        _completed(study, draft),
        np.zeros((len(indices), len(study.names), len(study.names)), np.uint8),
    )
    for at, index in enumerate(indices):
        random = np.random.default_rng([study.options.seed, index])
        rows = random.permutation(study.rows)[: max(1, round(RESAMPLED_SHARE * study.rows))]
        part = whole.with_values([column.values[rows] for column in whole.columns])
        part.options = replace(study.options, resamples=0, seed=int(random.integers(2**32)))
        found = run_phases(part, portion(progress, at / len(indices), (at + 1) / len(indices)))
        finding = _METHODS[study.options.method].find(part, found, part.knowledge, unwatched)
        graphs[at] = np.rint(
            254 * (_as_chances(finding.graph.marks) if finding.chances is None else finding.chances)
        )
    return graphs


@serial_blas()
def conclude(
    study: Study,
    draft: Draft,
    answers: Sequence[Json],
    ask: int = 0,
    open_pairs: Sequence[Sequence[str]] = (),
    progress: Progress = unwatched,
) -> Conclusion:
    """The result given these answers, and up to `ask` questions that do not depend on each other or on open
    ones."""
    answered = study.knowledge.with_answers(load_answers(answers, study.names))
    method = _METHODS[study.options.method]
    finding = method.find(_completed(study, draft), draft, answered, progress)
    if "resamples" in draft:
        finding = _with_resamples(finding, draft["resamples"].mean(0) / 254, answered)
    taken = [(study.names.index(a), study.names.index(b)) for a, b in open_pairs]
    questions = [
        Question((a, b), f"Does {a} directly cause {b}, does {b} directly cause {a}, or neither?", reason)
        for pair, reason in _independent_questions(method.questions(finding), finding, answered, taken, ask)
        for a, b in [(study.names[pair[0]], study.names[pair[1]])]
    ]
    timings = {name: round(float(draft[f"seconds_{name}"]), 6) for name in PHASES}
    return Conclusion(report(study, answered, finding, timings), questions)


def _completed(study: Study, draft: Draft) -> Study:
    if not len(draft["cells"]):
        return study
    if "completed" not in study.memory:
        study.memory["completed"] = with_cells(study, draft["cells"])
    return study.memory["completed"]


def _as_chances(marks: Graph) -> NDArray[np.float64]:
    return np.where(marks == LINE, 0.5, marks != NONE)


def _with_resamples(finding: Finding, resampled: NDArray[np.float64], answered: Knowledge) -> Finding:
    """The resamples came before the answers, so they say nothing about the pairs that were asked."""
    own = _as_chances(finding.graph.marks) if finding.chances is None else finding.chances
    chances = resampled if finding.chances is None else (own + resampled) / 2
    for a, b in answered.asked:
        chances[a, b], chances[b, a] = own[a, b], own[b, a]
    return replace(finding, chances=chances)


def _independent_questions(
    ranked: Iterator[tuple[Pair, str]], finding: Finding, answered: Knowledge, taken: list[Pair], most: int
) -> Iterator[tuple[Pair, str]]:
    """Two questions are independent if no variable, nor any path of undirected edges, joins them."""
    if most <= 0:
        return
    from networkx import connected_components, from_numpy_array  # slow to import

    parts = connected_components(from_numpy_array(finding.graph.marks == LINE))
    part_of = {variable: at for at, part in enumerate(parts) for variable in part}
    busy = {part_of[variable] for pair in taken for variable in pair}
    for pair, reason in ranked:
        if pair not in answered.asked and not busy & (touched := {part_of[variable] for variable in pair}):
            yield pair, reason
            busy, most = busy | touched, most - 1
            if not most:
                return
