from itertools import pairwise, permutations

import numpy as np
import pandas as pd
import pytest

from benchmarks import expert
from orienteer.graphs.distance import arcs_of, structural_errors
from orienteer.learning import Asking, Study, conclude, learn, run_phases
from orienteer.learning.search import phases
from orienteer.learning.search.climbing import Climb
from orienteer.learning.search.families import family_score
from orienteer.learning.search.scorers import scorer_for
from orienteer.progress import unwatched
from orienteer.tables import from_frame
from tests.learning.shapes import drawn, links, noisy_or, random_case, said


def started(frame, knowledge=None, **options):
    study = Study(from_frame(frame), knowledge, options)
    return study, run_phases(study)


def errors(result, truth):
    return structural_errors(arcs_of(result.edges), truth)


@pytest.mark.parametrize("seed", range(12))
def test_the_search_finds_the_best_of_all_dags(seed):
    study = Study(from_frame(random_case(seed, size=5)[0]), None, {})
    size, scorer = len(study.names), scorer_for(study)

    def value(child, parents):
        return family_score(scorer, child, np.flatnonzero(parents)) - 2 * parents.sum()

    subsets = [np.array([(bits >> at) & 1 for at in range(size)], bool) for bits in range(2**size)]
    best = max(
        sum(max(value(v, s) for s in subsets if not s[list(order[at:])].any()) for at, v in enumerate(order))
        for order in permutations(range(size))
    )
    climb = Climb(study, study.knowledge, np.zeros((size, size)), np.arange(size) / size)
    climb.walk(~np.eye(size, dtype=bool), np.full((size, size), -2.0), 50, 0, unwatched)
    assert sum(value(child, parents) for child, parents in enumerate(climb.dag.T)) == pytest.approx(best)


def test_independent_columns_stay_almost_unlinked():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({f"c{at}": random.integers(0, 2 + at % 5, 2000) for at in range(30)})
    frame = frame.assign(**{f"n{at}": random.normal(size=2000) for at in range(10)})
    assert len(learn(frame).edges) <= 2


def test_it_mends_a_skeleton_that_tests_get_wrong():
    cases = [random_case(seed, size=15, rows=500) for seed in range(5)]
    total = {
        m: sum(errors(learn(frame, method=m), truth) for frame, truth in cases) for m in ("search", "paper")
    }
    assert total["search"] < 0.6 * total["paper"]


@pytest.mark.parametrize(
    ("curve", "noise", "edge"),
    [(np.positive, "normal", "x-y"), (np.positive, "exponential", "y>x"), (np.square, "normal", "y>x")],
)
def test_curves_and_skewed_noise_direct_an_edge_and_a_gaussian_line_does_not(curve, noise, edge):
    cause, error = getattr(np.random.default_rng(0), noise)(size=(2, 2000))
    assert drawn(learn(pd.DataFrame({"y": cause, "x": curve(cause) + error}))) == {edge}


@pytest.mark.parametrize("apart", [1, 2, 3, 8])
def test_numbers_that_share_only_a_group_are_not_linked(apart):
    random = np.random.default_rng(apart)
    group = random.integers(0, 3, 5000)
    frame = pd.DataFrame({name: random.normal(apart * group) for name in "abc"}).assign(g=group)
    assert links(learn(frame)) == {frozenset(name + "g") for name in "abc"}


def test_resamples_leave_a_weak_link_in_doubt_and_a_strong_one_sure():
    result = learn(noisy_or("ab").assign(**noisy_or("yz", noise=0.465, seed=1)), resamples=20)
    existence = {
        frozenset((e["from"], e["to"])): e["confidence"]["existence"]
        for e in result.edges + result.likely_missing
    }
    assert existence[frozenset("ab")] == 1
    assert 0.1 <= existence[frozenset("yz")] < 0.98


