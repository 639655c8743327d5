"""The marginal likelihood of a table of counts under a mixture of Dirichlet priors.

The priors range from "each row of the table is nearly certain" to "each row is close to the variable's
overall shares". So a family is judged by the prior that suits it, and pays only for the rows that occur.
"""

import math

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats
from orienteer.compiled import Record, bare_kernel
from orienteer.statistics.bitsets import count_common
from orienteer.statistics.counting import (
    GROUP,
    NO_VARIABLE,
    SIZE,
    STATE,
    pool_last,
    stratify,
    take_pooled,
    tally,
)
from orienteer.statistics.elementary import LANES, exp, log, sum_rows
from orienteer.statistics.observations import HALF_INVERSE, LOG, LOG_GAMMA, Observations, Scratch

EVEN_COUNTS = np.array([0.01, 0.04, 0.15, 0.7, 1.0, 1.0])
"""For each prior: the count that every state starts with..."""
SHARED_COUNTS = np.array([0.0, 0.0, 0.0, 0.0, 4.0, 24.0])
"""...and a further count for each state, on average, dealt out by the variable's overall shares."""

PRIORS, FIRST_SHARED = len(EVEN_COUNTS), int(np.flatnonzero(SHARED_COUNTS)[0])

SMALL = 64
UNIT = 2.0**20
"""Terms are whole multiples of 1 / UNIT, so that their sum does not depend on their order."""


class Priors(Record):
    """Each is indexed by slot and then by prior. The slots are every state, and then each variable's whole
    row."""

    counts: Floats
    offsets: Floats
    """ln Gamma of each prior count."""
    small_terms: NDArray[np.int32]
    """ln Gamma(prior count + n) - ln Gamma(prior count) for each SMALL n, in units; negated for a row."""
    alone: Floats
    """Each variable's log likelihood with no parents."""


def priors_for(data: Observations, scratch: Scratch) -> Priors:
    variables = len(data.categories.codes)
    slots = len(data.categories.bits) + variables
    counts, offsets = np.zeros((2, slots, PRIORS))
    small_terms = np.zeros((slots * SMALL, LANES), np.int32)
    priors = Priors(counts, offsets, small_terms, np.zeros(variables))
    if len(data.categories.bits):
        fill_priors(data, scratch, priors)
    return priors


@bare_kernel
def table_gain(data: Observations, scratch: Scratch, priors: Priors, child: int, extra: int) -> float:
    """The gain over no parents. The rows are stratified by the other parents and then by the child."""
    strata, categories = scratch.strata, data.categories
    found, extra_states = tally(categories, strata, extra), max(categories.states[extra], 1)
    first, first_row = categories.first[child], len(categories.bits)
    small, large_slots, large_counts = scratch.terms[0], scratch.terms[1], scratch.terms[2]
    smalls = larges = table_rows = 0
    pool_last(strata, found, extra_states)
    for entry in range(found):
        state = strata.cells[strata.entries[entry, GROUP], STATE]
        pooled = take_pooled(strata, entry, extra_states)
        table_rows += pooled > 0
        for slot, count in ((first + state, strata.entries[entry, SIZE]), (first_row + child, pooled)):
            small[np.uint64(smalls)] = slot * SMALL + count
            large_slots[np.uint64(larges)], large_counts[np.uint64(larges)] = slot, count
            smalls, larges = smalls + ((count > 0) & (count < SMALL)), larges + (count >= SMALL)

    units, sums, logs, best = scratch.units, scratch.sums, data.logs, -math.inf
    sum_rows(priors.small_terms, small[:smalls], units)
    for at in range(larges):  # ln Gamma, by its second-order expansion at the whole number below
        slot, unit = large_slots[at], UNIT if large_slots[at] < first_row else -UNIT
        for prior in range(PRIORS):
            value = priors.counts[slot, prior] + large_counts[at]
            whole = np.uint32(value)
            part = value - whole
            term = logs[whole, LOG_GAMMA] + part * (logs[whole, LOG] + (part - 1) * logs[whole, HALF_INVERSE])
            units[prior] += int((term - priors.offsets[slot, prior]) * unit)
    for prior in range(PRIORS):
        sums[prior] = units[prior] / UNIT
        if prior >= FIRST_SHARED:
            # The overall shares come from these same rows, and a table of many rows leans on them more.
            mass = priors.counts[first_row + child, prior]
            reliance = table_rows * (mass + data.rows) / (table_rows * mass + data.rows)
            sums[prior] -= max(categories.states[child] - 1.5, 0.0) * log(reliance) / 2
        best = max(best, sums[prior])
    total = 0.0
    for prior in range(PRIORS):
        total += exp(sums[prior] - best)
    return best + log(total) - priors.alone[child]


@bare_kernel
def fill_priors(data: Observations, scratch: Scratch, priors: Priors) -> None:
    categories = data.categories
    for variable in range(len(categories.codes)):
        states, row = categories.states[variable], len(categories.bits) + variable
        if not states:
            continue
        for slot in range(categories.first[variable], categories.first[variable + 1]):
            share = count_common(categories.bits[slot], categories.bits[slot]) / data.rows
            for prior in range(PRIORS):
                priors.counts[slot, prior] = EVEN_COUNTS[prior] + SHARED_COUNTS[prior] * states * share
                priors.counts[row, prior] += priors.counts[slot, prior]
            _tabulate(priors, slot, UNIT)
        _tabulate(priors, row, -UNIT)
        stratify(categories, scratch.strata, categories.first[:0], variable)
        priors.alone[variable] = table_gain(data, scratch, priors, variable, NO_VARIABLE)


@bare_kernel
def _tabulate(priors: Priors, slot: int, unit: float) -> None:
    for prior in range(PRIORS):
        priors.offsets[slot, prior], term = math.lgamma(priors.counts[slot, prior]), 0.0
        for n in range(1, SMALL):
            term += log(priors.counts[slot, prior] + n - 1)
            priors.small_terms[slot * SMALL + n, prior] = term * unit
