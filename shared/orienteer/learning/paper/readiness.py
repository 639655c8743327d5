"""Gets the method's kernels compiled or loaded, all at once."""

from functools import cache
from typing import Any

import numba

from orienteer.compiled import Job, compile_together
from orienteer.graphs.meek import apply_meek_rules
from orienteer.learning.kernels import FLOATS, LINKS, MARKS, MASK, NODE_TABLE, NODES, WHOLE, concluding_jobs
from orienteer.learning.paper.colliders import find_separators
from orienteer.learning.paper.reversals import fill_arc_gains
from orienteer.learning.paper.skeleton import separate_edges
from orienteer.learning.paper.testing import sieve_for
from orienteer.learning.study import Study


def make_ready(study: Study) -> None:
    _load(numba.typeof(sieve_for(study)), bool(study.numeric.any()))


@cache
def _load(sieve: Any, numbers: bool) -> None:
    shared, fields = (numba.int64[:, :, ::1], sieve, WHOLE, WHOLE, WHOLE, FLOATS), dict(sieve.fields)
    compile_together(
        [
            Job(separate_edges, (MASK, MASK, WHOLE, *shared)),
            Job(find_separators, (MASK, NODE_TABLE, WHOLE, MASK, *shared)),
            Job(fill_arc_gains, (fields["data"], fields["scratch"], MARKS, NODE_TABLE, NODES, FLOATS)),
            Job(apply_meek_rules, (MARKS, LINKS, NODES)),
            *concluding_jobs(numbers),
        ]
    )
