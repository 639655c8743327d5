"""Gives each link its chance of a hidden cause, marks the likely ones, and removes their imitations."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import starmap

import numpy as np

from orienteer.arrays import Floats, Mask
from orienteer.graphs.marks import LINE, NONE, Pair, link_of, pairs
from orienteer.learning.beliefs import chance_of, log_odds
from orienteer.learning.finding import Finding
from orienteer.learning.hidden.chances import MOST_IF_CLEAN, hidden_odds
from orienteer.learning.hidden.factors import Factor, find_factors, thicket
from orienteer.learning.hidden.links import Traces, traces_of
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.settling import SettledGraph
from orienteer.learning.study import Study

LEAST_BY_DATA = log_odds(0.12)
"""The data count for no more than this against an expert who states a hidden cause."""
IDLE = log_odds(0.25)
"""For a link that adds nothing to the score beside the others, and so shows no signs of its own."""
FIXED_RELIEF = 2.0
"""In log odds. What nothing in the table affects was mostly set beforehand, or at random."""


def with_hidden_causes(study: Study, knowledge: Knowledge, finding: Finding) -> Finding:
    """The paper's method takes every cause to be in the table, so there only experts can state one."""
    if finding.arc_prior is None and not knowledge.claims:
        return finding
    marks, believed, fixed = finding.graph.marks, knowledge.opinions.hidden, _fixed(knowledge)
    links, beliefs = (marks | marks.T) != NONE, believed.pooled(finding.trust)
    if (
        knowledge.claims
    ):  # an expert who is often wrong about directions has still stated the link for certain
        beliefs[knowledge.linked] = believed.pooled({})[knowledge.linked]
    # A hidden cause can be imitated either way round. Averaging may keep the extra arcs of both, one idle.
    idle = finding.dag & (finding.support <= 0) & ~knowledge.claimed
    lean = replace(finding, dag=finding.dag & ~idle)
    odds: dict[Pair, float] = {}
    traces: dict[Pair, Traces] = {}
    factors: list[Factor] = []
    if finding.arc_prior is not None:
        examined = _examined(study, knowledge, finding.dag & links)
        factors = _factors(study, knowledge, examined, fixed, beliefs)
        explained = [link for factor in factors for link in factor.explained]
        traces, odds = _by_data(study, knowledge, lean, examined & ~idle, explained)
        odds = dict.fromkeys(starmap(link_of, pairs(idle & examined)), IDLE) | odds
    hidden = _with_beliefs(odds, beliefs, knowledge, links, fixed)
    found = replace(finding, hidden=hidden, factors=tuple(factor.members for factor in factors))
    if not (marked := {link for link, chance in hidden.items() if chance > 0.5}):
        return found
    found = replace(
        found, graph=found.graph.copy(), chances=None if found.chances is None else found.chances.copy()
    )
    marked -= _remove_imitations(found, traces, lean.dag, pairs(idle), knowledge.claimed)
    for a, b in marked:
        found.graph.remove(a, b)
        if found.chances is not None and not links[a, b]:
            found.chances[a, b] = found.chances[b, a] = 0.5
    marked -= {link for factor in factors for link in factor.explained if not knowledge.claimed[link]}
    return replace(found, confounded=frozenset(marked))


def factors_in(study: Study, dag: Mask) -> list[Factor]:
    """The factors that a DAG imitates, given what was known before any question."""
    known = study.knowledge
    return _factors(
        study, known, _examined(study, known, dag), _fixed(known), known.opinions.hidden.pooled({})
    )


def _examined(study: Study, knowledge: Knowledge, arcs: Mask) -> Mask:
    """Those of the arcs that no formula, copy or passing of time accounts for."""
    examined = arcs & ~knowledge.defined
    for repeat, original in study.originals.items():
        examined[original, repeat] = examined[repeat, original] = False
    if uncaused := [*knowledge.naming.past, *knowledge.naming.context]:
        examined[uncaused] = False
    return examined


def _factors(study: Study, knowledge: Knowledge, dag: Mask, fixed: Mask, beliefs: Floats) -> list[Factor]:
    """A fixed or computed variable is no sign of a factor, nor is one that comes after the others."""
    if not len(thicket(dag | dag.T)):
        return []
    ordered = (knowledge.permitted != knowledge.permitted.T) | (knowledge.opinions.direction.pooled({}) != 0)
    return find_factors(study, dag, ~knowledge.defined.any(0) & ~fixed, ordered | (beliefs < 0))


