"""Spares the search the links that only imitate a hidden factor.

A DAG needs ever more links to imitate one, and all their orders fit about as well, so they would take most of
the time. The result has the factor in their place.
"""

import numpy as np

from orienteer.arrays import Mask
from orienteer.learning.hidden.factors import thicket
from orienteer.learning.hidden.marking import factors_in
from orienteer.learning.study import Study

LARGE = 16
"""In members. A smaller factor costs little, and a fuller search might yet explain it away."""


def spared_pairs(study: Study, dag: Mask) -> Mask:
    """The pairs that a large factor accounts for, and that the first DAG does without."""
    spared, links = np.zeros_like(dag), dag | dag.T
    for factor in factors_in(study, dag) if len(thicket(links)) >= LARGE else ():
        if len(factor.members) >= LARGE:
            spared[np.ix_(factor.members, factor.members)] = factor.accounts_for
    return spared & ~links


def share_explained(study: Study, dag: Mask) -> float:
    """The share of the DAG's links that factors account for."""
    return sum(len(factor.explained) for factor in factors_in(study, dag)) / np.count_nonzero(dag)
