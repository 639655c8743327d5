"""The phases that the library, the command line and the workers all run."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Floats
from orienteer.graphs.result import Result
from orienteer.learning.answers import Answer, read_answers
from orienteer.learning.deference import find_deferring
from orienteer.learning.draft import Draft
from orienteer.learning.finding import Finding
from orienteer.learning.hidden.marking import with_hidden_causes
from orienteer.learning.imputation import draw_cells, with_cells
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.learner import Learner
from orienteer.learning.paper import phases as paper
from orienteer.learning.questions import Asking, Question
from orienteer.learning.questions.choosing import next_questions
from orienteer.learning.report import report
from orienteer.learning.search import phases as search
from orienteer.learning.study import Study, once_per_study
from orienteer.learning.traits import with_traits
from orienteer.progress import Progress, portion, unwatched
from orienteer.tables import Tabular, as_table
from orienteer.threads import serial_blas

PHASES = ("skeleton", "orientation", "scoring")
RESAMPLED_SHARE = 0.7
"""Rows are drawn without replacement, because a repeated row looks like evidence for a link."""

_SEARCH: Learner[search.State] = search
_PAPER: Learner[paper.State] = paper
LEARNERS: dict[str, Learner[Any]] = {"search": _SEARCH, "paper": _PAPER}

_completions: WeakKeyDictionary[Study, Study] = WeakKeyDictionary()


@dataclass(frozen=True)
class Conclusion:
    result: Result
    questions: list[Question]


@serial_blas()
def learn(
    data: Tabular,
    knowledge: Mapping[str, Any] | None = None,
    *,
    progress: Progress = unwatched,
    **options: Any,
) -> Result:
    """Learn a causal network from a table and what experts know.

    Parameters
    ----------
    data
        A pandas, polars or Arrow table, a NumPy array, or what `orienteer.tables.read_table` gives.
        It is not changed.
    knowledge
        Statements, bans, tiers and the rest, as the manual's page on knowledge describes them.
    progress
        Called often with the share done, from 0 to 1. It cancels the work by raising.
    **options
        Those that `orienteer.options.Options` declares, such as `method`, `seed` and `columns`.

    Raises
    ------
    InputError
        If an option or the knowledge is malformed or names an unknown column, if certain knowledge
        contradicts itself, or if the table has fewer than two usable columns.

    Examples
    --------
    >>> table = pd.DataFrame({"rain": ["yes", "no"] * 50, "wet": ["yes", "no"] * 49 + ["no", "yes"]})
    >>> learn(table, {"statements": [{"from": "rain", "to": "wet", "probability": 0.9}]}).graph.parents
    {'rain': (), 'wet': ('rain',)}
    """
    study = Study(as_table(data), knowledge, options)
    return conclude(study, run_phases(study, progress), []).result


def run_phases(study: Study, progress: Progress = unwatched) -> Draft[Any]:
    """Do all that comes before the questions, and give the draft that `conclude` takes.

    Parameters
    ----------
    study
        The table, knowledge and options, which were checked when it was made.
    progress
        As in `learn`. Whatever it raises is passed on, and nothing else is raised.

    Examples
    --------
    >>> draft = run_phases(study)  # doctest: +SKIP
    >>> conclude(study, draft, []).result  # doctest: +SKIP
    """
    share = 1 / (1 + study.options.resamples)
    draft = run_phase(study, None, portion(progress, 0, share / 3))
    for at in (1, 2):
        draft = run_phase(study, draft, portion(progress, share * at / 3, share * (at + 1) / 3))
    if not study.options.resamples:
        return draft
    indices = range(study.options.resamples)
    return replace(draft, resamples=resample(study, draft, indices, portion(progress, share, 1)))


@serial_blas()
def run_phase(study: Study, draft: Draft[Any] | None, progress: Progress = unwatched) -> Draft[Any]:
    """The draft after the next of the PHASES. With no draft, that is the first."""
    start, learner = time.perf_counter(), LEARNERS[study.options.method]
    if draft is None:
        cells = draw_cells(study, portion(progress, 0, 0.5))
        state = learner.skeleton(_completed(study, cells), portion(progress, 0.5 if len(cells) else 0, 1))
        return Draft(state, cells, (time.perf_counter() - start,))
    phase = (learner.orientation, learner.scoring)[len(draft.seconds) - 1]
    state = phase(_completed(study, draft.cells), draft.state, progress)
    return replace(draft, state=state, seconds=(*draft.seconds, time.perf_counter() - start))


@serial_blas()
def resample(
    study: Study, draft: Draft[Any], indices: range, progress: Progress = unwatched
) -> NDArray[np.uint8]:
    """For each index, every arc's chance, in 254ths, when learning from a random part of the rows."""
    whole, size = _completed(study, draft.cells), len(study.names)
    graphs = np.zeros((len(indices), size, size), np.uint8)
    for at, index in enumerate(indices):
        random = np.random.default_rng([study.options.seed, index])
        rows = _some_rows(study, random)
        part = whole.with_values([column.values[rows] for column in whole.columns])
        part.options = replace(study.options, resamples=0, seed=int(random.integers(2**32)))
        found = run_phases(part, portion(progress, at / len(indices), (at + 1) / len(indices)))
        finding = find_deferring(LEARNERS[study.options.method], part, found.state, part.knowledge, unwatched)
        graphs[at] = np.rint(254 * finding.chances_or_marks())
    return graphs


