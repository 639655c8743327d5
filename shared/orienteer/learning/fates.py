"""Says what became of each thing that was stated, and where experts disagree."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from orienteer.graphs.marks import DEFINITIVE, NONE, Pair, pairs
from orienteer.graphs.result import ClaimRecord, Conflict, Disagreement, Outcome
from orienteer.learning.claims import Claim, Ruling
from orienteer.learning.finding import Finding
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.stated import Stated
from orienteer.learning.wording import author, ends, in_words, names_of

STRONG_DOUBT = 0.25
"""A statement that gives a link more of a chance than this is not overruled when the link is drawn."""


@dataclass(frozen=True)
class Fates:
    claims: list[ClaimRecord]
    conflicts: list[Conflict]


def fates(knowledge: Knowledge, finding: Finding) -> Fates:
    found = Fates([], [])
    claims = {id(claim.origin): claim for claim in knowledge.claims}
    rulings = {id(ruling.origin): ruling for ruling in knowledge.rulings}
    doubted = {claim.pair for claim in knowledge.claims if claim.existence < 0.5}

    def conflict(arc: Pair, source: str, expert: str | None, said: str, reason: str) -> None:
        named = ends(knowledge.naming, *arc)
        found.conflicts.append({**named, "source": source, "expert": expert, "said": said, "reason": reason})

    for stated in knowledge.stated:
        if claim := claims.get(id(stated)):
            outcome, text = _of_claim(claim, knowledge, finding, claim.pair in doubted)
            if outcome == "overruled":
                said = "unrelated" if claim.existence < 0.5 else stated.said
                conflict((claim.cause, claim.effect), stated.source, stated.expert, said, text)
        elif ruling := rulings.get(id(stated)):
            outcome, text, against = _of_ruling(ruling, knowledge, finding)
            for cause, effect in against:
                arc = (cause, effect) if stated.said == "ban" else (effect, cause)
                reason = _why_directed(cause, effect, knowledge, finding)
                conflict(arc, stated.source, stated.expert, stated.said, reason)
        else:
            outcome, text = _of_unused(stated, knowledge)
        found.claims.append(
            {
                "kind": stated.source,
                "variables": list(stated.variables),
                "probability": stated.probability,
                "expert": stated.expert,
                "said": in_words(stated),
                "outcome": outcome,
                "text": text,
            }
        )
    for arc, reason in finding.overruled_data:
        conflict(arc, "data", None, "direction", reason)
    return found


def disagreements(knowledge: Knowledge, finding: Finding) -> list[Disagreement]:
    """The pairs, claimed or linked, on which two experts take opposite sides."""
    opinions, marks, found = knowledge.opinions, finding.graph.marks, dict[Pair, Disagreement]()
    if len(opinions.direction.experts) < 2:
        return []
    shown = (knowledge.claimed | (marks != NONE) | (marks.T != NONE)).ravel()
    for views, yes, no in (
        (opinions.direction, "{a} causes {b}", "{b} causes {a}"),
        (opinions.link, "they are directly linked", "they are not"),
        (opinions.hidden, "a hidden cause drives both", "one causes the other"),
    ):
        rows = shown[views.cell] & (np.abs(views.odds) > 1e-9)
        sides: dict[int, tuple[list[str | None], list[str | None]]] = defaultdict(lambda: ([], []))
        for expert, cell, odds in zip(
            *(part[rows].tolist() for part in (views.expert, views.cell, views.odds)), strict=True
        ):
            sides[cell][odds < 0].append(views.experts[expert])
        for cell, (ayes, noes) in sides.items():
            a, b = divmod(cell, views.size)
            if ayes and noes and (a, b) not in found:
                pair = {"a": knowledge.names[a], "b": knowledge.names[b]}
                text = f"For {_some(ayes)}, {yes.format(**pair)}. For {_some(noes)}, {no.format(**pair)}."
                found[a, b] = {**ends(knowledge.naming, a, b), "sides": [ayes, noes], "text": text}
    return [found[pair] for pair in sorted(found)]


def _some(experts: list[str | None]) -> str:
    return names_of([name or "an unnamed expert" for name in experts])


def _of_claim(claim: Claim, knowledge: Knowledge, finding: Finding, doubted: bool) -> tuple[Outcome, str]:
    cause, effect, marks = claim.cause, claim.effect, finding.graph.marks
    if finding.shares_hidden_cause(cause, effect):
        if claim.hidden > 0.5 or claim.existence < 0.5:
            return "held", "Neither causes the other: a hidden cause drives both."
        if claim.hidden == 0.5:
            return "open", "They are linked, but most likely by a hidden cause."
        return "overruled", "More speaks for a hidden cause of both than for one causing the other."
    if marks[cause, effect] == marks[effect, cause] == NONE:
        if claim.existence < 0.5:
            return "held", "There is no direct link."
        if claim.existence == 0.5:
            return "unused", "The link was an even bet, and the data do not support it."
        if not knowledge.permitted[cause, effect] and claim.hidden <= 0.5:
            return "overruled", f"It is ruled out: {knowledge.why_banned(cause, effect)}."
        others = " and other claims about this pair" if doubted else ""
        return "overruled", f"The data{others} do not support a direct link."
    if claim.existence < 0.5 and (claim.origin.source == "answer" or claim.existence <= STRONG_DOUBT):
        stated = knowledge.linked[cause, effect] or finding.support_of(cause, effect) <= 0
        return "overruled", "They are stated to be linked." if stated else "The data show a direct link."
    if claim.hidden > 0.5:
        return "overruled", "More speaks for one causing the other than for a hidden cause of both."
    if claim.probability > 0.5 and marks[effect, cause] == DEFINITIVE:
        return "overruled", _why_directed(effect, cause, knowledge, finding)
    if claim.probability > 0.5 and marks[cause, effect] != DEFINITIVE:
        return "open", "The link is drawn, but all the evidence together does not settle its direction."
    if finding.support_of(cause, effect) <= 0:
        return "held", "It is drawn because it was stated. The data do not show it."
    if claim.existence < 0.5:
        return "held", "It was thought less likely than not, but the data show the link."
    return "held", "It is drawn, and the data show the link."


def _of_ruling(ruling: Ruling, knowledge: Knowledge, finding: Finding) -> tuple[Outcome, str, list[Pair]]:
    marks, (causes, effects) = finding.graph.marks, ruling.arcs
    if ruling.probability <= 0.5:
        return "unused", "A belief of a half or less carries no weight.", []
    broken = marks[causes, effects] == DEFINITIVE
    against = list(zip(causes[broken].tolist(), effects[broken].tolist(), strict=True))
    along = int((marks[effects, causes] == DEFINITIVE).sum())
    undecided = int(((marks[causes, effects] != NONE) & ~broken).sum())
    if against:
        arrows = names_of([f"{knowledge.names[a]} → {knowledge.names[b]}" for a, b in against])
        why = _why_directed(*against[0], knowledge, finding) if len(against) == 1 else ""
        return (
            "partly" if along else "overruled",
            f"The graph has {arrows} all the same. {why}".strip(),
            against,
        )
    if undecided:
        return (
            "open",
            f"No arrow goes against it, but it is not sure enough to direct {_links(undecided)}.",
            [],
        )
    if along:
        return "held", f"No arrow goes against it, and it bears on the direction of {_links(along)}.", []
    return "held", "No arrow goes against it, and no link that it could direct was found.", []


def _links(count: int) -> str:
    return "one link" if count == 1 else f"{count:,} links"


def _of_unused(stated: Stated, knowledge: Knowledge) -> tuple[Outcome, str]:
    if stated.said == "unknown":
        return "unused", "It is not asked again."
    if absent := [name for name in stated.variables if not knowledge.naming.lags(name)]:
        return "ignored", f"Nothing was learned from {names_of(absent)}."
    if stated.lag and knowledge.naming.number(stated.variables[0], stated.lag) is None:
        return "ignored", f"No links were looked for at a lag of {stated.lag}."
    if stated.said in ("fixed", "order"):
        return "unused", "It speaks against no arrow."
    return "ignored", "The two columns were merged into one variable."


def _why_directed(cause: int, effect: int, knowledge: Knowledge, finding: Finding) -> str:
    """Why the edge runs this way, for somebody who said otherwise."""
    if not knowledge.permitted[effect, cause]:
        return f"It is ruled out: {knowledge.why_banned(effect, cause)}."
    by = finding.graph.oriented_by(cause, effect)
    if by == "data":
        return "The data point the other way."
    if by == "expert":
        return "A claim with more weight points the other way."
    return (
        "Given the arcs around it, this direction would make a cycle or a collider that the data do not show."
    )


def reasons(knowledge: Knowledge, finding: Finding) -> dict[Pair, str]:
    """For each arc that knowledge directed, a sentence that names what did."""
    arcs, found = finding.graph.marks == DEFINITIVE, dict[Pair, Stated]()
    backing = [(claim.probability, claim.origin, [(claim.cause, claim.effect)]) for claim in knowledge.claims]
    for ruling in knowledge.rulings:
        causes, effects = (part[arcs[ruling.arcs[::-1]]].tolist() for part in ruling.arcs)
        backing.append((ruling.probability, ruling.origin, list(zip(effects, causes, strict=True))))
    for probability, stated, backed in sorted(backing, key=lambda each: each[0]):
        found |= dict.fromkeys(backed if probability > 0.5 else (), stated)
    said = {}
    for cause, effect in pairs(arcs):
        if finding.graph.oriented_by(cause, effect) != "expert":
            continue
        stated_by = found.get((cause, effect))
        if knowledge.naming.comes_first(cause, effect):
            said[cause, effect] = (
                f"{knowledge.names[cause]} is set before {knowledge.names[effect]} can change."
            )
        elif stated_by is None:
            said[cause, effect] = "The other way, a path would lead from a later tier to an earlier one."
        elif stated_by.said == "order":
            first, second = knowledge.names[cause], knowledge.names[effect]
            said[cause, effect] = f"{author(stated_by)}: {first} comes before {second}."
        elif stated_by.said == "fixed":
            said[cause, effect] = f"{author(stated_by)}: nothing else here affects {knowledge.names[cause]}."
        else:
            said[cause, effect] = f"{author(stated_by)}: {in_words(stated_by)}."
    for derivation, inputs, outcome in knowledge.definitions:
        said |= {
            (cause, outcome): f"{derivation.name} is computed: {derivation.formula}." for cause in inputs
        }
    return said
