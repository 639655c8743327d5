"""What each arc adds to its child's other parents in a DAG, beyond its floor."""

import numpy as np

from orienteer.arrays import Floats, Mask
from orienteer.learning.search.floors import floors_of
from orienteer.learning.search.scorers import put_gains
from orienteer.learning.study import Study
from orienteer.progress import Progress


class Gains:
    """Those of the wanted arcs. As the DAG changes, only children with other parents are scored again."""

    def __init__(self, study: Study, wanted: Mask, thorough: bool = True) -> None:
        self._study, self._wanted, self._thorough = study, wanted, thorough
        self._gains, self._dag = np.full(wanted.shape, -np.inf).T, ~np.zeros_like(wanted)

    def given(self, dag: Mask, progress: Progress) -> Floats:
        """They are -inf for the arcs that are not wanted, and hold until the next call."""
        study, varies = self._study, self._study.varies
        dag = dag & varies[:, None]
        changed, self._dag = self._wanted & (dag != self._dag).any(0), dag
        put_gains(study, dag, changed, floors_of(study), self._gains, progress, self._thorough)
        if not varies.all():  # one value says nothing, though it can change which kind of family fits best
            self._gains[changed & ~np.outer(varies, varies)] = 0
        return self._gains
