"""Counts the errors of Orienteer and of the peers on the same cases."""

from statistics import fmean

import numpy as np
import pandas as pd

from benchmarks.networks import Arc
from benchmarks.peers import Peer, peers_for
from orienteer.graphs.distance import arcs_of, structural_errors
from orienteer.graphs.marks import DEFINITIVE, LINE, pairs
from orienteer.learning import learn
from orienteer.learning.settling import SettledGraph

FRESH_SEEDS = (101, 102, 103)
"""The learner was tuned on seeds below 10."""

Trial = tuple[pd.DataFrame, list[Arc], list[dict]]
"""A table, its true arcs and the statements about it."""


def own_errors(trials: list[Trial], **options: object) -> float:
    return fmean(
        structural_errors(arcs_of(learn(frame, {"statements": statements}, **options).edges), truth)
        for frame, truth, statements in trials
    )


def best_peer(trials: list[Trial]) -> tuple[float, str]:
    """The lowest mean errors among the peers that finish every trial, and that peer's name."""
    return min((errors, str(peer)) for peer, errors in peer_errors(trials).items())


def peer_errors(trials: list[Trial]) -> dict[Peer, float]:
    means = {}
    for peer in peers_for(trials[0][0]):
        graphs = [peer.arcs(frame, statements) for frame, _, statements in trials]
        if None not in graphs:
            means[peer] = fmean(
                structural_errors(as_reported(peer, list(frame), arcs, statements), truth)
                for arcs, (frame, truth, statements) in zip(graphs, trials, strict=True)
            )
    return means


def as_reported(peer: Peer, names: list[str], arcs: list[Arc], statements: list[dict]) -> list[Arc]:
    """A peer's graph as a user would read it: its equivalence class, with statements orienting the rest."""
    number = {name: at for at, name in enumerate(names)}
    learned = np.zeros((len(names),) * 2, bool)
    for cause, effect in arcs:
        learned[number[cause], number[effect]] = True
    stated = [(number[s["from"]], number[s["to"]]) for s in statements if {s["from"], s["to"]} <= set(names)]
    graph = SettledGraph(learned & ~learned.T, np.ones_like(learned))
    if peer.learner != "tabu":  # the others say themselves which edges are directed
        graph.marks = np.where(learned & learned.T, LINE, learned * DEFINITIVE).astype(np.uint8)
    elif peer.use != "afterwards":
        stated = [arc if learned[arc] else arc[::-1] for arc in stated]
    graph.decide_in_turn(stated, "expert")
    return [(names[cause], names[effect]) for cause, effect in pairs(graph.marks > 0)]
