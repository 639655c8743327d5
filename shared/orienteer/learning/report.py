"""Puts a finding into the user's terms: named edges, confidence, and what was overruled."""

import numpy as np

from orienteer.graphs.equivalence import extend
from orienteer.graphs.marks import DEFINITIVE, LINE, NONE, pairs
from orienteer.graphs.result import Confidence, Conflict, EdgeRecord, Ends, LikelyMissing, Result
from orienteer.learning.finding import Finding
from orienteer.learning.knowledge import Claim, Knowledge
from orienteer.learning.study import Study
from orienteer.statistics.features import Floats

LIKELY_MISSING = 0.1
"""The least chance of a link for a pair without an edge to be listed."""


def report(study: Study, knowledge: Knowledge, finding: Finding, timings: dict[str, float]) -> Result:
    names, marks, chances = study.names, finding.graph.marks, finding.chances
    dag = marks.copy()
    extend(dag, DEFINITIVE)

    def ends(cause: int, effect: int) -> Ends:
        return {"from": names[cause], "to": names[effect]}

    edges: list[EdgeRecord] = [
        {
            **ends(a, b),
            "directed": bool(marks[a, b] == DEFINITIVE),
            "hidden_cause": False,
            "lag": 0,
            "oriented_by": finding.graph.oriented_by(a, b),
            "support": round(float(finding.support[(a, b) if finding.dag[a, b] else (b, a)]), 2) + 0.0,
            "confidence": None if chances is None else _confidence(chances, a, b),
        }
        for a, b in pairs(marks != NONE)
        if a < b or marks[a, b] != LINE
    ]
    missing: list[LikelyMissing] = []
    if chances is not None:
        for a, b in pairs(np.triu((chances + chances.T >= LIKELY_MISSING) & (marks + marks.T == NONE))):
            arc = (a, b) if chances[a, b] >= chances[b, a] else (b, a)
            missing.append({**ends(*arc), "lag": 0, "confidence": _confidence(chances, *arc)})
    conflicts: list[Conflict] = [
        {**ends(claim.cause, claim.effect), "source": claim.source, "expert": claim.expert, "reason": reason}
        for claim in knowledge.claims
        if (reason := _why_overruled(claim, knowledge, finding))
    ]
    for arc, reason in finding.overruled_data:
        conflicts.append({**ends(*arc), "source": "data", "expert": None, "reason": reason})
    return Result(
        method=study.options.method,
        variables=list(names),
        edges=edges,
        dag=[[names[cause], names[effect]] for cause, effect in pairs(dag != NONE)],
        likely_missing=sorted(missing, key=lambda pair: -pair["confidence"]["existence"]),
        conflicts=conflicts,
        experts=finding.experts,
        binned={column.name: list(column.cuts) for column in study.columns if column.cuts},
        max_depth=study.options.max_depth if study.options.method == "paper" else None,
        warnings=list(study.warnings),
        timings=timings,
    )


def _confidence(chances: Floats, cause: int, effect: int) -> Confidence:
    along, against = float(chances[cause, effect]), float(chances[effect, cause])
    direction = along / (along + against) if along + against else 0.5
    return {"existence": round(min(along + against, 1.0), 3), "hidden": 0.0, "direction": round(direction, 3)}


def _why_overruled(claim: Claim, knowledge: Knowledge, finding: Finding) -> str | None:
    cause, effect, marks = claim.cause, claim.effect, finding.graph.marks
    if marks[cause, effect] == marks[effect, cause] == NONE:
        if claim.existence <= 0.5:
            return None
        if not knowledge.allowed[cause, effect]:
            return f"It is ruled out: {knowledge.why_banned(cause, effect)}."
        if _contested(claim, knowledge):
            return "The data and other claims about this pair do not support a direct link."
        return "The data do not support a direct link."
    if claim.existence < 0.5:
        return (
            "They are stated to be linked."
            if knowledge.linked[cause, effect]
            else "The data show a direct link."
        )
    if claim.probability == 0.5 or marks[effect, cause] != DEFINITIVE:
        return None
    if not knowledge.allowed[cause, effect]:
        return f"It is ruled out: {knowledge.why_banned(cause, effect)}."
    by = finding.graph.oriented_by(effect, cause)
    if by == "data":
        return "The data point the other way."
    if by == "expert":
        return "A claim with more weight points the other way."
    return (
        "Given the arcs around it, this direction would make a cycle or a collider that the data do not show."
    )


def _contested(claim: Claim, knowledge: Knowledge) -> bool:
    return any(other.pair == claim.pair and other.existence < 0.5 for other in knowledge.claims)
