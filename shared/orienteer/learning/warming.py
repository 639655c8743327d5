"""Compiles the kernels, or loads them, before anyone waits on a job."""

import numpy as np
import pandas as pd

from orienteer.graphs.meek import triple_key
from orienteer.learning.pipeline import conclude, run_phases
from orienteer.learning.study import Study
from orienteer.options import METHODS
from orienteer.tables import from_frame


def warm_up() -> None:
    """The search's kernels take every table as the same types. Preparing one differs by its kinds of
    column."""
    triple_key(3, 0, 1, 2)  # a chain has no doubtful triple
    chain = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 4)).cumsum(1), columns=list("abcd"))
    run_phases(Study(from_frame(np.sign(chain.round())), None, {}))
    table = from_frame(chain.assign(d=np.exp(chain["d"]), e=np.arange(300) % 2))
    for method in METHODS:
        study = Study(table, None, {"method": method})
        draft = run_phases(study)
        asked = conclude(study, draft, [], ask=1).questions
        conclude(study, draft, [{"from": q.variables[0], "to": q.variables[1]} for q in asked])
