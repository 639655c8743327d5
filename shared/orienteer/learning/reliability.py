"""How far to trust each expert, from how often the data and the other experts bear them out."""

from collections import Counter

import numpy as np

from orienteer.arrays import Floats, Mask, Nodes
from orienteer.graphs.result import ExpertRecord
from orienteer.learning.beliefs import CERTAIN, chance_of, log_odds
from orienteer.learning.knowledge import Knowledge

SELF_ASSESSMENT = 10.0
"""An expert's own stated confidence counts as much as this many checked claims."""
RELIABLE = log_odds(0.85)
"""The data check a claim only where they are at least this sure themselves."""
MOST = log_odds(0.95)
"""The most that the data count for in checking one claim, since a learned graph has errors too."""
MOST_AGAINST_A_LINK = log_odds(0.75)
"""A true link may be too weak to show in the rows."""
ROUNDS = 30


def weigh_experts(
    knowledge: Knowledge, links: Mask, direction_odds: Floats, support: Floats
) -> tuple[dict[str | None, float], list[ExpertRecord]]:
    """Each expert's trust, and a line about them for the result.

    `direction_odds` has the data's own log odds of each arc against its reverse, and `support` what each
    arc adds to the score. An order is checked only on the pairs that are claimed or among the `links`.
    Reliability is found by expectation-maximisation: how often the expert is right, given all the evidence.
    """
    directions, linking = knowledge.opinions.direction, knowledge.opinions.link
    experts, size = directions.experts, directions.size
    if not experts:
        return {}, []

    # One row for each thing that an expert could be shown wrong about.
    expert = np.concatenate([directions.expert, linking.expert])
    cell = np.concatenate([directions.cell, size**2 + linking.cell])
    odds = np.concatenate([directions.odds, linking.odds])
    unsure = (np.abs(odds) > 0.004) & (np.abs(odds) < CERTAIN / 2)
    sureness = _mean_by(expert[unsure], chance_of(np.abs(odds[unsure])), len(experts))
    a, b = np.divmod(cell % size**2, size)
    checkable = links[a, b] | links[b, a] | knowledge.claimed[a, b]
    expert, cell, a, b = (part[checkable] for part in (expert, cell, a, b))
    odds, unsure = odds[checkable], unsure[checkable]
    forced = knowledge.permitted[a, b].astype(float) - knowledge.permitted[b, a]
    gains = np.maximum(support[a, b], support[b, a])
    of_direction = _counted(np.where(forced, forced * MOST, direction_odds[a, b]))
    of_link = np.where(np.isfinite(gains), _counted(gains), 0.0).clip(-MOST_AGAINST_A_LINK)
    from_data, topic = (
        np.where(cell < size**2, of_direction, of_link),
        np.unique(cell, return_inverse=True)[1],
    )

    reliability, trust = sureness, np.ones(len(experts))
    for _ in range(ROUNDS):
        counted = np.where(unsure, trust[expert], 1.0) * odds
        evidence = np.sign(odds) * (from_data + np.bincount(topic, counted)[topic] - counted)
        checks = unsure & (np.abs(evidence) > 1e-9)
        right = chance_of(_logit(reliability)[expert] + evidence)[checks]
        borne_out, checked = (np.bincount(expert[checks], each, len(experts)) for each in (right, None))
        reliability = (SELF_ASSESSMENT * sureness + borne_out) / (SELF_ASSESSMENT + checked)
        trust = (_logit(reliability) / _logit(sureness)).clip(0, 1)

    counts = Counter(
        (each.expert, each.source == "answer") for each in knowledge.stated if each.said != "unknown"
    )
    lines: list[ExpertRecord] = [
        {
            "name": name,
            "statements": counts[name, False],
            "answers": counts[name, True],
            "reliability": round(share, 3),
        }
        for name, share in zip(experts, reliability.tolist(), strict=True)
    ]
    return dict(zip(experts, trust.tolist(), strict=True)), lines


def _counted(odds: Floats) -> Floats:
    """The data's log odds, as far as they count in checking a claim."""
    return np.where(np.abs(odds) >= RELIABLE, odds.clip(-MOST, MOST), 0.0)


def _mean_by(expert: Nodes, values: Floats, count: int) -> Floats:
    """It is 1 for an expert who is certain of all that they say."""
    numbers = np.bincount(expert, minlength=count)
    return np.where(numbers, np.bincount(expert, values, count) / np.maximum(numbers, 1), 1.0)


def _logit(chances: Floats) -> Floats:
    return 2 * np.arctanh(2 * chances.clip(1e-9, 1 - 1e-9) - 1)
