"""The two methods that the causal paper compares itself with, on Orienteer's kernels."""

import math

import numpy as np
import pandas as pd

from benchmarks.expert import without_cycles
from benchmarks.networks import Arc
from benchmarks.peers import Peer
from benchmarks.scoring import as_reported
from orienteer.graphs.links import links_of, makes_cycle
from orienteer.graphs.marks import DEFINITIVE, NONE, pairs
from orienteer.learning import Study, run_phase
from orienteer.learning.paper.reversals import arc_gains
from orienteer.tables import from_frame

NOTICED = 0.98
"""How often the expert is taken to be right about whether a link exists: g1 + g2, and g3."""


def pcsdc(frame: pd.DataFrame, said: list[dict]) -> list[Arc]:
    """PC with every statement taken as certain (de Campos and Castellano, 2007)."""
    certain = [{"from": a, "to": b} for a, b in without_cycles([(s["from"], s["to"]) for s in said])]
    study = Study(from_frame(frame), {"statements": certain}, {"method": "paper"})
    marks = run_phase(study, run_phase(study, None)).state.marks
    return [(study.names[a], study.names[b]) for a, b in pairs(marks != NONE)]


def gsa(frame: pd.DataFrame, said: list[dict]) -> list[Arc]:
    """Hill climbing from the empty graph on BDeu and the opinions' log probability (Amirkhani and others,
    2017).

    This follows secondary accounts. One expert's accuracy cannot be estimated, so it is their stated
    confidence.
    """
    study = Study(from_frame(frame), {"statements": said}, {"method": "paper"})
    size = len(study.names)
    opinions, dag, gains = np.zeros((size, size)), np.zeros((size, size), np.uint8), np.zeros((size, size))
    for claim in study.knowledge.claims:
        arc, right = (claim.cause, claim.effect), min(claim.probability, 0.999)
        for way, share in ((arc, right), (arc[::-1], 1 - right)):
            opinions[way] = math.log(NOTICED * share / ((1 - NOTICED) / 2))
    stale = range(size)
    while True:
        for child in stale:
            arcs = [(parent, child) for parent in range(size) if parent != child]
            others = np.arange(size) != child
            gains[others, child] = arc_gains(study, dag, arcs) + opinions[others, child]
        present = dag != NONE
        adding = np.where(present, -np.inf, gains - np.where(present.T, gains.T, 0))  # or reversing
        moves = np.where(present, -gains, adding)
        links = links_of(present | present.T)
        ranked = sorted(pairs(moves > 1e-6), key=lambda arc: -moves[arc])
        stale = next((arc for arc in ranked if present[arc] or not makes_cycle(dag, links, *arc)), None)
        if stale is None:
            named = [(study.names[a], study.names[b]) for a, b in pairs(present)]
            return as_reported(Peer("", "tabu", use="prior"), study.names, named, said)
        dag[stale], dag[stale[::-1]] = NONE if present[stale] else DEFINITIVE, NONE
