"""Finds groups of columns that one hidden factor drives.

Such columns are all correlated, and each correlation is the product of two loadings (Spearman, 1904). No few
arcs can say that, so a DAG imitates it with a thicket of them.
"""

import math
from dataclasses import dataclass

import numpy as np

from orienteer.graphs.marks import Mask, Nodes, pairs
from orienteer.learning.hidden.scoring import scores_of
from orienteer.learning.study import Study
from orienteer.statistics.features import Floats

FEWEST = 5
"""Any three correlations are products of loadings, and those of four plainly confounded columns nearly so."""
THICKET = 1.5
"""The fewest links for each member."""
LEAST_LOADING, MOST_LOADING = 0.3, 0.96
"""A column that is all but the factor itself is the common cause, and nothing is hidden."""
NEAREST, NEAR_MEMBERS = 4, 3
"""Of the columns that a member correlates with most, this many must be members. In a dense graph, some five
columns would otherwise fit a factor by chance."""
SLACK = 0.12
"""How far a correlation may be from the product of its loadings, as a share of the loading."""
UNEXPLAINED = 0.1
"""The share of the members' dependence that the factor may leave, where the DAG leaves none."""
LEFT_OVER = 0.2
"""The least correlation, given the factor, for which a link between two members stays."""


@dataclass(frozen=True)
class Factor:
    members: tuple[int, ...]
    explained: list[tuple[int, int]]
    """The links between members, lower number first, that the factor accounts for."""


def find_factors(study: Study, dag: Mask, eligible: Mask, apart: Mask) -> list[Factor]:
    """The factors among the `eligible` variables. No variable is in two, and no two of one are `apart`."""
    links = (dag | dag.T) & ~apart & eligible & eligible[:, None]
    thick = _core(links, np.flatnonzero(eligible), 3)
    if len(thick) < FEWEST:
        return []
    scores = scores_of(study, links)
    correlations, rows = (scores @ scores.T).astype(float), scores.shape[1]
    np.fill_diagonal(correlations, 0)
    closest = np.argsort(-np.abs(correlations) * ~apart, axis=1, kind="stable")[:, :NEAREST]
    near = np.zeros_like(links)
    np.put_along_axis(near, closest, True, axis=1)
    np.fill_diagonal(correlations, 1)
    factors, free, tried = [], eligible.copy(), set()
    for first in sorted(thick.tolist(), key=lambda at: -abs(correlations[at, closest[at, 1]])):
        members = np.array([first, *closest[first, :2]])
        if not free[members].all() or apart[np.ix_(members, members)].any() or frozenset(members) in tried:
            continue
        tried.add(frozenset(members))
        members = _core(near.T, _grown(members, correlations, near, apart, free, rows), NEAR_MEMBERS)
        within = np.ix_(members, members)
        if len(members) >= FEWEST and dag[within].sum() >= THICKET * len(members):
            explained = _explained(correlations[within], dag[within], rows)
            if explained is not None:
                ends = [(int(members[a]), int(members[b])) for a, b in pairs(np.triu(explained))]
                factors.append(Factor(tuple(members.tolist()), ends))
                free[members] = False
    return sorted(factors, key=lambda factor: factor.members)


def _core(links: Mask, members: Nodes, degree: int) -> Nodes:
    """Those that are left, in order, when each must have this many links to the others."""
    while not (enough := links[np.ix_(members, members)].sum(0) >= degree).all():
        members = members[enough]
    return np.sort(members)


def _grown(members: Nodes, correlations: Floats, near: Mask, apart: Mask, free: Mask, rows: int) -> Nodes:
    """Add, best first, each neighbour whose correlations with the members are in step with their loadings."""
    while True:
        loadings = _loadings(correlations[np.ix_(members, members)])
        open_to = near[:, members].any(1) & ~apart[members].any(0) & free
        open_to[members] = False
        others = np.flatnonzero(open_to)
        across = correlations[np.ix_(others, members)]
        own = across @ loadings / (loadings @ loadings)
        misfit = np.sqrt(((across - np.outer(own, loadings)) ** 2).mean(1))
        fits = (np.abs(own) >= LEAST_LOADING) & (misfit <= SLACK * np.abs(own) + 1.5 / math.sqrt(rows))
        if not fits.any():
            return members
        members = np.append(members, others[np.where(fits, np.abs(own) - 4 * misfit, -np.inf).argmax()])


def _loadings(correlations: Floats) -> Floats:
    """Maximum likelihood, by expectation-maximisation (Rubin and Thayer, 1982) from the first component."""
    values, vectors = np.linalg.eigh(correlations)
    loadings = vectors[:, -1] * math.sqrt(max(values[-1] - 1, 1e-6) * len(values) / (len(values) - 1))
    for _ in range(25):
        weights = loadings / np.maximum(1 - loadings**2, 0.005)
        spread = 1 / (1 + weights @ loadings)
        shared = correlations @ weights * spread
        loadings = (shared / (spread + weights @ shared * spread)).clip(-0.999, 0.999)
    return loadings


def _explained(correlations: Floats, dag: Mask, rows: int) -> Mask | None:
    """The links that a factor accounts for, or None if the DAG describes these columns better.

    The two are compared by their Gaussian likelihoods, in nats a row, less the BIC's price.
    """
    loadings = _loadings(correlations)
    implied = np.outer(loadings, loadings)
    np.fill_diagonal(implied, 1)
    saturated = np.linalg.slogdet(correlations)[1]
    by_factor = np.linalg.slogdet(implied)[1] + np.trace(np.linalg.solve(implied, correlations)) - len(dag)
    by_dag = 0.0
    for child, causes in enumerate(dag.T):
        slopes = np.linalg.lstsq(correlations[np.ix_(causes, causes)], correlations[causes, child])[0]
        by_dag += math.log(max(1 - slopes @ correlations[causes, child], 1e-9))
    allowance = max((dag.sum() - len(dag)) * math.log(rows) / 2 / rows, -UNEXPLAINED * saturated / 2)
    if not (by_factor - by_dag) / 2 <= allowance or np.abs(loadings).max() > MOST_LOADING:
        return None
    unique = np.sqrt(1 - loadings**2)
    left_over = np.abs(correlations - implied) / np.outer(unique, unique)
    return (dag | dag.T) & (left_over < LEFT_OVER + 2 / math.sqrt(rows))
