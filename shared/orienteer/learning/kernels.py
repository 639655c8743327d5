"""The kernels with which either method concludes, so that they can be compiled beside the method's own."""

import numba
import numpy as np

from orienteer.compiled import Job
from orienteer.graphs.equivalence import direct_colliders
from orienteer.graphs.links import links_of, makes_cycle, place_arcs
from orienteer.graphs.meek import follow
from orienteer.learning.hidden.loadings import fit_loadings, grow
from orienteer.statistics.residuals import Shapes, regress_all, standardise
from orienteer.statistics.strength import measure_links

WHOLE, NODES, NODE_TABLE = numba.int64, numba.int64[::1], numba.int64[:, ::1]
FLAGS, MASK, MARKS = numba.boolean[::1], numba.boolean[:, ::1], numba.uint8[:, ::1]
FLOATS, MATRIX, SINGLES = numba.float64[::1], numba.float64[:, ::1], numba.float32[:, ::1]
LINKS = numba.typeof(links_of(np.zeros((1, 1), np.bool_)))


def concluding_jobs(numbers: bool) -> list[Job]:
    """Those that every table needs, and with `numbers` those for a table that has any. Longest first."""
    shapes = numba.types.NamedTuple((SINGLES, NODES, SINGLES, NODES, NODES), Shapes)
    return [
        Job(regress_all, (shapes, NODES, NODES, SINGLES, SINGLES, MATRIX, numba.uint32[:, ::1], SINGLES)),
        Job(
            measure_links,
            (SINGLES, SINGLES, NODES, NODE_TABLE, SINGLES, MATRIX, MATRIX, numba.float64[:, :, ::1], MATRIX),
        ),
        Job(follow, (MARKS, LINKS, NODES, NODE_TABLE, WHOLE)),
        *[Job(standardise, (SINGLES, SINGLES, NODES))] * numbers,
        Job(direct_colliders, (MARKS, LINKS, MASK)),
        Job(place_arcs, (MARKS, LINKS, NODE_TABLE)),
        Job(makes_cycle, (MARKS, LINKS, WHOLE, WHOLE)),
    ]


def factor_jobs() -> list[Job]:
    """Only a graph with a thicket of links needs these."""
    return [
        Job(grow, (SINGLES, NODE_TABLE, MASK, FLAGS, WHOLE, NODES, MATRIX, FLAGS)),
        Job(fit_loadings, (SINGLES, NODES, FLOATS, FLOATS)),
    ]
