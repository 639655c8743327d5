"""A number with a separate line for each combination of its categorical parents: the conditional Gaussian."""

import math

from orienteer.arrays import Nodes
from orienteer.compiled import bare_kernel
from orienteer.scores.bench import MAX_INPUTS, Bench
from orienteer.scores.cases import group_rows
from orienteer.scores.least_squares import gain_in_sample, regress
from orienteer.statistics.elementary import dot
from orienteer.statistics.regression import TINY_VARIANCE, solve

ROWS_PER_SLOPE = 10


@bare_kernel
def grouped_lines_gain(bench: Bench, child: int, parents: Nodes, to_beat: float) -> float:
    data, cases = bench.data, bench.cases
    features, chosen, size = data.features, bench.scratch.fit.chosen, 1
    if data.categories.states[child] or features.graded[child]:
        return -math.inf
    for parent in parents:
        chosen[size] = features.first[parent]
        size += not data.categories.states[parent]
    chosen[size], rows = features.first[child], features.sample.shape[1]
    if size > len(parents) or len(parents) == 1 or size >= MAX_INPUTS:
        return -math.inf
    groups = group_rows(bench, parents, rows // (size * ROWS_PER_SLOPE))
    if not groups:
        return -math.inf
    _sort_by_group(bench, chosen[1 : size + 1], groups)
    squares, start, slopes, products = 0.0, 0, -1, cases.products
    for group in range(groups):
        end = int(cases.odds[0, group])
        for i in range(size + 1):
            for j in range(i + 1):
                products[i, j] = dot(cases.inputs[i, start:], cases.inputs[j, start:], end - start)
        squares += products[size, size] - solve(products, size)
        start, slopes = end, slopes + min(size, end - start)
    gain = -rows * math.log(max(squares / rows, TINY_VARIANCE)) / 2
    if rows == data.rows:
        return gain - slopes * math.log(rows) / 2
    # Only what the groups add to a sum of effects is taken from the sample, so its luck cancels.
    kept, overall, price = regress(bench, child, False, parents)
    extra = (
        gain
        - gain_in_sample(bench, child, False, kept)
        - max(slopes - kept, 0) * (1.5 + bench.least_bend * rows / data.rows)
    )
    return overall - price + extra * data.rows / rows


@bare_kernel
def _sort_by_group(bench: Bench, chosen: Nodes, groups: int) -> None:
    """A counting sort of ones and these features into the inputs. The first line of odds gets each group's
    end."""
    sample, cases = bench.data.features.sample, bench.cases
    rows, places, ends, total = sample.shape[1], cases.rows[1:], cases.odds[0], 0.0
    ends[:groups] = 0
    for row in range(rows):
        ends[places[row]] += 1
    for group in range(groups):
        ends[group], total = total, total + ends[group]
    for row in range(rows):
        group = places[row]
        places[row] = ends[group]
        ends[group] += 1
    cases.inputs[0, :rows] = 1
    for at in range(len(chosen)):
        line, values = cases.inputs[at + 1], sample[chosen[at]]
        for row in range(rows):
            line[places[row]] = values[row]
