"""Gets every kernel ready before the first job."""

from importlib import import_module

import numpy as np

from orienteer.partitions.clusters.clustering import cluster
from orienteer.partitions.lattice import join
from orienteer.partitions.metrics import distance
from orienteer.partitions.prior import CenteredPrior
from orienteer.tables import Column, Table


def warm_up() -> None:
    """Compile each kernel, or load it from the cache."""
    for module in ("sklearn.ensemble", "orienteer.partitions.groups.correction"):
        import_module(module)
    distance("12", "12")
    join("12", "1|2")
    for metric in ("vi", "rank"):
        CenteredPrior("1|2|3", metric).distribution(psi=1)
    cluster(Table((Column("x", "numeric", np.array([0.5, 1.5, 4.0])),), rows=3), "1|2", chains=1, sweeps=8)