@serial_blas()
def conclude(
    study: Study,
    draft: Draft[Any],
    answers: Sequence[Answer | Mapping[str, Any]],
    ask: int | Asking = 0,
    progress: Progress = unwatched,
) -> Conclusion:
    """The result given these answers, and the next questions.

    Parameters
    ----------
    study, draft
        A study, and what `run_phases` gave for it. Neither is changed.
    answers
        All the answers so far, as Answers or as their JSON.
    ask
        The most questions about pairs, or an `Asking` that names their kinds and those that are open.

    Raises
    ------
    InputError
        If an answer is malformed, names an unknown variable or contradicts certain knowledge.

    Examples
    --------
    >>> [question] = conclude(study, draft, [], ask=1).questions  # doctest: +SKIP
    >>> cause, effect = question.variables  # doctest: +SKIP
    >>> conclude(study, draft, [{"from": cause, "to": effect, "probability": 0.9}]).result  # doctest: +SKIP
    """
    answered, whole = study.knowledge.with_answers(read_answers(answers)), _completed(study, draft.cells)
    finding = find_deferring(LEARNERS[study.options.method], whole, draft.state, answered, progress)
    if draft.resamples is not None:
        finding = _with_resamples(finding, draft.resamples.mean(0) / 254, answered, study.knowledge)
    finding = with_hidden_causes(whole, answered, finding)
    questions = next_questions(whole, finding, answered, ask if isinstance(ask, Asking) else Asking(ask))
    timings = {name: round(seconds, 6) for name, seconds in zip(PHASES, draft.seconds, strict=True)}
    result = report(whole, answered, finding, timings)
    if study.between:
        across = conclude(study.between, _draft_of(study.between), answers).result
        result = with_traits(result, across, study.recipe.traits)
    return Conclusion(result, questions)


_draft_of = once_per_study(run_phases)


def _some_rows(study: Study, random: np.random.Generator) -> NDArray[np.intp]:
    """The rows of one unit, or of one stretch of time, stay together."""
    blocks = (
        np.arange(study.rows) if study.blocks is None else np.unique(study.blocks, return_inverse=True)[1]
    )
    chosen = random.permutation(blocks.max() + 1)[: max(1, round(RESAMPLED_SHARE * (blocks.max() + 1)))]
    return chosen if study.blocks is None else np.flatnonzero(np.isin(blocks, chosen))


def _completed(study: Study, cells: Floats) -> Study:
    """The study with its gaps filled. Its cells are always drawn the same, so later phases reuse it."""
    if len(cells) and study not in _completions:
        _completions[study] = with_cells(study, cells)
    return _completions.get(study, study)


def _with_resamples(finding: Finding, resampled: Floats, answered: Knowledge, known: Knowledge) -> Finding:
    """The resamples came before the answers, so they say nothing about the pairs that were asked."""
    own = finding.chances_or_marks()
    chances = resampled if finding.chances is None else (own + resampled) / 2
    news = answered.news_since(known)
    return replace(finding, chances=np.where(news | news.T, own, chances))
