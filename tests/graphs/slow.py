"""Equivalence classes by enumeration."""

from itertools import combinations, product

import networkx as nx
import numpy as np


def random_dag(seed, size=6, density=0.4):
    random = np.random.default_rng(seed)
    order = random.permutation(size)
    return np.ascontiguousarray(np.triu(random.random((size, size)) < density, 1)[order][:, order])


def is_acyclic(arcs):
    return nx.is_directed_acyclic_graph(nx.DiGraph(arcs))


def colliders(dag):
    return {
        (a, child, b)
        for child in range(len(dag))
        for a, b in combinations(np.flatnonzero(dag[:, child]).tolist(), 2)
        if not dag[a, b] and not dag[b, a]
    }


def equivalent_dags(dag):
    arcs, found = np.argwhere(dag), []
    for flips in product((1, -1), repeat=len(arcs)):
        other = np.zeros_like(dag)
        for arc, flip in zip(arcs, flips, strict=True):
            other[tuple(arc[::flip])] = True
        if colliders(other) == colliders(dag) and is_acyclic(other):
            found.append(other)
    return found
