"""A category with parents of both kinds: a table for the categories, whose log odds the numbers shift."""

import math

from orienteer.arrays import Nodes
from orienteer.compiled import bare_kernel
from orienteer.scores.bench import MAX_CASES, MAX_INPUTS, Bench
from orienteer.scores.cases import CHANGE, SPARE, fill_inputs, group_rows, list_cases
from orienteer.scores.least_squares import gain_in_sample, over_all_rows, regress
from orienteer.scores.logistic import CLASS, fill_classes, fit_softmax, price_of_slopes
from orienteer.scores.table import table_gain
from orienteer.scores.tuning import LOGISTIC_HANDICAP
from orienteer.statistics.counting import NO_VARIABLE, stratify


@bare_kernel
def tilted_table_gain(bench: Bench, child: int, parents: Nodes, to_beat: float) -> float:
    data, scratch, cases, numbers = bench.data, bench.scratch, bench.cases, 0
    for parent in parents:
        numbers += not data.categories.states[parent]
    lone_category = len(parents) - numbers == 1 and to_beat > -math.inf and data.categories.states[child] < 4
    if data.categories.states[child] < 2 or numbers in (0, len(parents)) or lone_category:
        return -math.inf
    stratify(data.categories, scratch.strata, parents, child)
    table = table_gain(data, scratch, bench.priors, child, NO_VARIABLE)
    size, overall, _ = regress(bench, child, True, parents)
    overall -= bench.partial[1]
    if to_beat > table + 1.5 * overall:
        return -math.inf
    count, in_sample = list_cases(bench, child, parents), 0.0
    sampled = count < data.rows
    if sampled:
        in_sample = gain_in_sample(bench, child, True, size)
        in_sample -= gain_in_sample(bench, child, True, int(bench.partial[0]))
    chosen, kept = scratch.fit.chosen, 0
    for at in range(size):
        chosen[kept] = chosen[at]
        kept += not data.categories.states[data.features.owner[chosen[at]]]
    groups = group_rows(bench, parents, MAX_CASES)
    if not groups or kept >= MAX_INPUTS:
        return -math.inf
    classes = fill_classes(bench, child, count)
    fill_inputs(bench, chosen[:kept], count)
    _start_from_groups(bench, groups, classes, kept, count)
    gain = fit_softmax(cases, classes, kept + 1, count, 0.0 if sampled else to_beat - table)
    if sampled:
        gain = over_all_rows(gain, in_sample, overall)
    return (
        table + gain - price_of_slopes(bench, chosen[:kept], classes, count / data.rows) - LOGISTIC_HANDICAP
    )


@bare_kernel
def _start_from_groups(bench: Bench, groups: int, classes: int, inputs: int, count: int) -> None:
    """The odds start at each group's smoothed shares, and the inputs lose their groups' means."""
    cases = bench.cases
    group_of, sizes, sums = cases.rows[1:], cases.lines[CHANGE], cases.lines[SPARE]
    sizes[:groups] = 0
    for row in range(count):
        sizes[group_of[row]] += 1
    for state in range(classes):
        sums[:groups] = cases.slopes[state, 0]
        for row in range(count):
            sums[group_of[row]] += cases.lines[CLASS, row] == state
        for row in range(count):
            cases.odds[state, row] = sums[group_of[row]]
    for at in range(1, inputs + 1):
        line = cases.inputs[at]
        sums[:groups] = 0
        for row in range(count):
            sums[group_of[row]] += line[row]
        for row in range(count):
            line[row] -= sums[group_of[row]] / sizes[group_of[row]]
