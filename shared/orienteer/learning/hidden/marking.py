"""Gives each link its chance of a hidden cause, marks the likely ones, and removes their imitations."""

from dataclasses import replace

import numpy as np

from orienteer.graphs.marks import LINE, NONE, Mask, pairs
from orienteer.learning.beliefs import chance_of, log_odds
from orienteer.learning.finding import Finding, Pair
from orienteer.learning.hidden.chances import MOST_IF_CLEAN, hidden_odds
from orienteer.learning.hidden.factors import Factor, find_factors
from orienteer.learning.hidden.links import Traces, traces_of
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.settling import SettledGraph
from orienteer.learning.study import Study
from orienteer.statistics.features import Floats

LEAST_BY_DATA = log_odds(0.12)
"""The data count for no more than this against an expert who states a hidden cause."""
IDLE = log_odds(0.25)
"""For a link that adds nothing to the score beside the others, and so shows no signs of its own."""
FIXED_RELIEF = 2.0
"""In log odds. What nothing in the table affects was mostly set beforehand, or at random."""


def with_hidden_causes(study: Study, knowledge: Knowledge, finding: Finding) -> Finding:
    """The paper's method takes every cause to be in the table, so there only experts can state one."""
    # A hidden cause can be imitated either way round. Averaging may keep the extra arcs of both, one idle.
    idle = finding.dag & (finding.support <= 0) & ~knowledge.claimed
    graph, dag = finding.graph.copy(), finding.dag & ~idle
    lean = replace(finding, dag=dag)
    links, believed = (graph.marks != NONE) | (graph.marks.T != NONE), knowledge.opinions.hidden
    # An expert who is often wrong about directions has still stated the link for certain.
    beliefs = np.where(knowledge.linked, believed.pooled({}), believed.pooled(finding.trust))
    odds = np.full(dag.shape, -np.inf)
    fixed = _fixed(knowledge)
    traces: dict[Pair, Traces] = {}
    factors: list[Factor] = []
    if finding.arc_prior is not None:
        examined = links & ~knowledge.defined & ~study.copies & ~study.copies.T
        examined[[*knowledge.naming.past, *knowledge.naming.context]] = False
        open_arcs = dag & examined
        traces = traces_of(study, lean, SettledGraph(dag, knowledge.permitted).marks, open_arcs)
        odds[idle & examined] = IDLE
        odds[open_arcs] = hidden_odds(lean, traces, study.rows)
        # A fixed or computed variable is no sign of a factor, nor is one that comes after the others.
        ordered = (knowledge.permitted != knowledge.permitted.T) | (
            knowledge.opinions.direction.pooled({}) != 0
        )
        factors = find_factors(
            study, finding.dag & examined, ~knowledge.defined.any(0) & ~fixed, ordered | (beliefs < 0)
        )
        for a, b in (link for factor in factors for link in factor.explained):
            odds[a, b] = MOST_IF_CLEAN
    odds = np.maximum(odds, odds.T)
    odds[fixed ^ fixed[:, None]] -= FIXED_RELIEF
    stated = (beliefs > 0) & ~knowledge.defined & ~knowledge.defined.T
    odds = np.where(stated, np.maximum(odds, LEAST_BY_DATA), odds) + beliefs
    drawn = links | _stated_outright(knowledge)
    hidden = np.zeros(dag.shape)
    hidden[drawn] = chance_of(odds[drawn])

    marked = set(pairs(np.triu(hidden > 0.5)))
    chances = None if finding.chances is None else finding.chances.copy()
    for (other, head), (tail, needless) in _imitations(traces, hidden, knowledge.claimed).items():
        graph.remove(other, head)
        marked.discard((min(other, head), max(other, head)))
        assert chances is not None
        chances[[other, head], [head, other]] *= 1 - needless
        # It is as a collider that the tail explains why the arc seemed needed.
        if graph.marks[other, tail] == LINE and graph.turn(other, tail, "data"):
            link = chances[other, tail] + chances[tail, other]
            chances[other, tail], chances[tail, other] = link * (1 + needless) / 2, link * (1 - needless) / 2
    for other, tail in pairs(idle) if chances is not None else ():
        if any(hidden[tail, head] > 0.5 and dag[other, head] for head in np.flatnonzero(dag[tail])):
            assert chances is not None
            graph.remove(other, tail)
            chances[[other, tail], [tail, other]] *= 0.5
    for a, b in marked:
        graph.remove(a, b)
        if chances is not None and not links[a, b]:
            chances[a, b] = chances[b, a] = 0.5
    marked -= {link for factor in factors for link in factor.explained if not knowledge.claimed[link]}
    return replace(
        finding,
        graph=graph,
        chances=chances,
        hidden=hidden,
        confounded=frozenset(marked),
        factors=tuple(factor.members for factor in factors),
    )


def _fixed(knowledge: Knowledge) -> Mask:
    fixed = np.zeros(len(knowledge.names), np.bool_)
    for ruling in knowledge.rulings:
        fixed[ruling.arcs[1]] |= ruling.origin.said == "fixed" and ruling.probability > 0.5
    return fixed


def _stated_outright(knowledge: Knowledge) -> Mask:
    """Like any statement with no doubt about `existence`, one of a hidden cause fixes its link."""
    stated = np.zeros_like(knowledge.linked)
    for claim in knowledge.claims:
        said = claim.origin
        certain = said.existence == 1 if said.source == "statement" else claim.hidden == 1
        stated[claim.pair] |= said.said == "hidden_cause" and certain
    return stated | stated.T


def _imitations(traces: dict[Pair, Traces], hidden: Floats, claimed: Mask) -> dict[Pair, tuple[int, float]]:
    """The arcs that the DAG needs only because it drew a hidden cause as an arc into the same head.

    Each comes with that arc's tail, and with the chance that it is needless.
    """
    found: dict[Pair, tuple[int, float]] = {}
    for arc in sorted(traces, key=lambda arc: -hidden[arc]):
        for other, odds in traces[arc].needless.items():
            chance = float(hidden[arc] * chance_of(np.array(odds)))
            marked_first = hidden[other, arc[1]] > hidden[arc]
            if arc not in found and chance > 0.5 and not claimed[other, arc[1]] and not marked_first:
                found.setdefault((other, arc[1]), (arc[0], chance))
    return found
