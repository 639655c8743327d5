"""Checks a graph against its table: where it has no link, is any dependence left?

Each variable is regressed on its causes. If the graph is right, what is left of two variables that it does
not link is uncorrelated. That is tested as in Shah and Peters (2020), which suits any kind of column and
stays valid if one of the two regressions misfits. It shares nothing with the scores that chose the graph.
"""

from functools import cached_property
from itertools import combinations
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from orienteer.graphs.graph import reachable
from orienteer.graphs.marks import NONE, Mask, pairs
from orienteer.graphs.result import Check, Leftover
from orienteer.learning.finding import Finding
from orienteer.learning.study import Study
from orienteer.learning.wording import ends
from orienteer.tables import Column

Singles = NDArray[np.float32]

MOST_ROWS = 3000
FEWEST_ROWS = 30
MOST_STATES, MOST_STATES_OF_A_CAUSE = 4, 30
"""Of a category's states, only the commonest are told apart."""
MOST_PRODUCTS = 3
"""A variable's regression has the products of this many of its causes."""
FALSE_ALARMS = 0.05
"""The chance that a right graph fails on some pair."""
SLIGHT = 0.1
"""A smaller correlation is not counted, however many rows show it."""
WORST = 5

_KNOTS = np.array([0.002, 0.1, 0.3, 0.5, 0.7, 0.9, 0.998])
"""As quantiles. The outer two bound the values, so that one wild cell decides nothing."""


