"""Compiles the kernels, or loads them, before anyone waits on a job."""

import numpy as np
import pandas as pd

from orienteer.compiled import compile_together
from orienteer.learning.kernels import factor_jobs
from orienteer.learning.pipeline import conclude, run_phases
from orienteer.learning.study import Study
from orienteer.options import METHODS
from orienteer.tables import from_frame


def warm_up() -> None:
    """Compile or load every kernel that learning uses. Each kind of column needs some of its own."""
    chain = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 4)).cumsum(1), columns=list("abcd"))
    signs = np.sign(chain.round())
    kinds = {
        "skewed": np.exp(chain["c"]),
        "heaped": (chain["d"] - chain["a"]).clip(0),
        "binary": np.arange(300) % 2,
    }
    table = from_frame(chain[["a", "b"]].assign(ordered=signs["d"], **kinds))
    for method in METHODS:
        study = Study(table, None, {"method": method})
        draft = run_phases(study)
        asked = conclude(study, draft, [], ask=1).questions
        conclude(study, draft, [{"from": q.variables[0], "to": q.variables[1]} for q in asked])
    run_phases(Study(from_frame(signs), None, {}))
    compile_together(factor_jobs())
