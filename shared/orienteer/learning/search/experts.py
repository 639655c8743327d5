"""Joins what the data say of each direction with what the experts believe.

The data count as one more unsure witness, with the log odds that they have earned. So an expert who is surer
than that wins, however many nats the score would give for the other way.
"""

import math
from dataclasses import dataclass

import numpy as np

from orienteer.graphs.marks import DEFINITIVE, LINE, Mask, closes_cycle, pairs
from orienteer.learning.beliefs import CERTAIN, chance_of, log_odds, strong
from orienteer.learning.finding import Finding
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.reliability import weigh_experts
from orienteer.learning.search.priors import sparseness
from orienteer.learning.settling import SettledGraph
from orienteer.statistics.features import Floats

BY_TIERS = log_odds(0.8)
"""For an edge that keeps a path within the tiers. Another edge on the path might have done that instead."""


@dataclass(frozen=True)
class Evidence:
    """What the search found in the data."""

    dag: Mask
    support: Floats
    """What each of the DAG's arcs, and each claimed one, adds to the score."""
    chances: Floats
    """Each arc's probability. For a pair that the DAG links, only the sum of the two is read."""
    direction_odds: Floats
    """For each pair that the DAG links, the data's own log odds of this arc against its reverse. They hold
    nothing of any belief. For an edge that the DAG's equivalence class leaves undirected before any
    knowledge is added, only the shape of the data can give any."""
    structure_odds: float = math.inf
    """The most that an edge can inherit from another, on the ground that the two make no collider."""


def with_experts(evidence: Evidence, knowledge: Knowledge, threshold: float) -> Finding:
    """The graph with each edge directed if all the evidence for one direction reaches the threshold."""
    dag, support, links = evidence.dag, evidence.support, evidence.dag | evidence.dag.T
    unshown = dag & knowledge.claimed & ~knowledge.defined & (support <= 0)
    by_data = np.where(links & ~unshown & ~unshown.T, evidence.direction_odds, 0.0)
    for (a, b), earned in knowledge.yielded.items():
        by_data[a, b], by_data[b, a] = earned, -earned
    trust, experts = weigh_experts(knowledge, dag, by_data, support)
    beliefs = knowledge.opinions.direction.pooled(trust)
    one_way = knowledge.permitted & ~knowledge.permitted.T
    odds = np.where(one_way, CERTAIN, np.where(one_way.T, -CERTAIN, by_data + beliefs))

    graph = SettledGraph(dag, knowledge.permitted, unshown)
    compelled = graph.marks == DEFINITIVE
    if one_way.any():
        following = compelled & (SettledGraph(dag, np.ones_like(dag), unshown).marks == LINE)
        odds += min(CERTAIN, evidence.structure_odds) * (following.astype(float) - following.T)
    odds += _inherited(graph, odds, evidence, threshold)
    least = max(log_odds(threshold) - 1e-9, 1e-9)
    for a, b in pairs((graph.marks == DEFINITIVE) & (odds < least)):
        if compelled[a, b] or odds[a, b] > -least:
            graph.undirect(a, b)
    yielding = {}
    for a, b in strong(odds, threshold, graph.marks == LINE):
        if graph.turn(a, b, "data") and compelled[b, a] and beliefs[a, b] > 0:
            yielding[b, a] = float(by_data[b, a])
    for a, b in pairs(graph.marks == LINE):
        if closes_cycle(graph.marks, b, a) and graph.turn(a, b, "propagation"):
            odds[a, b] = max(odds[a, b], log_odds(threshold), 0.0)
            odds[b, a] = -odds[a, b]
    graph.credit(pairs((graph.marks == DEFINITIVE) & (beliefs > np.maximum(odds - beliefs, 0))), "expert")

    before = graph.marks == DEFINITIVE
    yielding |= {arc: -BY_TIERS for arc in graph.keep_order(knowledge, odds) if dag[arc]}
    by_tiers = (graph.marks == DEFINITIVE) & ~before
    odds = np.where(
        by_tiers, np.maximum(odds, BY_TIERS), np.where(by_tiers.T, np.minimum(odds, -BY_TIERS), odds)
    )
    # Where a cycle kept an edge from going the way that the evidence leans, the lean tells nothing.
    blocked = ((graph.marks == LINE) & (odds >= least)) | ((graph.marks.T == DEFINITIVE) & (odds > 0))
    odds[blocked | blocked.T] = 0

    linked = evidence.chances + evidence.chances.T
    chances = np.where(links, linked * chance_of(odds), evidence.chances)
    prior = float(sparseness(dag, knowledge)[0, 1])
    return Finding(graph, dag, support, chances, experts, trust=trust, yielding=yielding, arc_prior=prior)


def _inherited(graph: SettledGraph, odds: Floats, evidence: Evidence, threshold: float) -> Floats:
    """Direct what the class leaves undirected, surest first. What follows from an arc is as sure as it is."""
    inherited = np.zeros(odds.shape)
    # Among equally strong claims that cannot all hold, the one that the sampled orders favour goes first.
    for arc in strong(odds + 1e-6 * evidence.chances * (odds > 0), threshold, graph.marks == LINE):
        if graph.marks[arc] == LINE:
            before = graph.marks == LINE
            graph.decide_together([arc], "data")
            before[arc] = False
            inherited[before & (graph.marks == DEFINITIVE)] = min(odds[arc], evidence.structure_odds)
    return inherited - inherited.T
