"""How far an estimate could move if the terms that were left out of its regression were real after all.

The terms are of two kinds: bends in the cause, and all others. The coefficients of a kind are either all nil,
small, or of their full prior size. Each of the nine combinations is weighed by how well it fits the rows, so
the doubt shrinks where the rows speak against the terms, and stays where they cannot speak.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from orienteer.arrays import Floats, Mask

_SIZES = ((0.0, 1), (0.4, 1), (1.0, 3))
"""Each as a share of the full size, with its prior odds."""


class LeftOut(NamedTuple):
    """The terms, less the part of each that the fitted terms explain."""

    gram: Floats
    pull: Floats
    """Their products with the residuals."""
    gradients: Floats
    """[setting, term]: how the outcome's mean moves with each coefficient."""
    spreads: Floats
    """Of their priors, at full size."""
    is_bend: Mask


def doubt_about(terms: LeftOut, noise: float, has_bend: bool, has_product: bool) -> Floats:
    """A covariance for the settings' means. If the fit has a term of a kind, its others are of full size."""
    log_odds, covariances = [], []
    for (bends, bend_odds), (others, other_odds) in product(_SIZES[-has_bend:], _SIZES[-has_product:]):
        spreads = terms.spreads * np.where(terms.is_bend, bends, others)
        precision = np.eye(len(spreads)) + spreads[:, None] * terms.gram * spreads
        pull, gradients = spreads * terms.pull, spreads * terms.gradients
        inverse = np.linalg.inv(precision)
        shift = gradients @ inverse @ pull
        covariances.append(noise * gradients @ inverse @ gradients.T + np.outer(shift, shift))
        evidence = (pull @ inverse @ pull / noise - np.linalg.slogdet(precision)[1]) / 2
        log_odds.append(evidence + np.log(bend_odds * other_odds))
    return np.tensordot(softmax(log_odds), covariances, 1)
