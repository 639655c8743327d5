"""A yes or no that any of its causes can bring about alone, each with a chance of its own (Pearl, 1988).

Either state may be the one that is brought about, so this is the noisy AND too. Each parent has one idle
state.
"""

import math

import numpy as np

from orienteer.arrays import Nodes
from orienteer.compiled import bare_kernel, summing_kernel
from orienteer.scores.bench import MAX_INPUTS, Bench, Cases
from orienteer.scores.cases import CHANGE, OWN, SPARE, all_categories, list_cases
from orienteer.scores.tuning import NOISY_OR_HANDICAP
from orienteer.statistics.elementary import dot, log

HAPPENED, RATIO = OWN, OWN + 1
MOST_STEPS = 40


@bare_kernel
def noisy_or_gain(bench: Bench, child: int, parents: Nodes, to_beat: float) -> float:
    data, cases, size = bench.data, bench.cases, 1
    for parent in parents:
        size += data.categories.states[parent] - 1
    plausible = data.categories.states[child] == 2 and len(parents) > 1 and size <= MAX_INPUTS
    count = list_cases(bench, child, parents) if plausible and all_categories(bench, child, parents) else 0
    if not count:
        return -math.inf
    best, happened = -math.inf, cases.lines[HAPPENED]
    for state in range(2):
        for case in range(count):
            happened[case] = cases.weights[case] * (cases.outcomes[case] == state)
        _fill_causes(bench, parents, count)
        total = dot(happened, cases.inputs[0], count)
        alone = total * math.log(total / data.rows + 1e-30) + (data.rows - total) * math.log(
            1 - total / data.rows + 1e-30
        )
        alone -= _price(data.rows) - NOISY_OR_HANDICAP
        best = max(best, _fit(cases, size, count, max(best, to_beat) + alone) - alone)
    return best


@bare_kernel
def _price(trials: float) -> float:
    """Of one chance, under Jeffreys' prior."""
    return math.log(1 + trials * math.pi / 2) / 2


@bare_kernel
def _fill_causes(bench: Bench, parents: Nodes, count: int) -> None:
    """A line of ones for the leak, and an indicator of each state but the one in which the least happens."""
    categories, cases, size = bench.data.categories, bench.cases, 1
    sizes, events, chances = cases.lines[SPARE], cases.lines[CHANGE], cases.slopes[0]
    cases.inputs[0, :count], chances[0] = 1, 1
    for parent in parents:
        states, codes, idle = categories.states[parent], categories.codes[parent], 0
        sizes[:states], events[:states] = 1, 0.5
        for case in range(count):
            state = codes[np.uint64(cases.rows[case])]
            sizes[state] += cases.weights[case]
            events[state] += cases.lines[HAPPENED, case]
        for state in range(states):
            events[state] /= sizes[state]
            idle = state if events[state] < events[idle] else idle
        chances[0] *= events[idle]
        for state in range(states):
            if state != idle:
                chances[size] = max(1 - (1 - events[state]) / (1 - events[idle]), 0.01)
                for case in range(count):
                    cases.inputs[size, case] = codes[np.uint64(cases.rows[case])] == state
                size += 1
    chances[0] **= 1 / len(parents)
    chances[0] /= 2


@summing_kernel
def _fit(cases: Cases, size: int, count: int, to_beat: float) -> float:
    """The log likelihood less the price, by expectation-maximisation, which gives up once it cannot win."""
    chances, trials, weights = cases.slopes[0], cases.variances[0], cases.weights
    quiet, happened, ratio, value = cases.lines[CHANGE], cases.lines[HAPPENED], cases.lines[RATIO], -math.inf
    for at in range(size):
        trials[at] = dot(weights, cases.inputs[at], count) + 1e-9
    for step in range(MOST_STEPS):
        quiet[:count] = 1
        for at in range(size):
            line, chance = cases.inputs[at], chances[at]
            for case in range(count):
                quiet[case] *= 1 - chance * line[case]
        if step % 2 or step == MOST_STEPS - 1:
            before, value = value, 0.0
            for case in range(count):
                value += weights[case] * log((1 - quiet[case] if happened[case] else quiet[case]) + 1e-30)
            rise = value - before
            if rise < 0.02 or value + 8 * rise - size < to_beat or step == MOST_STEPS - 1:
                break
        for case in range(count):
            ratio[case] = happened[case] / (1 - quiet[case] + 1e-30)
        for at in range(size):
            chances[at] = min(chances[at] * dot(ratio, cases.inputs[at], count) / trials[at], 1 - 1e-9)
    for case in range(count):
        ratio[case] = weights[case] * quiet[case]
    for at in range(size):  # a cause is put to the test only where the others stay quiet
        value -= _price(dot(ratio, cases.inputs[at], count) / (1 - chances[at]))
    return value
