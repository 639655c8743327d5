"""From what the search sampled to the graph that is reported, with each arc's chance."""

from functools import partial

import numpy as np

from orienteer.graphs.marks import DEFINITIVE, LINE, pairs
from orienteer.learning.beliefs import Beliefs, pooled_directions, strong
from orienteer.learning.finding import Finding
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.search.asymmetry import clear_directions
from orienteer.learning.search.averaging import least_error_dag
from orienteer.learning.search.climbing import arc_gains, scorer_for
from orienteer.learning.search.experts import weigh_experts
from orienteer.learning.search.families import family_score
from orienteer.learning.search.priors import sparseness
from orienteer.learning.search.state import State
from orienteer.learning.settling import SettledGraph
from orienteer.learning.study import Study
from orienteer.progress import Progress
from orienteer.statistics.features import Floats


def finish(study: Study, state: State, knowledge: Knowledge, progress: Progress) -> Finding:
    temperature = state.temperature
    best = (state.dag | knowledge.linked) & (state.positions[:, None] < state.positions)
    score = partial(family_score, scorer_for(study, 0, temperature))
    dag = least_error_dag(best, state.chances, knowledge, score)
    graph = SettledGraph(dag, knowledge.allowed)
    graph.decide_in_turn(clear_directions(study, dag, graph.marks == LINE, temperature), "data")
    gains = arc_gains(study, dag, dag | knowledge.claimed, temperature, progress)
    trust, experts = weigh_experts(knowledge, graph.marks, gains + sparseness(dag, knowledge, temperature))
    beliefs = pooled_directions(knowledge.claims, trust)
    chances = _apply_beliefs(graph, beliefs, state.chances, study.options.threshold)
    graph.credit([arc for arc in beliefs if dag[arc] and gains[arc] < 0], "expert")
    return Finding(graph, dag, gains * temperature, chances, experts)


def _apply_beliefs(graph: SettledGraph, beliefs: Beliefs, sampled: Floats, threshold: float) -> Floats:
    """Direct what the data leave undirected, and give the chances.

    The score's own leaning about such an edge is no evidence. The edge is as sure as the claim that directed
    it, together with any claim of its own.
    """
    undirected, inherited = pairs(np.triu(graph.marks == LINE)), np.zeros(sampled.shape)
    # Among equally strong claims that cannot all hold, the one that the sampled orders favour goes first.
    for arc in strong({arc: odds + 1e-6 * sampled[arc] for arc, odds in beliefs.items()}, threshold):
        if graph.marks[arc] == LINE:
            before = graph.marks == LINE
            graph.decide_together([arc], "expert")
            before[arc] = False
            inherited[before & (graph.marks == DEFINITIVE)] = beliefs[arc]
    chances = sampled.copy()
    for a, b in undirected:
        odds = inherited[a, b] - inherited[b, a] + beliefs.get((a, b), 0.0) - beliefs.get((b, a), 0.0)
        link, forwards = sampled[a, b] + sampled[b, a], (1 + np.tanh(odds / 2)) / 2
        chances[a, b], chances[b, a] = link * forwards, link * (1 - forwards)
    return chances
