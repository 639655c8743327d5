"""Checks a graph against its table: where it has no link, is any dependence left?

Each variable is regressed on its causes. If the graph is right, what is left of two variables that it does
not link is uncorrelated. That is tested as in Shah and Peters (2020), which suits any kind of column and
stays valid if one of the two regressions misfits. It shares nothing with the scores that chose the graph.
"""

from statistics import NormalDist

import numpy as np

from orienteer.arrays import Integers, Mask, Nodes, Singles
from orienteer.graphs.graph import reachable
from orienteer.graphs.marks import NONE, ends_of
from orienteer.graphs.result import Check, Leftover
from orienteer.learning.finding import Finding
from orienteer.learning.study import Study
from orienteer.learning.wording import ends
from orienteer.statistics.residuals import residuals_of

MOST_ROWS = 3000
FEWEST_ROWS = 30
FALSE_ALARMS = 0.05
"""The chance that a right graph fails on some pair."""
SLIGHT = 0.1
"""A smaller correlation is not counted, however many rows show it."""
WORST = 5
BLOCK = 1024
"""Residuals are correlated this many at a time, which bounds the memory."""


def check_of(study: Study, finding: Finding, dag: Mask) -> Check:
    """`dag` is the finding's graph with all its edges directed."""
    naming, tested = study.knowledge.naming, _implied_independent(study, finding)
    count, stride = int(np.count_nonzero(tested)) // 2, -(-study.rows // MOST_ROWS)
    rows = -(-study.rows // stride)
    if not count or rows < FEWEST_ROWS:
        why = f"With under {FEWEST_ROWS} rows" if count else "Since it leaves no pair unlinked"
        text = f"{why}, the graph cannot be checked against the table."
        return {"pairs": 0, "failed": 0, "detectable": None, "worst": [], "text": text}

    residuals, widths = residuals_of(study.columns, dag, stride)
    critical = -NormalDist().inv_cdf(FALSE_ALARMS / (np.einsum("ab,b->a", tested, widths) @ widths))
    detectable = min(max(SLIGHT, critical / rows**0.5), 1.0)
    failed, sizes = _failures(residuals, widths, tested, detectable, critical)
    worst: list[Leftover] = []
    for cell, size in zip(failed[:WORST].tolist(), sizes[:WORST].tolist(), strict=True):
        a, b = divmod(cell, len(dag))
        a, b = (b, a) if b in naming.past else (a, b)
        lag = naming.variable(a)[1]
        worst.append({**ends(naming, a, b), "lag": lag, "correlation": round(min(size, 1.0), 2)})
    detectable = round(detectable, 2)
    text = _sentence(count, len(failed), detectable, worst)
    return {"pairs": count, "failed": len(failed), "detectable": detectable, "worst": worst, "text": text}


def _failures(
    residuals: Singles, widths: Integers, tested: Mask, detectable: float, critical: float
) -> tuple[Nodes, Singles]:
    """The pairs that fail, as places in a flattened matrix, and their correlations. The worst comes first."""
    owner, cells, sizes = np.arange(len(widths)).repeat(widths), [], []
    for start in range(0, len(residuals), BLOCK):
        block, rest = residuals[start : start + BLOCK], residuals[start:]
        correlations = np.abs(block @ rest.T)
        first, second = ends_of(correlations >= detectable)
        a, b = owner[start + first], owner[start + second]
        if not (suspect := tested[a, b] & (a < b)).any():
            continue
        first, second, cell = first[suspect], second[suspect], (a * len(widths) + b)[suspect]
        (ones, one), (others, other) = (np.unique(side, return_inverse=True) for side in (first, second))
        errors = np.sqrt((block[ones] ** 2 @ (rest[others] ** 2).T)[one, other])
        clear = correlations[first, second] > critical * errors
        cells.append(cell[clear])
        sizes.append(correlations[first, second][clear])
    if not cells:
        return owner[:0], residuals[0, :0]
    cell, size = np.concatenate(cells), np.concatenate(sizes)
    order = (-size).argsort(kind="stable")
    largest = order[np.sort(np.unique(cell[order], return_index=True)[1])]
    return cell[largest], size[largest]


def _sentence(count: int, failed: int, detectable: float, worst: list[Leftover]) -> str:
    if not failed:
        which = "the one pair" if count == 1 else f"all {count:,} pairs"
        return (
            f"The table bears out {which} that the graph leaves unlinked: "
            f"given their causes, no correlation of {detectable:g} or more is left."
        )
    first = worst[0]
    return (
        f"Of the {count:,} pairs that the graph leaves unlinked, {failed:,} {'is' if failed == 1 else 'are'} "
        f"still correlated given their causes, so a link or a hidden cause may be missing. "
        f"The worst is {first['from']} and {first['to']}, at {first['correlation']:g}."
    )


def _implied_independent(study: Study, finding: Finding) -> Mask:
    """The unlinked pairs, less those that hidden causes join, by way of any variables."""
    naming, marks = study.knowledge.naming, finding.graph.marks
    usable = study.varies.copy()
    usable[[*naming.context, *study.originals, *(each.outcome for each in study.knowledge.definitions)]] = (
        False
    )
    if study.between:  # a trait is repeated on each of its unit's rows, which are no evidence about it
        usable &= ~np.isin(study.names, study.recipe.traits)
    tested = ((marks | marks.T) == NONE) & usable & usable[:, None]
    tested.flat[:: len(tested) + 1] = False
    if past := list(naming.past):
        tested[np.ix_(past, past)] = False
    sharing: dict[int, set[int]] = {}
    for first, *others in (*finding.confounded, *finding.factors):
        sharing.setdefault(first, set()).update(others)
        for member in others:
            sharing.setdefault(member, set()).add(first)
    left = set(sharing)
    while left:
        joined = list(reachable([left.pop()], sharing))
        tested[np.ix_(joined, joined)] = False
        left.difference_update(joined)
    return tested
