"""How far to trust each expert, from how well their statements agree with the data and with the other
experts."""

import math
from collections import defaultdict
from statistics import fmean

from orienteer.graphs.marks import DEFINITIVE, Marks
from orienteer.graphs.result import ExpertRecord
from orienteer.learning.beliefs import log_odds
from orienteer.learning.knowledge import Claim, Knowledge
from orienteer.statistics.features import Floats

SELF_ASSESSMENT = 10.0
"""An expert's own stated confidence counts as much as this many checked statements."""
ORIENTED_BY_DATA = log_odds(0.95)
"""The most that the data count for in checking one statement, since a learned graph has errors too."""
ROUNDS = 20


def weigh_experts(
    knowledge: Knowledge, by_data: Marks, link_odds: Floats
) -> tuple[dict[str | None, float], list[ExpertRecord]]:
    """Each expert's trust, and a line about them for the result.

    `by_data` is directed only where data or certain knowledge decide. `link_odds` has the data's log odds of
    a link. Reliability is found by expectation-maximisation: how often the expert is right, given all the
    evidence.
    """
    statements: dict[str | None, list[Claim]] = defaultdict(list)
    about: dict[tuple[int, int], list[Claim]] = defaultdict(list)
    for claim in knowledge.claims:
        about[claim.pair].append(claim)
        if claim.source == "statement":
            statements[claim.expert].append(claim)
    trust = dict.fromkeys(statements, 1.0)
    claimed = {
        expert: [sure for claim in own for sure in _assertions(claim).values()]
        for expert, own in statements.items()
    }
    reliability = {expert: fmean(sure or [1.0]) for expert, sure in claimed.items()}

    def evidence(claim: Claim, aspect: str) -> float:
        """The log odds that the claim is right about this, from everything but its own expert."""
        a, b = claim.cause, claim.effect
        others = [c for c in about[claim.pair] if c.source == "answer" or c.expert != claim.expert]
        if aspect == "existence":
            odds = max(-ORIENTED_BY_DATA, min(ORIENTED_BY_DATA, max(link_odds[a, b], link_odds[b, a])))
            odds += sum(trust.get(c.expert, 1.0) * log_odds(c.existence) for c in others)
            return odds if claim.existence > 0.5 else -odds
        odds = ORIENTED_BY_DATA * (int(by_data[a, b] == DEFINITIVE) - int(by_data[b, a] == DEFINITIVE))
        return odds + sum(
            trust.get(c.expert, 1.0) * log_odds(c.probability) * (1 if c.cause == a else -1) for c in others
        )

    for _ in range(ROUNDS if len(statements) > 1 else 1):
        for expert, own in statements.items():
            if claimed[expert]:
                checks = [evidence(claim, aspect) for claim in own for aspect in _assertions(claim)]
                stated = fmean(claimed[expert])
                reliability[expert] = _reliability(stated, checks)
                trust[expert] = min(1.0, max(0.0, log_odds(reliability[expert]) / log_odds(stated)))
    lines: list[ExpertRecord] = [
        {"name": expert, "statements": len(statements[expert]), "reliability": round(reliability[expert], 3)}
        for expert in sorted(statements, key=lambda name: name or "")
    ]
    return trust, lines


def _assertions(claim: Claim) -> dict[str, float]:
    """How sure the claim is of each thing that it could be shown wrong about."""
    sure = {"direction": claim.probability, "existence": max(claim.existence, 1 - claim.existence)}
    return {aspect: belief for aspect, belief in sure.items() if 0.501 < belief < 1}


def _reliability(stated: float, checks: list[float]) -> float:
    ratios = [math.exp(max(-30.0, min(30.0, odds))) for odds in checks if odds]
    reliability = stated
    for _ in range(ROUNDS):
        right = sum(reliability * ratio / (reliability * ratio + 1 - reliability) for ratio in ratios)
        reliability = (SELF_ASSESSMENT * stated + right) / (SELF_ASSESSMENT + len(ratios))
    return reliability
