"""What the phases so far have found, and its stored form.

Only the release that stored a draft reads it. A job that another release began runs its phases again.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Generic

import numpy as np
from numpy.typing import NDArray

from orienteer.learning.learner import Found, Learner

Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Draft(Generic[Found]):
    state: Found
    """The learner's own."""
    cells: NDArray[np.float64]
    """The values that were drawn for the missing cells, column by column."""
    seconds: tuple[float, ...]
    """How long each phase so far took."""
    resamples: NDArray[np.uint8] | None = None
    """What `resample` gave."""

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """All but the resamples, which are stored in parts."""
        own = {f"state.{name}": value for name, value in vars(self.state).items()}
        shared = {"cells": self.cells, "seconds": self.seconds}
        return {name: np.asarray(value) for name, value in (own | shared).items()}

    @staticmethod
    def from_arrays(arrays: Arrays, learner: Learner[Any]) -> "Draft[Any]":
        stored = {part.name: arrays[f"state.{part.name}"] for part in fields(learner.State)}
        state = learner.State(**{name: part if part.ndim else part.item() for name, part in stored.items()})
        return Draft(state, arrays["cells"], tuple(arrays["seconds"].tolist()))
