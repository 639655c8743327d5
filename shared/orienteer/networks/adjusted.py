"""P(Y | do(X = x)) from the raw columns, worked out as `effects.effect` does it.

The network's tables cannot serve where a bin hides part of a number's influence, where a hidden cause or a
lag has only a stand-in, or where the link is too weak to have been drawn.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from orienteer.arrays import Floats, Mask
from orienteer.effects.estimation import lacks
from orienteer.effects.identification import Estimand, Node
from orienteer.effects.response import Adjustment
from orienteer.effects.samples import LEAST_ROWS, sample_for
from orienteer.effects.wording import no_path, unknowable
from orienteer.graphs.extension import Parents
from orienteer.graphs.graph import reachable
from orienteer.networks.model import Model
from orienteer.threads import serial_blas

_MOST_ESTIMATES = 300
"""Of one state under one way for the edges to point."""


class Outcomes(NamedTuple):
    distributions: Floats
    """A row for each way that the undirected edges could point, or none if the answer is unknowable."""
    mean: float | None
    noise: float
    """By how much two ways can differ by chance alone."""
    warnings: list[str]


def matching(model: Model, given: Mapping[str, int]) -> Mask:
    rows = np.ones(model.rows, bool)
    for name, index in given.items():
        rows &= model.column(name).values == index
    return rows


def needs_raw_columns(
    model: Model, target: str, set_to: Mapping[str, int], seen: Mapping[str, int], dags: list[Parents]
) -> bool:
    involved = reachable([target, *set_to, *seen], model.parents)
    if any(model.is_numeric(name) or model.nodes[name].lag for name in involved):
        return True
    if any(head in involved for _, head in model.hidden_arcs):
        return True
    return not seen and not any(
        set_to.keys() & reachable([target], dag) or target in reachable(set_to, dag) for dag in dags
    )


@serial_blas()
def adjusted(
    model: Model,
    target: str,
    set_to: Mapping[str, int],
    numbers: Mapping[str, float],
    seen: Mapping[str, int],
    dags: list[Parents],
) -> Outcomes | None:
    """None where no adjustment gives the answer, as when the evidence follows from what is set."""
    structure, causes, outcome = model.raw.structures.over(0), [Node(name) for name in set_to], Node(target)
    past = {parent for cause in causes for parent in structure.parents[cause] if parent.lag}
    evidence = {model.nodes[name] for name in seen}
    states, among = len(model.column(target).states), matching(model, seen)
    confounded = any(name in arc for arc in model.hidden_arcs for name in set_to)
    no_figure = Outcomes(np.zeros((0, states)), None, 0, [unknowable(" and ".join(set_to), target)])

    estimands = []
    for dag in dags:
        parents = {parent for name in set_to for parent in dag[name]} - set_to.keys()
        follows = set_to.keys() & reachable((parents | seen.keys()) & dag.keys(), dag)
        estimand = structure.estimand(causes, outcome, {*map(Node, parents), *past, *evidence})
        if follows or estimand is None or (estimand.kind == "reversed" and len(causes) > 1):
            return no_figure if confounded else None
        if estimand.kind == "hidden":
            return no_figure
        estimands.append(estimand)
    if not confounded and (among.sum() < LEAST_ROWS or len(set(estimands)) * states > _MOST_ESTIMATES):
        return None

    @cache
    def under(estimand: Estimand) -> Outcomes:
        sample = sample_for(model.raw, causes, outcome, estimand)
        # A bin that is set by its name stands for all the numbers in it.
        columns = [
            raw
            if name in numbers
            else replace(model.column(name), values=model.column(name).values[sample.rows])
            for name, raw in zip(set_to, sample.causes, strict=True)
        ]
        setting = [numbers.get(name, index) for name, index in set_to.items()]
        rows = among[sample.rows] if among[sample.rows].any() else None
        codes, raw_target = model.column(target).values[sample.rows], model.raw[outcome].values[sample.rows]
        if estimand.kind == "reversed":
            weights = sample.sampling.weights * (1 if rows is None else rows)
            shares = np.bincount(codes, weights, states) / weights.sum()
            mean = float(np.average(raw_target, weights=weights)) if model.is_numeric(target) else None
            return Outcomes(shares[None], mean, 0, [])
        adjustment = Adjustment(columns, sample.others, sample.sampling, [setting])
        stacked = model.column(target).ordered or states <= 2
        events = (
            [codes >= at for at in range(1, states)] if stacked else [codes == at for at in range(states)]
        )
        found = [adjustment.means(event.astype(np.float64), True, [setting], rows) for event in events]
        chances = np.array([means.values[0] for means in found])
        chances = -np.diff([1, *np.sort(chances)[::-1], 0]) if stacked else chances / chances.sum()
        mean = (
            float(adjustment.means(raw_target, False, [setting], rows).values[0])
            if model.is_numeric(target)
            else None
        )
        warnings = list(sample.warnings)
        if (lacking := lacks(adjustment, columns[0], setting[:1]).mean()) > 0.1:
            warnings.append(
                f"For {lacking:.0%} of the rows, rows like them hardly ever have that value of "
                f"{causes[0].name!r}. The effect on them is not backed by data."
            )
        noise = max((float(np.sqrt(means.covariance[0, 0])) for means in found), default=0)
        return Outcomes(chances[None], mean, noise, warnings)

    each = [under(estimand) for estimand in estimands]
    warnings = each[0].warnings
    if len(causes) == 1 and all(one.kind == "adjusted" and not one.has_path for one in estimands):
        steps = model.raw.structures.first_step(causes[0].name, target)
        later = f"This is within one time step. The graph shows an effect {steps} later: ask `effect` for it."
        warnings = [later if steps else no_path(causes[0].name, target), *warnings]
    distributions = np.vstack([one.distributions for one in each])
    return Outcomes(distributions, each[0].mean, max(one.noise for one in each), warnings)
