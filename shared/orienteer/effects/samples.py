"""The rows and columns that an estimate rests on, once missing cells, units and time are allowed for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats, Mask
from orienteer.effects.bases import basis_of
from orienteer.effects.design import SEARCH_ROWS, Design, Sampling
from orienteer.effects.identification import Estimand, Node
from orienteer.effects.selection import search
from orienteer.effects.variables import Variables
from orienteer.errors import InputError
from orienteer.tables import Column
from orienteer.tables.names import listed
from orienteer.tables.rows.timeline import PERIOD_EFFECTS
from orienteer.tables.table import gaps

LEAST_ROWS = 10
MOST_SPARE = 150
_MOST_WEIGHT = 20
_FEW_UNITS = 20
_FEW_PERIODS = 30


@dataclass(frozen=True)
class Sample:
    causes: list[Column]
    others: list[Column]
    sampling: Sampling
    rows: NDArray[np.intp]
    """Their positions in the table."""
    adjusted_for: list[str]
    warnings: list[str]

    def of(self, kept: Mask) -> "Sample":
        causes, others = ([_cut(column, kept) for column in part] for part in (self.causes, self.others))
        return replace(
            self, causes=causes, others=others, sampling=self.sampling.of(kept), rows=self.rows[kept]
        )


def sample_for(
    variables: Variables,
    causes: Sequence[Node],
    outcome: Node,
    estimand: Estimand,
    most_rows: int | None = None,
) -> Sample:
    ends = [*causes, outcome]
    needed, spare = (
        [node for node in nodes if not any(variables.are_copies(node, end) for end in ends)]
        for nodes in (estimand.needed, estimand.spare)
    )
    # A row with no past, such as the first, has nothing missing that the others must make up for.
    usable = variables.has_past(max(node.lag for node in (*ends, *needed)))
    kept = usable & ~np.any([gaps(variables[node]) for node in ends], axis=0)
    if (count := int(kept.sum())) < LEAST_ROWS:
        both = listed(dict.fromkeys(node.name for node in ends))
        raise InputError(f"Only {count} rows have {both}, and an estimate needs {LEAST_ROWS}.", "outcome")

    # Rows with a gap are left out while enough remain. After that, a gap is a state of its own.
    warnings, filled, least = [], [], max(min(0.4 * count, 2000), LEAST_ROWS)
    for node in sorted(needed, key=lambda node: gaps(variables[node]).sum()):
        whole = kept & ~gaps(variables[node])
        if whole.sum() >= least:
            kept = whole
        else:
            filled.append(node.name)
    if filled:
        warnings.append(f"So many cells of {listed(filled)} are missing that the adjustment is only partial.")
    spare = [node for node in spare if gaps(variables[node])[kept].mean() < 0.5]
    related = _most_related(variables, spare, ends, kept)
    if unused := [node.name for node in spare if node not in related]:
        warnings.append(
            f"There are too many earlier columns to adjust for all. Left out are {listed(unused, 4)}."
        )
    nodes = sorted([*needed, *related])
    columns = [variables[node] for node in nodes]
    weights = _stand_ins(usable, kept, [*columns, *(variables[node] for node in ends)])
    if kept.sum() < 0.95 * usable.sum():
        warnings.append(
            f"{usable.sum() - kept.sum():,} rows have missing cells. Rows like them were weighted up in "
            "their place."
        )

    rows = np.flatnonzero(kept)
    rows = rows[:: -(-len(rows) // most_rows)] if most_rows else rows
    chosen, others = [_cut(variables[node], rows) for node in causes], [_cut(one, rows) for one in columns]
    names = [_label(node, causes[0]) for node in nodes]
    timeline = variables.timeline
    if timeline.units is not None and (means := _group_means(chosen, others, timeline.units[rows])):
        others += means
        names.append(f"lasting differences by {variables.recipe.unit}")
    if (calendar := timeline.calendar) is not None:
        others += [Column("", "numeric", wave[rows]) for wave in calendar.T]
    if PERIOD_EFFECTS in timeline.patterns and timeline.steps is not None:
        others += _period_effects(chosen, others, timeline.steps[rows])
    names += timeline.patterns
    sampling = Sampling(weights[rows], _groups(variables, rows, causes[0].lag))
    return Sample(chosen, others, sampling, rows, names, warnings)


def _cut(column: Column, rows: Mask | NDArray[np.intp]) -> Column:
    return replace(column, values=column.values[rows])


def _label(node: Node, cause: Node) -> str:
    back = node.lag - cause.lag
    return f"{node.name} ({back} step{'s' * (back > 1)} earlier)" if back else node.name


def _lines(column: Column) -> Floats:
    basis = basis_of(column)
    return basis(column.values)[: basis.lines]


def _most_related(variables: Variables, spare: list[Node], ends: list[Node], kept: Mask) -> list[Node]:
    """As many as the rows can bear, of those that go most with both the cause and the outcome."""
    room = int(min(MOST_SPARE, kept.sum() / 15))
    rows = np.flatnonzero(kept)[:: kept.sum() // SEARCH_ROWS + 1]
    widths = {node: max(len(variables[node].states) - 1, 1) for node in spare}
    if sum(widths.values()) <= room:
        return spare

    def scaled(node: Node) -> Floats:
        lines = _lines(_cut(variables[node], rows))
        lines -= lines.mean(axis=1, keepdims=True)
        return lines / (np.linalg.norm(lines, axis=1, keepdims=True) + 1e-12)

    targets = [scaled(node) for node in ends]

    def relation(node: Node) -> float:
        lines = scaled(node)
        return float(np.prod([np.square(lines @ target.T).sum() / widths[node] for target in targets]))

    chosen = []
    for node in sorted(spare, key=relation, reverse=True):
        if widths[node] <= room:
            chosen.append(node)
            room -= widths[node]
    return chosen


def _stand_ins(usable: Mask, kept: Mask, columns: list[Column]) -> Floats:
    """One over each row's chance of being complete, given the columns that have no gaps."""
    weights, count = np.ones(len(kept)), int(usable.sum())
    if count - kept.sum() < max(0.01 * count, 5):
        return weights
    design = Design(count)
    whole = design.add([_cut(column, usable) for column in columns if not gaps(column)[usable].any()])
    complete, start = kept[usable].astype(np.float64), design.plain_terms(whole)
    chances = search(design, complete, Sampling(np.ones(count)), True, start, whole).predict(design)
    weights[usable] = np.minimum(kept.sum() / count / chances, _MOST_WEIGHT)
    return weights / weights[kept].mean()