def test_truthful_answers_remove_errors_and_no_pair_is_asked_twice():
    before = after = 0
    for seed in range(4):
        frame, truth = random_case(seed, rows=200)
        (study, draft), answers = started(frame), []
        conclusion = conclude(study, draft, answers, ask=1)
        before += errors(conclusion.result, truth)
        while conclusion.questions:
            assert conclusion.questions[0].reason
            answers.append(
                expert.answer(truth, conclusion.questions[0].variables, 1, np.random.default_rng(0))
            )
            conclusion = conclude(study, draft, answers, ask=1)
        after += errors(conclusion.result, truth)
        assert len({frozenset((answer["from"], answer["to"])) for answer in answers}) == len(answers) < 30
    assert after < 0.5 * before


def test_nothing_is_asked_when_the_data_settle_everything():
    assert not conclude(*started(noisy_or("ac bc cd", rows=20_000)), [], ask=5).questions


@pytest.mark.parametrize("seed", range(8))
def test_one_unsure_wrong_answer_does_not_cascade(seed):
    frame, truth = random_case(seed, size=20, rows=2000)
    study, draft = started(frame)
    result = conclude(study, draft, []).result
    settled = [
        (e["from"], e["to"])
        for e in result.edges
        if e["oriented_by"] == "data" and (e["from"], e["to"]) in truth
    ]
    for wrong in (said(settled[0][::-1], 0.7), said(settled[-1], 0.7, answer="unrelated")):
        assert errors(conclude(study, draft, [wrong]).result, truth) <= errors(result, truth) + 4


def test_certain_answers_add_remove_and_reverse_arcs():
    study, draft = started(noisy_or("ac bc de", lone="z"))
    result = conclude(study, draft, [said("ca"), said("de", answer="unrelated"), said("zb")]).result
    assert {"c>a", "z>b"} <= drawn(result)
    assert frozenset("de") not in links(result)


@pytest.mark.parametrize("method", ["search", "paper"])
def test_open_questions_are_independent_and_earlier_answers_carry_over(method):
    frame = noisy_or("ab bc xy", rows=20_000)
    study, draft = started(frame, method=method, alpha=0.001)
    first, second = conclude(study, draft, [], ask=5).questions
    assert second.variables == ("x", "y")
    assert conclude(study, draft, [], Asking(5, open=(first,))).questions == [second]
    knowledge = {"answers": [said("ab"), said("xy", answer="unknown")]}
    again = conclude(*started(frame, knowledge, method=method, alpha=0.001), [], ask=5)
    assert drawn(again.result) == {"a>b", "b>c", "x-y"}
    assert not again.questions


@pytest.mark.parametrize("seed", range(3))
def test_rounding_a_number_does_not_make_it_a_cause(seed):
    cause, noise = np.random.default_rng(seed).normal(size=(2, 3000))
    assert drawn(learn(pd.DataFrame({"x": cause, "y": np.round(2 * (cause + noise))}))) == {"x-y"}


def test_a_stated_link_too_weak_to_show_keeps_its_stated_direction():
    result = learn(noisy_or("ad bd cd", lone="z"), {"statements": [said("zd", 0.7)]})
    assert [edge["oriented_by"] for edge in result.edges if edge["from"] == "z"] == ["expert"]


def test_a_link_too_weak_for_the_pilot_rows_is_found_on_all(monkeypatch):
    monkeypatch.setattr(phases, "PILOT_ROWS", 200)
    frame = noisy_or("ac bc", rows=40_000).assign(**noisy_or("yz", rows=40_000, noise=0.48, seed=1))
    assert drawn(learn(frame)) == {"a>c", "b>c", "y-z"}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("arc", ["ab", "tu"])
def test_one_certain_answer_turns_a_long_chain_either_way(arc, seed):
    names = "abcdefghijklmnopqrstu"
    study, draft = started(noisy_or(" ".join(map("".join, pairwise(names))), rows=5000, seed=seed))
    way = 1 if arc == "ab" else -1
    result = conclude(study, draft, [said(arc[::way])]).result
    assert drawn(result) == {f"{a}>{b}" for a, b in pairwise(names[::way])}
