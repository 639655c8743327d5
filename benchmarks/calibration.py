"""How often edges and likely missing edges are right, by the confidence they were given."""

from itertools import pairwise

import numpy as np

from benchmarks.harness import markdown_table
from benchmarks.networks import SIX
from benchmarks.scoring import public, trials_of
from orienteer.learning import learn

BANDS = (0, 0.3, 0.5, 0.7, 0.9, 0.99, 1.001)


def run(quick: bool) -> str:
    trials = [trial for name in SIX[: 1 if quick else None] for trial in trials_of(public(name, 1000), quick)]
    columns = {}
    for resamples in (0, 20):
        existence, direction = [], []
        for frame, truth, said in trials:
            result = learn(frame, {"statements": said}, resamples=resamples)
            stated = {frozenset((s["from"], s["to"])) for s in said}
            for edge in result.edges + result.likely_missing:
                arc = edge["from"], edge["to"]
                linked = arc in truth or arc[::-1] in truth
                if frozenset(arc) not in stated:
                    existence.append((edge["confidence"]["existence"], linked))
                if linked:
                    direction.append((edge["confidence"]["direction"], arc in truth))
        columns[f"existence, {resamples} resamples"] = _bands(np.array(existence))
        columns[f"direction, {resamples} resamples"] = _bands(np.array(direction))
    labels = [f"{low} to {min(high, 1)}" for low, high in pairwise(BANDS)] + ["mean gap"]
    return markdown_table(["stated chance", *columns], zip(labels, *columns.values(), strict=True))


def _bands(claims: np.ndarray) -> list[str]:
    """The share that is right in each band, with the count, and then the expected calibration error."""
    bands = [claims[(low <= claims[:, 0]) & (claims[:, 0] < high)] for low, high in pairwise(BANDS)]
    gap = sum(abs(np.subtract(*band.sum(0))) for band in bands) / len(claims)
    return [f"{band[:, 1].mean():.2f} ({len(band)})" if len(band) else "" for band in bands] + [f"{gap:.3f}"]
