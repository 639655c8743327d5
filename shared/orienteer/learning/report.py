"""Puts a finding into the user's terms: named edges, their evidence, and what became of the knowledge."""

import math

from orienteer.graphs.marks import DEFINITIVE, LINE, NONE, Pair, ends_of, link_of, pairs
from orienteer.graphs.result import Confidence, EdgeRecord, LikelyMissing, Orienter, Result
from orienteer.learning.beliefs import log_odds
from orienteer.learning.check import check_of
from orienteer.learning.fates import disagreements, fates, reasons
from orienteer.learning.finding import Finding
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.study import Study
from orienteer.learning.wording import ends
from orienteer.statistics.strength import link_strengths

LIKELY_MISSING = 0.1
"""The least chance of a link for a pair without an edge to be listed."""
SURE_LINK = 0.995
"""Past this, sampling cannot tell one chance of a link from another."""


def report(study: Study, knowledge: Knowledge, finding: Finding, timings: dict[str, float]) -> Result:
    naming, names, told = knowledge.naming, study.names, fates(knowledge, finding)
    dag, present = finding.graph.a_dag(knowledge.precedes), set(naming.present)
    arcs = pairs(dag)
    ranked = [column.name for column in study.columns if column.kind == "numeric" and not finding.model.exact]
    recipe = study.recipe.with_scales(dict.fromkeys(ranked, "ranks")) if ranked else study.recipe
    return Result(
        method=study.options.method,
        variables=[names[at] for at in naming.present],
        edges=_edges(study, knowledge, finding, arcs),
        dag=[[names[cause], names[effect]] for cause, effect in arcs if cause in present],
        hidden_factors=[{"variables": [names[at] for at in factor]} for factor in finding.factors],
        likely_missing=_likely_missing(knowledge, finding),
        check=check_of(study, finding, dag),
        families={
            names[at]: family for at, family in enumerate(finding.families) if family and at in present
        },
        claims=told.claims,
        conflicts=told.conflicts,
        disagreements=disagreements(knowledge, finding),
        experts=finding.experts,
        tiers=_tiers(knowledge, finding),
        fixed=_fixed(knowledge, finding),
        binned={each.name: list(each.cuts) for each in study.recipe.variables if each.cuts},
        max_depth=study.options.max_depth if study.options.method == "paper" else None,
        warnings=list(study.warnings),
        timings=timings,
        recipe_json=recipe.to_dict(),
    )


def _edges(study: Study, knowledge: Knowledge, finding: Finding, arcs: list[Pair]) -> list[EdgeRecord]:
    naming, graph, why = knowledge.naming, finding.graph, reasons(knowledge, finding)
    links, marks = [*arcs, *sorted(finding.confounded)], graph.marks
    formulas = {
        (cause, outcome): derivation
        for derivation, inputs, outcome in knowledge.definitions
        for cause in inputs
    }
    edges: dict[Pair, EdgeRecord] = {}
    for link, (sign, size) in zip(links, link_strengths(study.columns, links), strict=True):
        mark = marks.item(link)
        a, b = link if mark != LINE else link_of(*link)
        if a in naming.context:
            continue
        (name, lag), confidence = naming.variable(a), _confidence(finding, a, b)
        by: Orienter | None = "definition" if (a, b) in formulas else graph.oriented_by(a, b)
        if confidence and by == "definition" and not knowledge.certainty.banned[b, a]:
            confidence["direction"] = round(formulas[a, b].chance, 3)
        edges[a, b] = {
            "from": name,
            "to": naming.variable(b)[0],
            "directed": mark == DEFINITIVE,
            "hidden_cause": link in finding.confounded,
            "lag": lag,
            "oriented_by": "time" if lag or (by and naming.comes_first(a, b)) else by,
            "reason": None if lag else why.get((a, b)),
            "support": round(_support(knowledge, finding, a, b), 2) + 0.0,
            "confidence": confidence,
            "sign": sign,
            "strength": size,
        }
    return [edges[link] for link in sorted(edges)]


def _support(knowledge: Knowledge, finding: Finding, a: int, b: int) -> float:
    """What the score loses without the link, once the rest of the graph has adapted.

    The arc's own gain overstates that where another arc could stand in for it, and understates it where it
    has a stand-in beside it already. The sampled graphs have tried those, so their odds of the link decide.
    """
    gain = finding.support_of(a, b)
    if finding.chances is None or finding.arc_prior is None or knowledge.claimed[a, b]:
        return gain if math.isfinite(gain) else 0.0
    existence = finding.chances.item(a, b) + finding.chances.item(b, a)
    sampled = max(log_odds(min(existence, SURE_LINK)) - finding.arc_prior, 0.0)
    return max(gain, sampled) if existence > SURE_LINK else sampled


def _confidence(finding: Finding, cause: int, effect: int) -> Confidence | None:
    if finding.chances is None:
        return None
    along, against = finding.chances.item(cause, effect), finding.chances.item(effect, cause)
    return {
        "existence": round(min(along + against, 1.0), 3),
        "hidden": round(finding.hidden_chance(cause, effect), 3),
        "direction": round(along / (along + against), 3) if along + against else 0.5,
    }


def _likely_missing(knowledge: Knowledge, finding: Finding) -> list[LikelyMissing]:
    naming, marks, chances = knowledge.naming, finding.graph.marks, finding.chances
    if chances is None:
        return []
    causes, effects = ends_of(chances >= LIKELY_MISSING / 2)
    along, against = chances[causes, effects], chances[effects, causes]
    likelier = (along > against) | ((along == against) & (causes < effects))
    unlinked = (marks[causes, effects] | marks[effects, causes]) == NONE
    listed = likelier & unlinked & (along + against >= LIKELY_MISSING)
    missing: list[LikelyMissing] = []
    for a, b in sorted(zip(causes[listed].tolist(), effects[listed].tolist(), strict=True), key=sorted):
        confidence = _confidence(finding, a, b)
        if confidence and a not in naming.context and not finding.shares_hidden_cause(a, b):
            missing.append({**ends(naming, a, b), "lag": naming.variable(a)[1], "confidence": confidence})
    return sorted(missing, key=lambda pair: -pair["confidence"]["existence"])


def _held(
    knowledge: Knowledge, finding: Finding, said: str
) -> list[tuple[float, tuple[tuple[str, ...], ...]]]:
    """The belief in each order or fixed set that no arrow breaks, and its groups of variables."""
    if all(stated.said != said for stated in knowledge.stated):
        return []
    naming, arcs, held = knowledge.naming, finding.graph.marks == DEFINITIVE, []
    broken = {ruling.origin for ruling in knowledge.rulings if arcs[ruling.arcs].any()}
    for stated in knowledge.stated:
        if stated.said == said and stated.probability >= 0.75 and stated not in broken:
            seen, groups = set[int | None]([None]), []
            for group in stated.groups or [stated.variables]:
                numbers = [at for at in dict.fromkeys(map(naming.number, group)) if at not in seen]
                groups.append(tuple(naming.names[at] for at in numbers if at is not None))
                seen.update(numbers)
            held.append((stated.probability, tuple(filter(None, groups))))
    return held


def _tiers(knowledge: Knowledge, finding: Finding) -> list[list[str]]:
    """The surest order that held and, of those, the one with most variables."""
    orders = _held(knowledge, finding, "order")
    _, groups = max(orders, key=lambda order: (order[0], sum(map(len, order[1]))), default=(0, ()))
    return [list(group) for group in groups]


def _fixed(knowledge: Knowledge, finding: Finding) -> list[str]:
    return sorted(
        {name for _, groups in _held(knowledge, finding, "fixed") for group in groups for name in group}
    )
