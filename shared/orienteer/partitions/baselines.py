"""The exchangeable priors over partitions that the centered prior starts from.

Each places the items one at a time. An item joins a block of n with weight `per_member * n + per_block`, or
opens a new one beside K others with weight `opening + per_opened * K`.
"""

import math
from dataclasses import dataclass

import numpy as np

from orienteer.arrays import Floats, Integers
from orienteer.compiled import bare_kernel
from orienteer.errors import InputError
from orienteer.partitions.counting import bell
from orienteer.partitions.notation import Labels
from orienteer.tables.names import require_known

PARAMETERS = {
    "uniform": (),
    "dirichlet_process": ("concentration",),
    "pitman_yor": ("concentration", "discount"),
    "symmetric_dirichlet": ("concentration", "parts"),
}
MAX_PARAMETER = 10**6
_LEAST_OPENING = 1e-6


@dataclass(frozen=True)
class Baseline:
    name: str = "dirichlet_process"
    concentration: float | None = None
    """More gives more blocks; 1 by default. The symmetric Dirichlet shares it among its parts."""
    discount: float | None = None
    """Pitman-Yor only. More gives more small blocks."""
    parts: int | None = None
    """Symmetric Dirichlet only: the most blocks that there can be."""

    def __post_init__(self) -> None:
        require_known(self.name, PARAMETERS, "baseline.name", "baseline")
        for parameter in ("concentration", "discount", "parts"):
            given, taken = getattr(self, parameter) is not None, parameter in PARAMETERS[self.name]
            if given != taken and (given or parameter != "concentration"):
                self._refuse(parameter, "must be given" if taken else "does not apply")
        if not 0 <= (self.discount or 0) <= 1 - _LEAST_OPENING:
            self._refuse("discount", "must be at least 0 and less than 1")
        if self.parts is not None and self.parts not in range(1, MAX_PARAMETER + 1):
            self._refuse("parts", f"must be a whole number from 1 to {MAX_PARAMETER:,}")
        floor = -self.discount if self.discount else 0
        if (
            self.concentration is not None
            and not floor + _LEAST_OPENING <= self.concentration <= MAX_PARAMETER
        ):
            self._refuse("concentration", f"must be above {floor:g} and at most {MAX_PARAMETER:,}")

    def _refuse(self, parameter: str, fault: str) -> None:
        raise InputError(f"For the {self.name} baseline, {parameter} {fault}.", f"baseline.{parameter}")

    def _rule(self) -> tuple[float, float, float, float]:
        """per_member, per_block, opening, per_opened"""
        if self.name == "uniform":
            return 0, 1, 1, 0
        opening = 1 if self.concentration is None else self.concentration
        discount = -opening / self.parts if self.parts else self.discount or 0
        return 1, -discount, opening, discount

    def log_weights(self, n: int, most_blocks: int) -> tuple[Floats, Floats]:
        """The log weights of joining a block of up to `n` items, and of opening one beside so many."""
        per_member, per_block, opening, per_opened = self._rule()
        joining, opened = np.zeros(n + 1), np.full(most_blocks + 1, -np.inf)
        joining[1:] = np.log(per_member * np.arange(1, n + 1) + per_block)
        room = min(most_blocks, self.parts or most_blocks)
        opened[0] = 0
        opened[1:room] = np.log(opening + per_opened * np.arange(1, room))
        return joining, opened

    def log_probabilities(self, partitions: Labels) -> Floats:
        """For each row of labels, which must be smaller than the number of items."""
        n, opening = partitions.shape[1], self._rule()[2]
        normaliser = math.log(bell(n)) if self.name == "uniform" else np.log(opening + np.arange(1, n)).sum()
        totals = np.full(len(partitions), -normaliser)
        _add_log_weights(partitions, *self.log_weights(n, n), np.empty(n, np.int64), totals)
        return totals


@bare_kernel
def _add_log_weights(
    partitions: Labels, joining: Floats, opened: Floats, sizes: Integers, totals: Floats
) -> None:
    for row in range(len(partitions)):
        sizes[:] = 0
        blocks = 0
        for item in range(partitions.shape[1]):
            label = partitions[row, item]
            totals[row] += joining[sizes[label]] if sizes[label] else opened[blocks]
            blocks += sizes[label] == 0
            sizes[label] += 1
