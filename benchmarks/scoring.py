"""Counts the errors of Orienteer and of the peers on the same cases."""

from collections.abc import Callable
from itertools import takewhile
from statistics import fmean

import numpy as np
import pandas as pd

from benchmarks.expert import statements
from benchmarks.generated import Case
from benchmarks.networks import Arc, network
from benchmarks.peers import Peer, peers_for
from orienteer.errors import InputError
from orienteer.graphs.distance import arcs_of, structural_errors
from orienteer.graphs.marks import DEFINITIVE, LINE, pairs
from orienteer.learning import Result, Study, conclude, learn, read_answers, run_phases
from orienteer.learning.settling import SettledGraph
from orienteer.tables import from_frame

FRESH_SEEDS = range(101, 107)
"""The learner was tuned on seeds below 10."""

Trial = tuple[pd.DataFrame, list[Arc], list[dict]]
"""A table, its true arcs and the statements about it."""


def trials_of(case: Callable[[int], Case], quick: bool, **expert: float) -> list[Trial]:
    """Fresh cases, each with a simulated expert's statements."""
    cases = {seed: case(seed) for seed in FRESH_SEEDS[: 1 if quick else None]}
    return [(frame, truth, statements(truth, seed, **expert)) for seed, (frame, truth) in cases.items()]


def public(name: str, rows: int) -> Callable[[int], Case]:
    return lambda seed: (network(name).sample(rows, seed), network(name).arcs)


def errors_in(result: Result, truth: list[Arc]) -> int:
    return structural_errors(arcs_of(result.edges), truth)


def errors_by_question(
    trial: Trial, answer: Callable[[Arc], dict], most: int, **options: object
) -> list[int]:
    """The errors before any answer, and after each. The last figure stands once nothing more is asked."""
    frame, truth, stated = trial
    study, answers, errors = Study(from_frame(frame), {"statements": stated}, options), [], []
    draft = run_phases(study)
    while len(errors) <= most:
        conclusion = conclude(study, draft, answers, ask=1)
        errors.append(errors_in(conclusion.result, truth))
        if not conclusion.questions:
            break
        pair = conclusion.questions[0].variables
        answers.append(answer(pair))
        try:
            study.knowledge.check_authors(read_answers(answers))
        except InputError:  # the service refuses an answer that contradicts certain knowledge
            answers[-1]["answer"] = "unknown"
    return errors + errors[-1:] * (most + 1 - len(errors))


def own_errors(trials: list[Trial], **options: object) -> float:
    return fmean(
        errors_in(learn(frame, {"statements": said}, **options), truth) for frame, truth, said in trials
    )


def best_peer(trials: list[Trial]) -> tuple[float, str]:
    """The lowest mean errors among the peers that finish every trial, and that peer's name."""
    return min((errors, str(peer)) for peer, errors in peer_errors(trials).items())


def peer_errors(trials: list[Trial]) -> dict[Peer, float]:
    means = {}
    for peer in peers_for(trials[0][0]):
        if peer.use == "required" and not trials[0][2]:
            continue  # with no statements it is another peer over again
        graphs = (peer.arcs(frame, said) for frame, _, said in trials)
        graphs = list(takewhile(lambda arcs: arcs is not None, graphs))
        if len(graphs) == len(trials):
            means[peer] = fmean(
                structural_errors(as_reported(peer, list(frame), arcs, said), truth)
                for arcs, (frame, truth, said) in zip(graphs, trials, strict=True)
            )
    return means


def as_reported(peer: Peer, names: list[str], arcs: list[Arc], said: list[dict]) -> list[Arc]:
    """A peer's graph as a user would read it: its equivalence class, with statements orienting the rest."""
    number = {name: at for at, name in enumerate(names)}
    learned = np.zeros((len(names),) * 2, bool)
    for cause, effect in arcs:
        learned[number[cause], number[effect]] = True
    stated = [(number[s["from"]], number[s["to"]]) for s in said if {s["from"], s["to"]} <= set(names)]
    graph = SettledGraph(learned & ~learned.T, np.ones_like(learned))
    if peer.learner != "tabu":  # the others say themselves which edges are directed
        graph.marks = np.where(learned & learned.T, LINE, learned * DEFINITIVE).astype(np.uint8)
    elif peer.use != "afterwards":
        stated = [arc if learned[arc] else arc[::-1] for arc in stated]
    graph.decide_in_turn(stated, "expert")
    return [(names[cause], names[effect]) for cause, effect in pairs(graph.marks > 0)]
