"""Finds groups of columns that one hidden factor drives.

Such columns are all correlated, and each correlation is the product of two loadings (Spearman, 1904). No few
arcs can say that, so a DAG imitates it with a thicket of them.
"""

import math
from dataclasses import dataclass

import numpy as np

from orienteer.arrays import Mask, Nodes, Singles
from orienteer.graphs.marks import ends_of, pairs
from orienteer.learning.hidden.loadings import grow, loadings_of
from orienteer.learning.hidden.scoring import scores_of
from orienteer.learning.study import Study

FEWEST = 5
"""Any three correlations are products of loadings, and those of four plainly confounded columns nearly so."""
THICKET = 1.5
"""The fewest links for each member."""
MOST_LOADING = 0.96
"""A column that is all but the factor itself is the common cause, and nothing is hidden."""
NEAREST, NEAR_MEMBERS = 4, 3
"""Of the columns that a member correlates with most, this many must be members. In a dense graph, some five
columns would otherwise fit a factor by chance."""
UNEXPLAINED = 0.1
"""The share of the members' dependence that the factor may leave, where the DAG leaves none."""
LEFT_OVER = 0.2
"""The least correlation, given the factor, for which a link between two members stays."""


@dataclass(frozen=True)
class Factor:
    members: tuple[int, ...]
    explained: list[tuple[int, int]]
    """The links between members, lower number first, that the factor accounts for."""
    accounts_for: Mask
    """Among the members: the pairs, linked or not, that have little correlation left given the factor."""


def thicket(links: Mask) -> Nodes:
    """The variables that each have three links among them, if they are enough for a factor."""
    members = _core(links, 3)
    return members if len(members) >= FEWEST else members[:0]


def find_factors(study: Study, dag: Mask, eligible: Mask, apart: Mask) -> list[Factor]:
    """The factors among the `eligible` variables. No variable is in two, and no two of one are `apart`."""
    links = (dag | dag.T) & ~apart & eligible & eligible[:, None]
    if not len(thick := thicket(links)):
        return []
    scores = scores_of(study, links)
    correlations, rows = scores @ scores.T, scores.shape[1]
    np.fill_diagonal(correlations, 0)
    closest = _closest(np.abs(correlations) * ~apart)
    near = np.zeros_like(links)
    np.put_along_axis(near, closest, True, axis=1)
    np.fill_diagonal(correlations, 1)
    factors, free, apart = [], eligible.copy(), np.ascontiguousarray(apart)
    tried: set[frozenset[int]] = set()
    room = np.empty(len(dag), np.int64), np.empty((4, len(dag))), np.empty(len(dag), np.bool_)
    for first in thick[(-np.abs(correlations[thick, closest[thick, 1]])).argsort(kind="stable")].tolist():
        a, b, c = room[0][:3] = first, *closest[first, :2].tolist()
        if not (free[a] and free[b] and free[c]) or apart[a, b] or apart[a, c] or apart[b, c]:
            continue
        if (start := frozenset((a, b, c))) in tried:
            continue
        tried.add(start)
        members = np.sort(room[0][: grow(correlations, closest, apart, free, rows, *room)])
        if len(members) < FEWEST or (grown := frozenset(members.tolist())) in tried:
            continue
        tried.add(grown)
        members = members[_core(near[members][:, members].T, NEAR_MEMBERS)]
        within = dag[np.ix_(members, members)]
        if len(members) >= FEWEST and within.sum() >= THICKET * len(members):
            accounted = _accounted_for(correlations, members, within, rows)
            if accounted is not None:
                explained = np.triu(accounted & (within | within.T))
                ends = [(int(members[a]), int(members[b])) for a, b in pairs(explained)]
                factors.append(Factor(tuple(members.tolist()), ends, accounted))
                free[members] = False
    return sorted(factors, key=lambda factor: factor.members)


def _closest(sizes: Singles) -> Nodes:
    """For each row, the places of its NEAREST greatest entries, in order. It overwrites them."""
    closest = np.empty((len(sizes), NEAREST), np.int64)
    for rank in range(NEAREST):
        closest[:, rank] = places = sizes.argmax(1)
        sizes[np.arange(len(sizes)), places] = -1
    return closest


def _core(links: Mask, degree: int) -> Nodes:
    """Those that are left, in order, when each must have this many links from the others."""
    counts, left = links.sum(0), np.ones(len(links), np.bool_)
    while (weak := left & (counts < degree)).any():
        left ^= weak
        counts -= links[weak].sum(0)
    return left.nonzero()[0]


def _accounted_for(everywhere: Singles, members: Nodes, dag: Mask, rows: int) -> Mask | None:
    """The pairs that a factor accounts for, or None if the DAG describes these columns better.

    The two are compared by their Gaussian likelihoods, in nats a row, less the BIC's price.
    """
    loadings = loadings_of(everywhere, members)
    if np.abs(loadings).max() > MOST_LOADING:
        return None
    correlations, unique = everywhere[np.ix_(members, members)].astype(float), 1 - loadings**2
    weights = loadings / unique
    known = 1 + weights @ loadings  # the determinant and inverse of a factor's matrix follow from this
    by_factor = np.log(unique).sum() + math.log(known) - len(dag)
    by_factor += (1 / unique).sum() - weights @ correlations @ weights / known
    by_dag, counts = 0.0, dag.sum(0)
    for count in np.unique(counts[counts > 0]).tolist():  # families of one size are solved together
        children = np.flatnonzero(counts == count)
        causes = ends_of(dag.T[children])[1].reshape(-1, count, 1)
        across = correlations[causes, children[:, None, None]]
        slopes = np.linalg.solve(correlations[causes, causes.swapaxes(1, 2)] + 1e-9 * np.eye(count), across)
        by_dag += np.log(np.maximum(1 - (slopes * across).sum((1, 2)), 1e-9)).sum()
    loss, price = (by_factor - by_dag) / 2, (counts.sum() - len(dag)) * math.log(rows) / 2 / rows
    if not (loss <= price or loss <= -UNEXPLAINED * np.linalg.slogdet(correlations)[1] / 2):
        return None
    left_over = np.abs(correlations - np.outer(loadings, loadings)) / np.sqrt(np.outer(unique, unique))
    return left_over < LEFT_OVER + 2 / math.sqrt(rows)