def _group_means(causes: list[Column], others: list[Column], units: NDArray[np.intp]) -> list[Column]:
    """Each column's mean in its unit, which does the work of a fixed effect for each unit (Mundlak 1978).

    There are none if a cause is a trait of the unit, since units can then only be compared with each other.
    """
    sizes, means = np.maximum(np.bincount(units), 1), []
    for at, column in enumerate([*causes, *others]):
        lines = _lines(column)
        within = np.array([(np.bincount(units, line) / sizes)[units] for line in lines]).reshape(lines.shape)
        if np.allclose(lines, within):
            if at < len(causes):
                return []
        else:
            means += [Column(column.name, "numeric", mean) for mean in within[:12] if np.ptp(mean) > 1e-9]
    return means


def _period_effects(causes: list[Column], others: list[Column], steps: NDArray[np.intp]) -> list[Column]:
    """What all units share at each step: a state for each, or where steps are many, each column's mean."""
    periods, codes = np.unique(steps, return_inverse=True)
    if len(periods) > _FEW_PERIODS:
        return _group_means(causes, others, codes)
    shared = [Column("", "categorical", codes.astype(np.uint8), tuple(map(str, periods)))]
    return shared if _group_means(causes, [], codes) else []


def _groups(variables: Variables, rows: NDArray[np.intp], steps: int) -> NDArray[np.intp] | None:
    """Whole units if there are enough of them, and otherwise blocks of time."""
    units, times = variables.timeline.units, variables.timeline.steps
    if units is not None and (times is None or len(np.unique(units[rows])) >= _FEW_UNITS):
        return np.unique(units[rows], return_inverse=True)[1]
    if times is None:
        return None
    distinct, order = np.unique(times[rows], return_inverse=True)
    blocks = int(np.clip(len(distinct) / (5 * (steps + 2)), 6, 60))
    return np.unique(order * blocks // len(distinct), return_inverse=True)[1]
