"""Compiles the kernels, or loads them, before anyone waits on a job."""

import numpy as np
import pandas as pd

from orienteer.compiled import compile_together
from orienteer.learning.kernels import concluding_jobs, factor_jobs
from orienteer.learning.pipeline import conclude, run_phases
from orienteer.learning.study import Study
from orienteer.options import METHODS
from orienteer.tables import from_frame


def warm_up() -> None:
    """The search's kernels take every table as the same types. Preparing one differs by its kinds of
    column."""
    compile_together([*concluding_jobs(True), *factor_jobs()])
    chain = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 4)).cumsum(1), columns=list("abcd"))
    run_phases(Study(from_frame(np.sign(chain.round())), None, {}))
    table = from_frame(chain.assign(d=np.exp(chain["d"]), e=np.arange(300) % 2))
    for method in METHODS:
        study = Study(table, None, {"method": method})
        draft = run_phases(study)
        asked = conclude(study, draft, [], ask=1).questions
        conclude(study, draft, [{"from": q.variables[0], "to": q.variables[1]} for q in asked])
