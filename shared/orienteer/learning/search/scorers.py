"""The scores of a study's families, for code outside the kernels."""

from weakref import WeakKeyDictionary

import numpy as np

from orienteer.arrays import Floats, Mask, Singles
from orienteer.learning.search.families import Scorer, fill_gains, fill_gains_by_kind
from orienteer.learning.search.memo import new_memo
from orienteer.learning.search.readiness import make_ready
from orienteer.learning.study import Study, once_per_study
from orienteer.progress import Progress, unwatched
from orienteer.scores.bench import Bench, new_bench
from orienteer.scores.dispatch import FAMILIES, KINDS, LEAST_SQUARES
from orienteer.scores.table import Priors, priors_for
from orienteer.statistics.bitsets import Words
from orienteer.threads import Signal, run_watched, thread_count

THREAD_WORTH = 4_000_000
"""In pairs times rows."""
SMALL_CELLS, SMALL_WIDTH = 300_000, 60


def is_small(study: Study) -> bool:
    """Whether each kernel is over in a moment."""
    return len(study.names) <= SMALL_WIDTH and len(study.names) * study.rows <= SMALL_CELLS


@once_per_study
def _shared(study: Study) -> tuple[Priors, Words, dict[int, Bench], dict[tuple[int, bool], Scorer]]:
    size = len(study.names)
    return (
        priors_for(study.data, study.scratch()),
        new_memo(size * (500 if study.numeric.all() else 1500), 2),
        {},
        {},
    )


def scorer_for(study: Study, thread: int = 0, thorough: bool = True) -> Scorer:
    priors, memo, benches, scorers = _shared(study)
    if (thread, thorough) not in scorers:
        fresh, size = thread not in benches, len(study.names) + 1
        if fresh:
            benches[thread] = new_bench(study.data, study.scratch(thread), priors, study.model)
        fitted = int(thorough and len(study.data.features.gram) > 0)
        scorer = Scorer(benches[thread], memo, np.empty((4, size), np.int64), np.empty((2, size)), fitted)
        if fresh:
            make_ready(scorer)
        scorers[thread, thorough] = scorer
    return scorers[thread, thorough]


def put_gains(
    study: Study,
    dag: Mask,
    wanted: Mask,
    floors: Singles | None,
    gains: Floats,
    progress: Progress,
    thorough: bool,
) -> None:
    """Put what each wanted arc adds to its child's other parents into `gains`, whose columns are contiguous.

    With `floors`, which are symmetric, it is the full score beyond those. Without, it is the quick score.
    """
    children = np.flatnonzero(wanted.any(0))
    parts = min(thread_count(), len(dag), 1 + len(dag) * len(children) * study.rows // THREAD_WORTH)
    scorers = [scorer_for(study, part, thorough) for part in range(parts)]
    parents, wanted = dag.T.copy(), wanted.T.copy()  # the kernel has a row for each child
    least = np.zeros((0, 0), np.float32) if floors is None else floors

    def fill_share(part: int, signal: Signal) -> None:
        own = children[part::parts].copy()
        fill_gains(scorers[part], parents, wanted, least, gains.T, floors is not None, own, signal)

    run_watched(fill_share, parts, progress, is_small(study))


def gains_by_kind(study: Study, dag: Mask) -> Floats:
    """For each variable, what each of the FAMILIES gains with its parents."""
    gains = np.empty((len(dag), KINDS))
    fill_gains_by_kind(scorer_for(study), dag.T.copy(), gains)
    return gains


def winning_families(study: Study, dag: Mask) -> tuple[str | None, ...]:
    """The kind of family that explains each variable best, or None if it has no parents."""
    gains, names = gains_by_kind(study, dag), [*FAMILIES, LEAST_SQUARES]
    winners = np.where(np.isfinite(gains).any(1), gains.argmax(1), -1).tolist()
    return tuple(
        names[winner] if caused else None for winner, caused in zip(winners, dag.sum(0), strict=True)
    )


def associations(study: Study, progress: Progress = unwatched) -> Singles:
    """What each variable alone tells of each other that it may be linked to, in nats. Callers share it."""
    if study not in _associations:
        possible, numeric = study.possible(study.knowledge), study.numeric
        linkable = possible | possible.T
        # A table tells much the same both ways.
        wanted = linkable & (np.tri(len(numeric), dtype=np.bool_) | numeric[:, None] | numeric)
        gains = np.full(wanted.shape, -np.inf)
        put_gains(study, np.zeros_like(wanted), wanted, None, gains.T, progress, True)
        _associations[study] = np.maximum(gains, gains.T, dtype=np.float32, order="C")
    return _associations[study]


_associations: WeakKeyDictionary[Study, Singles] = WeakKeyDictionary()
