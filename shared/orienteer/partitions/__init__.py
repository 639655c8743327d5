"""Set partitions: their lattice and distances, a prior centred on a guess, and clustering under it.

After Paganin, "Domain knowledge based priors for clustering". Names load on first use, so that a distance
does not wait for what clustering needs.
"""

from typing import TYPE_CHECKING

from orienteer.lazy import lazy_exports

if TYPE_CHECKING:
    from orienteer.partitions.baselines import Baseline as Baseline
    from orienteer.partitions.clusters.clustering import check_clustering as check_clustering
    from orienteer.partitions.clusters.clustering import cluster as cluster
    from orienteer.partitions.clusters.result import Clustering as Clustering
    from orienteer.partitions.counting import bell as bell
    from orienteer.partitions.counting import enumerate_partitions as enumerate_partitions
    from orienteer.partitions.counting import stirling_numbers as stirling_numbers
    from orienteer.partitions.estimate import point_estimate as point_estimate
    from orienteer.partitions.lattice import covers as covers
    from orienteer.partitions.lattice import join as join
    from orienteer.partitions.lattice import meet as meet
    from orienteer.partitions.lattice import refines as refines
    from orienteer.partitions.metrics import distance as distance
    from orienteer.partitions.metrics import distance_matrix as distance_matrix
    from orienteer.partitions.metrics import distances as distances
    from orienteer.partitions.metrics import lattice_distance as lattice_distance
    from orienteer.partitions.neighbourhoods import Neighbourhoods as Neighbourhoods
    from orienteer.partitions.notation import Partition as Partition
    from orienteer.partitions.notation import partition as partition
    from orienteer.partitions.pictures import genji_mon_svg as genji_mon_svg
    from orienteer.partitions.pictures import hasse_svg as hasse_svg
    from orienteer.partitions.prior import CenteredPrior as CenteredPrior
    from orienteer.partitions.warming import warm_up as warm_up
else:
    __getattr__, __all__ = lazy_exports(__name__)
