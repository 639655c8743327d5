"""The search's shortcuts, each against the slow and obvious way."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.generated import continuous, mixed
from orienteer.learning import Study, conclude, run_phases
from orienteer.learning.search import floors
from orienteer.learning.search.candidates import promising, strongest
from orienteer.learning.search.families import family_score
from orienteer.learning.search.gains import Gains
from orienteer.learning.search.modelling import modelled
from orienteer.learning.search.parents import best_parents
from orienteer.learning.search.scorers import associations, scorer_for
from orienteer.learning.search.steps import Candidates, new_steps
from orienteer.progress import unwatched
from orienteer.scores.models import SPARSE
from orienteer.tables import from_frame
from tests.learning.shapes import links, random_case

pytestmark = pytest.mark.parametrize("seed", range(3))
SIZE = 10


def random_dag(random):
    return np.triu(random.random((SIZE, SIZE)) < 0.25, 1)


def test_the_strongest_are_the_first_of_a_sorted_column(seed):
    random = np.random.default_rng(seed)
    merits = np.where(random.random((SIZE, SIZE)) < 0.5, -np.inf, random.normal(size=(SIZE, SIZE)))
    for count in (1, 4, 2 * SIZE):
        expected = ((-merits).argsort(0).argsort(0) < count) & np.isfinite(merits)
        assert (strongest(merits, count) == expected).all()
    dag, numeric = random_dag(random), random.random(SIZE) < 0.7
    of_numbers = (dag & numeric[:, None]).astype(int)
    expected = strongest(np.where(dag, -np.inf, merits), 2) | (of_numbers @ of_numbers.T > 0)
    assert (promising(dag, merits, numeric, 2) == expected).all()


def test_a_floor_follows_the_best_detour_through_any_third_variable(seed):
    study = Study(from_frame(continuous(seed, "linear", size=SIZE, rows=20_000)[0]), None, {})
    model, strength = study.model, associations(study).clip(0).astype(float)
    detours = np.minimum(strength[:, :, None], strength[None]).max(1)
    known = model.most_of_known * np.sort(strength)[:, -2:].sum(1)
    bounds = [model.floor * study.rows + model.floor_share * detours, model.most_of_detour * detours]
    least = np.min([*bounds, np.minimum.outer(known, known)], axis=0)
    assert floors.floors_of(study) == pytest.approx((least - np.log(study.rows) / 2).clip(0), abs=1e-3)


@pytest.mark.parametrize("make", [random_case, lambda seed, size: mixed(seed, "additive", size, 500)])
def test_gains_that_are_kept_up_to_date_are_those_of_the_present_dag(seed, make):
    study, random = Study(from_frame(make(seed, size=SIZE)[0]), None, {}), np.random.default_rng(seed)
    wanted, dag = ~np.eye(SIZE, dtype=bool), random_dag(random)
    kept = Gains(study, wanted)
    kept.given(dag, unwatched)
    dag[:, 5:] = random_dag(random)[:, 5:]
    gains, scorer = kept.given(dag, unwatched), scorer_for(study)
    assert (gains == Gains(study, wanted).given(dag, unwatched)).all()
    for cause, effect in np.argwhere(dag).tolist():
        parents = np.flatnonzero(dag[:, effect])
        loss = family_score(scorer, effect, parents) - family_score(scorer, effect, parents[parents != cause])
        assert gains[cause, effect] == pytest.approx(loss - floors.floors_of(study)[cause, effect])


def test_remembered_steps_choose_the_parents_that_growing_and_shrinking_afresh_does(seed):
    study = modelled(Study(from_frame(mixed(seed, "additive", SIZE, 500)[0]), None, {}), SPARSE)
    scorer, random = scorer_for(study), np.random.default_rng(seed)
    members, weights = np.tile(np.arange(SIZE), (SIZE, 1)), random.uniform(-3, 0, (SIZE, SIZE))
    steps = new_steps(scorer, Candidates(members, weights, np.zeros(SIZE, np.uint64), weights))

    def value(child, parents):
        listed = np.array(sorted(parents), np.int64)
        return family_score(scorer, child, listed) + weights[child, listed].sum()

    def afresh(child, available):
        chosen, growing, stalled = set(), True, 0
        while stalled < 2:
            options = [chosen ^ {each} for each in sorted(available - chosen if growing else chosen)]
            best = max([chosen, *options], key=lambda parents: value(child, parents))
            growing, stalled = (not growing, stalled + 1) if best == chosen else (growing, 0)
            chosen = best
        return chosen

    for child in random.integers(SIZE, size=200).tolist():
        available = set(np.flatnonzero(random.random(SIZE) < 0.7).tolist()) - {child}
        found, bits = best_parents(steps, child, np.uint64(sum(1 << each for each in available)))
        expected = afresh(child, available)
        assert (found, bits) == (pytest.approx(value(child, expected)), sum(1 << each for each in expected))


def test_a_large_factor_is_found_without_a_thicket_and_a_link_within_it_stays(seed):
    random = np.random.default_rng(seed)
    cells = random.normal(size=(3000, 1)) + random.normal(size=(3000, 24))
    cells[:, 1] += cells[:, 0] - cells.mean(1)
    cause, noise = random.exponential(size=(2, 3000))
    study = Study(from_frame(pd.DataFrame(cells).add_prefix("q").assign(x=cause, y=cause + noise)), None, {})
    draft = run_phases(study)
    result = conclude(study, draft, []).result
    assert draft.state.spared.sum() > 24 * 12
    assert [len(factor["variables"]) >= 22 for factor in result.hidden_factors] == [True]
    assert {frozenset(("q0", "q1")), frozenset("xy")} <= links(result)
