"""Set partitions: their lattice and distances, a prior centred on a guess, and clustering under it.

After Paganin, "Domain knowledge based priors for clustering". Names load on first use, so that a distance
does not wait for what clustering needs.
"""

from typing import TYPE_CHECKING

from orienteer.lazy import on_first_use

if TYPE_CHECKING:
    from orienteer.partitions.baselines import Baseline
    from orienteer.partitions.clusters.clustering import check_clustering, cluster
    from orienteer.partitions.clusters.result import Clustering
    from orienteer.partitions.counting import bell, enumerate_partitions, stirling_numbers
    from orienteer.partitions.estimate import point_estimate
    from orienteer.partitions.lattice import covers, join, meet, refines
    from orienteer.partitions.metrics import distance, distance_matrix, distances, lattice_distance
    from orienteer.partitions.neighbourhoods import Neighbourhoods
    from orienteer.partitions.notation import Partition, partition
    from orienteer.partitions.pictures import genji_mon_svg, hasse_svg
    from orienteer.partitions.prior import CenteredPrior
    from orienteer.partitions.warming import warm_up

__all__ = [
    "Baseline",
    "CenteredPrior",
    "Clustering",
    "Neighbourhoods",
    "Partition",
    "bell",
    "check_clustering",
    "cluster",
    "covers",
    "distance",
    "distance_matrix",
    "distances",
    "enumerate_partitions",
    "genji_mon_svg",
    "hasse_svg",
    "join",
    "lattice_distance",
    "meet",
    "partition",
    "point_estimate",
    "refines",
    "stirling_numbers",
    "warm_up",
]

_MODULES = {
    "baselines": ("Baseline",),
    "clusters.clustering": ("check_clustering", "cluster"),
    "clusters.result": ("Clustering",),
    "counting": ("bell", "enumerate_partitions", "stirling_numbers"),
    "estimate": ("point_estimate",),
    "lattice": ("covers", "join", "meet", "refines"),
    "metrics": ("distance", "distance_matrix", "distances", "lattice_distance"),
    "neighbourhoods": ("Neighbourhoods",),
    "notation": ("Partition", "partition"),
    "pictures": ("genji_mon_svg", "hasse_svg"),
    "prior": ("CenteredPrior",),
    "warming": ("warm_up",),
}
__getattr__ = on_first_use(__name__, _MODULES)