def check_of(study: Study, finding: Finding, dag: Mask) -> Check:
    """`dag` is the finding's graph with all its edges directed."""
    naming, tested = study.knowledge.naming, _implied_independent(study, finding)
    count, stride = int(tested.sum()) // 2, -(-study.rows // MOST_ROWS)
    rows = -(-study.rows // stride)
    if not count or rows < FEWEST_ROWS:
        why = f"With under {FEWEST_ROWS} rows" if count else "Since it leaves no pair unlinked"
        text = f"{why}, the graph cannot be checked against the table."
        return {"pairs": 0, "failed": 0, "detectable": None, "worst": [], "text": text}

    shapes = [_Shape(column, stride) for column in study.columns]
    causes: list[list[_Shape]] = [[] for _ in shapes]
    for cause, effect in pairs(dag):
        causes[effect].append(shapes[cause])
    left = [_residuals(own, given) for own, given in zip(shapes, causes, strict=True)]
    residuals, widths = np.concatenate(left), np.array([len(each) for each in left])
    critical = -NormalDist().inv_cdf(FALSE_ALARMS / (widths @ tested @ widths))
    detectable = min(max(SLIGHT, critical / rows**0.5), 1.0)
    correlations, owner = np.abs(residuals @ residuals.T), np.arange(len(left)).repeat(widths)
    first, second = np.divmod(np.flatnonzero(correlations >= detectable), len(residuals))
    largest: dict[tuple[int, int], float] = {}
    for at in np.flatnonzero(tested[owner[first], owner[second]] & (first < second)).tolist():
        products, pair = residuals[first[at]] * residuals[second[at]], (owner[first[at]], owner[second[at]])
        size = float(correlations[first[at], second[at]])
        if size > max(largest.get(pair, 0), critical * np.linalg.norm(products)):
            largest[pair] = size
    failed = sorted(largest, key=lambda pair: (-largest[pair], pair))
    worst: list[Leftover] = []
    for pair in failed[:WORST]:
        a, b = pair if pair[1] not in naming.past else pair[::-1]
        size = round(min(largest[pair], 1.0), 2)
        worst.append({**ends(naming, a, b), "lag": naming.variable(a)[1], "correlation": size})
    detectable = round(detectable, 2)
    text = _sentence(count, len(failed), detectable, worst)
    return {"pairs": count, "failed": len(failed), "detectable": detectable, "worst": worst, "text": text}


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
    usable = study.varies & ~study.copies.any(0) & ~study.knowledge.defined.any(0)
    usable[list(naming.context)] = False
    if study.between:  # a trait is repeated on each of its unit's rows, which are no evidence about it
        usable &= ~np.isin(study.names, study.recipe.traits)
    tested = (marks == NONE) & (marks.T == NONE) & usable & usable[:, None]
    np.fill_diagonal(tested, False)
    tested[np.ix_(list(naming.past), list(naming.past))] = False
    sharing: dict[int, set[int]] = {}
    for group in (*finding.confounded, *finding.factors):
        for member in group:
            sharing.setdefault(member, set()).update(group)
    for member in sharing:
        tested[member, list(reachable([member], sharing))] = False
    return tested


class _Shape:
    """A column's cells in the forms that the check reads."""

    def __init__(self, column: Column, stride: int) -> None:
        self.cells, self.states = column.values[::stride], len(column.states)

    @cached_property
    def common(self) -> NDArray[np.intp]:
        """The states, commonest first, less the one that the others imply."""
        if self.states <= MOST_STATES + 1:
            return np.arange(max(self.states - 1, 1))
        return np.argsort(-np.bincount(self.cells, minlength=self.states), kind="stable")[:-1]

    @cached_property
    def own(self) -> Singles:
        """What is correlated with the other variables."""
        return self.curves[: MOST_STATES if self.states else 1]

    @cached_property
    def curves(self) -> Singles:
        """What stands for it as a cause: indicators, or a number within bounds and a bend at each knot."""
        if self.states:
            return (self.cells == self.common[:MOST_STATES_OF_A_CAUSE, None]).astype(np.float32)
        low, *knots, high = np.sort(self.cells)[(_KNOTS * len(self.cells)).astype(int)]
        tame = self.cells.clip(low, high)
        bends = np.maximum(tame - np.unique(knots)[:, None], 0)
        return (np.concatenate([tame[None] - tame.mean(), bends]) / (tame.std() or 1.0)).astype(np.float32)


def _residuals(own: _Shape, causes: list[_Shape]) -> Singles:
    """What the causes leave of each of a variable's own rows, at unit length."""
    rows = len(own.cells)
    cell, cells, terms = np.zeros(rows, np.intp), 1, []
    for cause in causes:
        if cause.states and cells * cause.states <= rows / 10:
            cell, cells = cell * cause.states + cause.cells, cells * cause.states
        else:
            terms.append(cause.curves)
    if own.states and not terms:
        return _left_by_table(own, cell * own.states + own.cells, cells)
    for first, second in combinations(causes[:MOST_PRODUCTS], 2) if terms else ():
        terms.append((first.own[:, None] * second.own).reshape(-1, rows))
    both = np.concatenate([own.own, *terms])[: len(own.own) + rows // 5]
    sizes = np.maximum(np.bincount(cell, minlength=cells), 1)
    means = np.array([np.bincount(cell, row, cells) / sizes for row in both], np.float32)
    left, design = np.split(both - means.take(cell, axis=1), [len(own.own)])
    if len(design):
        wide = design.astype(np.float64)
        slopes = np.linalg.solve(wide @ wide.T + 1e-6 * rows * np.eye(len(wide)), wide @ left.T)
        left = left - (slopes.T @ wide).astype(np.float32)
    return left * _to_unit_length((left * left).sum(1), rows)[:, None]


def _left_by_table(own: _Shape, joint: NDArray[np.intp], cells: int) -> Singles:
    """The same for a category whose causes are categories, with the work done once for each cell."""
    counts = np.bincount(joint, minlength=cells * own.states).reshape(cells, own.states)
    shown = own.common[:MOST_STATES]
    shares = counts.T[shown] / np.maximum(counts.sum(1), 1)
    left = ((np.arange(own.states) == shown[:, None, None]) - shares[:, :, None]).reshape(len(shown), -1)
    left *= _to_unit_length(left**2 @ counts.ravel(), len(joint))[:, None]
    return left.astype(np.float32).take(joint, axis=1)


def _to_unit_length(squares: NDArray[np.floating], rows: int) -> Singles:
    """The factors. What is left of a variable that its causes all but determine is rounding error."""
    return ((squares > 1e-4 * rows) / np.sqrt(squares + 1e-12)).astype(np.float32)