def _by_data(
    study: Study, knowledge: Knowledge, finding: Finding, wanted: Mask, explained: list[Pair]
) -> tuple[dict[Pair, Traces], dict[Pair, float]]:
    """The traces at the wanted arcs, and each link's log odds of a hidden cause.

    The links that a factor has `explained` do not make the rest of the graph look crowded.
    """
    rest = finding
    if explained:
        rest, (a, b) = replace(finding, dag=finding.dag.copy()), np.array(explained).T
        rest.dag[a, b] = rest.dag[b, a] = False
        wanted = wanted & rest.dag.any(0)  # only an arc that is left can prove needless
    traces = traces_of(study, finding, SettledGraph(finding.dag, knowledge.permitted).marks, wanted)
    judged = {arc: found for arc, found in traces.items() if rest.dag[arc]} if explained else traces
    odds = zip(starmap(link_of, judged), hidden_odds(rest, judged, study.rows).tolist(), strict=True)
    return traces, dict(odds) | dict.fromkeys(explained, MOST_IF_CLEAN)


def _with_beliefs(
    odds: Mapping[Pair, float], beliefs: Floats, knowledge: Knowledge, links: Mask, fixed: Mask
) -> dict[Pair, float]:
    """The chance of a hidden cause at each link, from the data's `odds` and what the experts believe."""
    stated = {claim.pair for claim in knowledge.claims if links[claim.pair]} | _stated_outright(knowledge)
    listed = list({*odds, *(pair for pair in stated if beliefs[pair] > 0)})
    a, b = np.array(listed, np.int64).reshape(-1, 2).T
    by_data = np.array([odds.get(pair, -np.inf) for pair in listed]) - FIXED_RELIEF * (fixed[a] ^ fixed[b])
    if knowledge.claims:
        believed = (beliefs[a, b] > 0) & ~knowledge.defined[a, b] & ~knowledge.defined[b, a]
        by_data = np.where(believed, np.maximum(by_data, LEAST_BY_DATA), by_data) + beliefs[a, b]
    return dict(zip(listed, chance_of(by_data).tolist(), strict=True))


def _remove_imitations(
    found: Finding, traces: Mapping[Pair, Traces], dag: Mask, idle: Collection[Pair], claimed: Mask
) -> set[Pair]:
    """Change the finding's graph and chances in place, and give the links that were needless."""
    graph, chances, imitations = found.graph, found.chances, _imitations(traces, found, claimed)
    if chances is None:
        return set()
    for (other, head), (tail, needless) in imitations.items():
        graph.remove(other, head)
        chances[[other, head], [head, other]] *= 1 - needless
        # It is as a collider that the tail explains why the arc seemed needed.
        if graph.marks[other, tail] == LINE and graph.turn(other, tail, "data"):
            link = chances[other, tail] + chances[tail, other]
            chances[other, tail], chances[tail, other] = link * (1 + needless) / 2, link * (1 - needless) / 2
    for other, tail in idle:
        if any(
            found.hidden_chance(tail, head) > 0.5 for head in np.flatnonzero(dag[tail] & dag[other]).tolist()
        ):
            graph.remove(other, tail)
            chances[[other, tail], [tail, other]] *= 0.5
    return set(starmap(link_of, imitations))


def _fixed(knowledge: Knowledge) -> Mask:
    fixed = np.zeros(len(knowledge.names), np.bool_)
    for ruling in knowledge.rulings:
        if ruling.origin.said == "fixed" and ruling.probability > 0.5:
            fixed[ruling.arcs[1]] = True
    return fixed


def _stated_outright(knowledge: Knowledge) -> set[Pair]:
    """Like any statement with no doubt about `existence`, one of a hidden cause fixes its link."""
    return {
        claim.pair
        for claim in knowledge.claims
        if claim.origin.said == "hidden_cause"
        and (claim.origin.existence if claim.origin.source == "statement" else claim.hidden) == 1
    }


def _imitations(
    traces: Mapping[Pair, Traces], finding: Finding, claimed: Mask
) -> dict[Pair, tuple[int, float]]:
    """The arcs that the DAG needs only because it drew a hidden cause as an arc into the same head.

    Each comes with that arc's tail, and with the chance that it is needless.
    """
    found: dict[Pair, tuple[int, float]] = {}
    hidden = {arc: chance for arc in traces if (chance := finding.hidden_chance(*arc)) > 0.5}
    for arc in sorted(hidden, key=lambda arc: -hidden[arc]):
        for other, odds in traces[arc].needless.items():
            chance = float(hidden[arc] * chance_of(np.array(odds)))
            marked_first = finding.hidden_chance(other, arc[1]) > hidden[arc]
            if arc not in found and chance > 0.5 and not claimed[other, arc[1]] and not marked_first:
                found.setdefault((other, arc[1]), (arc[0], chance))
    return found
