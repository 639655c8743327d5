"""Lists the weighted cases that the iterative fits work on, and takes their Newton steps."""

import numpy as np

from orienteer.arrays import Floats, Nodes
from orienteer.compiled import bare_kernel
from orienteer.scores.bench import MAX_CASES, Bench, Cases
from orienteer.statistics.counting import CELLS, SIZE, STATE, fill_examples, stratify
from orienteer.statistics.elementary import dot

GRADIENT, CURVATURE, SPARE, CHANGE, OWN = range(5)
"""Lines of `Cases.lines`. Those from OWN on are each fit's own."""


@bare_kernel
def all_categories(bench: Bench, child: int, parents: Nodes) -> bool:
    states = bench.data.categories.states
    found = states[child] > 0
    for parent in parents:
        found &= states[parent] > 0
    return found


@bare_kernel
def list_cases(bench: Bench, child: int, parents: Nodes) -> int:
    """The number of cases, or 0 if they are too many. A family of categories has its cells, and so all
    rows."""
    data, strata, cases = bench.data, bench.scratch.strata, bench.cases
    if cases.listed[0] >= 0:
        return cases.listed[0]
    if not all_categories(bench, child, parents):
        codes = data.features.sample_codes[child]
        for row in range(len(codes)):
            cases.weights[row], cases.outcomes[row] = 1, codes[row]
        cases.listed[0], cases.rows[0] = len(codes), -1
        return len(codes)
    stratify(data.categories, strata, parents, child)
    count = cases.listed[0] = strata.status[CELLS] if strata.status[CELLS] <= MAX_CASES else 0
    for cell in range(count):
        cases.weights[cell], cases.outcomes[cell] = strata.cells[cell, SIZE], strata.cells[cell, STATE]
    if count:
        fill_examples(data.categories, strata, cases.rows)
    return count


@bare_kernel
def fill_inputs(bench: Bench, chosen: Nodes, count: int) -> None:
    """A line of ones, and then these features."""
    data, cases = bench.data, bench.cases
    cases.inputs[0, :count] = 1
    for at in range(len(chosen)):
        line, feature = cases.inputs[at + 1], chosen[at]
        if cases.rows[0] < 0:
            values = data.features.sample[feature]
            for case in range(count):
                line[case] = values[case]
        else:
            codes, of_state = (
                data.categories.codes[data.features.owner[feature]],
                data.features.of_state[feature],
            )
            for case in range(count):
                line[case] = of_state[codes[np.uint64(cases.rows[case])]]


@bare_kernel
def fill_products(cases: Cases, size: int, count: int, last: int) -> None:
    """The inputs' products weighted by CURVATURE, as a lower triangle, and with GRADIENT in row `last`."""
    spare, curvature = cases.lines[SPARE], cases.lines[CURVATURE]
    for at in range(size):
        line = cases.inputs[at]
        for case in range(count):
            spare[case] = curvature[case] * line[case]
        for other in range(at + 1):
            cases.products[at, other] = dot(spare, cases.inputs[other], count)
        cases.products[last, at] = dot(cases.lines[GRADIENT], line, count)


@bare_kernel
def fill_change(cases: Cases, slopes: Floats, size: int, count: int) -> None:
    """Put the sum of the inputs times these slopes in CHANGE."""
    change = cases.lines[CHANGE]
    change[:count] = slopes[0]
    for at in range(1, size):
        line, slope = cases.inputs[at], slopes[at]
        for case in range(count):
            change[case] += slope * line[case]


@bare_kernel
def needless_curves(bench: Bench, chosen: Nodes, classes: int, seen: float) -> float:
    """What the last fit would gain by dropping curves, by Wald's test. `seen` is the share of the rows that
    it saw.

    Least squares chose them, and it sees a curve wherever chances or cuts level off.
    """
    data, cases, gain = bench.data, bench.cases, 0.0
    price = max((classes - 1) * (data.logs[data.rows, 0] / 2 - 0.5), bench.least_bend)
    for at in range(len(chosen)):
        owner, loss = data.features.owner[chosen[at]], 0.0
        for state in range(1, classes):
            slope = cases.slopes[state, at + 1] - cases.slopes[0, at + 1]
            loss += slope * slope / (2 * seen * cases.variances[state, at + 1] + 1e-12) - (1 / seen - 1) / 2
        if chosen[at] > data.features.first[owner] and not data.categories.states[owner]:
            gain += max(price - max(loss, 0.0), 0.0)
    return gain


@bare_kernel
def group_rows(bench: Bench, parents: Nodes, most: int) -> int:
    """Number the sampled rows' combinations of categorical parents into `Cases.rows`, from its second entry.

    Returns how many combinations there could be, or 0 if that is over `most`.
    """
    data, groups = bench.data, 1
    group_of = bench.cases.rows[1:]
    group_of[: data.features.sample.shape[1]] = 0
    for parent in parents:
        states, codes = data.categories.states[parent], data.features.sample_codes[parent]
        groups *= max(states, 1)
        if groups > most:
            return 0
        for row in range(len(codes) if states else 0):
            group_of[row] = group_of[row] * states + codes[row]
    return groups
