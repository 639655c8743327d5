"""andrey's two learners that allow for hidden causes."""

import hashlib
import json
import signal
import warnings

import andrey
import pandas as pd

from benchmarks.harness import CACHE
from benchmarks.networks import Arc

LEARNERS = ("gfci", "fci")
PATIENCE = 15
"""In seconds of processor time."""


def arrows(learner: str, frame: pd.DataFrame) -> list[Arc]:
    """Those that it calls causes: the edges with a tail at one end and an arrowhead at the other."""
    frame = frame.loc[:, frame.nunique() > 1]
    numeric = frame.select_dtypes("number").shape[1]
    score, test = ("BDeu", "gsq") if not numeric else ("degen_gauss", "degen_gauss")
    score, test = ("BIC", "fisherz") if numeric == frame.shape[1] else (score, test)
    options = {"indep_test": test} | ({"score_func": f"local_score_{score}"} if learner == "gfci" else {})
    with warnings.catch_warnings(action="ignore"):
        edges = getattr(andrey, learner)(frame, **options).structure.oriented_edges()
    return [(a, b) for a, b, kind in edges if kind == "directed"]


def kept_arrows(learner: str, frame: pd.DataFrame) -> list[Arc] | None:
    """The same from the disk, if they are there. None if the learner takes too long."""
    content = pd.util.hash_pandas_object(frame).to_numpy().tobytes() + repr((learner, list(frame))).encode()
    path = CACHE / f"{hashlib.sha256(content).hexdigest()[:24]}.json"
    if not path.exists():
        signal.signal(signal.SIGPROF, _give_up)
        signal.setitimer(signal.ITIMER_PROF, PATIENCE)
        try:
            found = arrows(learner, frame)
        except TimeoutError:
            found = None
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        CACHE.mkdir(exist_ok=True)
        path.write_text(json.dumps(found))
    found = json.loads(path.read_text())
    return found and [tuple(arc) for arc in found]


def _give_up(*_: object) -> None:
    raise TimeoutError
