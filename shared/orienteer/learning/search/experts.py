"""Joins what the data say of each direction with what the experts believe.

The data count as one more unsure witness, with the log odds that they have earned. So an expert who is surer
than that wins, however many nats the score would give for the other way.
"""

import math
from dataclasses import dataclass

from orienteer.arrays import Floats, Mask
from orienteer.graphs.marks import DEFINITIVE, LINE, Pair, pairs
from orienteer.learning.beliefs import CERTAIN, log_odds, strong
from orienteer.learning.finding import Finding
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.reliability import weigh_experts
from orienteer.learning.search.priors import arc_prior
from orienteer.learning.settling import SettledGraph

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
    knowledge is added, only the shape of the data can give any. Other pairs have 0. `with_experts` changes
    them in place, to spare a wide table's memory."""
    structure_odds: float = math.inf
    """The most that an edge can inherit from another, on the ground that the two make no collider."""


def with_experts(evidence: Evidence, knowledge: Knowledge, threshold: float) -> Finding:
    """The graph with each edge directed if all the evidence for one direction reaches the threshold."""
    dag, support, by_data = evidence.dag, evidence.support, evidence.direction_odds
    unshown = dag & knowledge.claimed & ~knowledge.defined & (support <= 0)
    # A column with one value gains and loses nothing. Its arcs make colliders that the data know nothing of.
    if (silent := unshown & (support == 0)).any():
        with_them, without = (SettledGraph(dag, None, each).marks for each in (None, silent))
        by_data[silent | silent.T | ((with_them != LINE) & (without == LINE))] = 0
    for (a, b), earned in knowledge.yielded.items():
        by_data[a, b], by_data[b, a] = earned, -earned
    trust, experts = weigh_experts(knowledge, dag, by_data, support)
    beliefs = knowledge.opinions.direction.pooled(trust)

    graph = SettledGraph(dag, knowledge.permitted, unshown)
    compelled = graph.marks == DEFINITIVE
    odds = _all_evidence(graph, by_data, beliefs, unshown, evidence, knowledge, threshold)
    turned = _follow(graph, odds, threshold)
    yielding = {(b, a): float(by_data[b, a]) for a, b in turned if beliefs[a, b] > 0 and dag[b, a]}
    if not any(compelled[arc] for arc in yielding) and not (compelled & (graph.marks.T == DEFINITIVE)).any():
        yielding = {}  # only edges that the class leaves free were turned
    directed = pairs(graph.marks == DEFINITIVE)
    for a, b in directed:
        if beliefs[a, b] > (0 if unshown[a, b] else max(odds[a, b] - beliefs[a, b], 0)):
            graph.credit([(a, b)], "expert")

    yielding |= {arc: -BY_TIERS for arc in graph.keep_order(knowledge, odds) if dag[arc]}
    least, before, leans = max(log_odds(threshold), 0.0), set(directed), {}
    for a, b in pairs(dag):
        a, b = (b, a) if graph.marks[b, a] == DEFINITIVE else (a, b)
        leans[a, b] = odds[a, b]
        if graph.marks[a, b] == DEFINITIVE:  # it may be so only because the other way would close a cycle
            leans[a, b] = max(odds[a, b], least if (a, b) in before else BY_TIERS)
    del odds  # on the widest tables, this is where memory peaks
    chances, prior = _leaning(evidence.chances, leans), arc_prior(dag, knowledge)
    return Finding(graph, dag, support, chances, experts, trust=trust, yielding=yielding, arc_prior=prior)


def _leaning(sampled: Floats, leans: dict[Pair, float]) -> Floats:
    """Each link's chance, shared between its two arcs by these log odds."""
    chances = sampled.copy()
    for (a, b), lean in leans.items():
        link, forwards = sampled[a, b] + sampled[b, a], (1 + math.tanh(lean / 2)) / 2
        chances[a, b], chances[b, a] = link * forwards, link * (1 - forwards)
    return chances


def _all_evidence(
    graph: SettledGraph,
    by_data: Floats,
    beliefs: Floats,
    unshown: Mask,
    evidence: Evidence,
    knowledge: Knowledge,
    threshold: float,
) -> Floats:
    """The log odds of each arc: the data's, the experts', and those that it inherits from its neighbours."""
    dag, most = evidence.dag, min(evidence.structure_odds, CERTAIN)
    # A link of a computed column is drawn out of it, but may really point into the column's inputs.
    presumed = (
        dag & (knowledge.defined.sum(0) > 0)[:, None] & ~knowledge.defined & ~knowledge.certainty.banned.T
    )
    one_way = dag & ~knowledge.permitted.T & ~presumed
    graph.credit(pairs(presumed), "data")
    odds = by_data + beliefs
    inherited = _inherited(graph, odds, evidence, threshold)
    if one_way.any():
        free, known = (SettledGraph(dag, ways, unshown).marks for ways in (None, ~one_way.T))
        inherited |= dict.fromkeys(pairs((free == LINE) & (known == DEFINITIVE)), most)
    for (a, b), share in sorted(inherited.items()):
        # Both rest on the same model, so together they are no surer than it is.
        odds[a, b] = min(by_data[a, b] + share, max(by_data[a, b], most)) + beliefs[a, b]
        odds[b, a] = -odds[a, b]
    for a, b in pairs(one_way | presumed):
        odds[a, b] = CERTAIN if one_way[a, b] else max(odds[a, b], 0.0)
        odds[b, a] = -odds[a, b]
    return odds


def _follow(graph: SettledGraph, odds: Floats, threshold: float) -> list[Pair]:
    """Make the graph follow the odds, the surer arc winning where they form a cycle. Gives the arcs that it
    did not have before."""
    was = {arc: graph.oriented_by(*arc) for arc in pairs(graph.marks == DEFINITIVE)}
    least = max(log_odds(threshold) - 1e-9, 1e-9)
    contested = strong(odds, threshold, (graph.marks == LINE) | (graph.marks.T == DEFINITIVE))
    for arc in was:
        if (
            odds[arc] < (max(least, odds[contested[0]] - 1e-9) if contested else least)
            and odds[arc] < CERTAIN
        ):
            graph.undirect(*arc)
    for arc in strong(odds, threshold, graph.marks == LINE):
        graph.turn(*arc, was.get(arc) or "data")
    for a, b in pairs(graph.marks == LINE):
        if graph.closes_cycle(b, a):
            graph.turn(a, b, "propagation")
    return [arc for arc in pairs(graph.marks == DEFINITIVE) if arc not in was]


def _inherited(graph: SettledGraph, odds: Floats, evidence: Evidence, threshold: float) -> dict[Pair, float]:
    """Direct what the class leaves undirected, surest first. What follows from an arc is as sure as it is."""
    inherited: dict[Pair, float] = {}
    # Among equally strong claims that cannot all hold, the one that the sampled orders favour goes first.
    arcs = strong(odds, threshold, graph.marks == LINE)
    for arc in sorted(arcs, key=lambda arc: -round(float(odds[arc] + 1e-6 * evidence.chances[arc]), 9)):
        inherited |= dict.fromkeys(
            graph.decide(arc, "data"), min(odds[arc], evidence.structure_odds, CERTAIN)
        )
    return inherited
